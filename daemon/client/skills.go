package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/skillpanel/skillpanel/model"
)

// Skills lists the workspace's skills.
func (c *Client) Skills(ctx context.Context) (*model.SkillList, error) {
	return c.SkillsSince(ctx, nil)
}

// SkillsSince is Skills for a caller that has an earlier list: only what changed
// is sent. The result is a whole list, and is earlier itself if nothing changed.
func (c *Client) SkillsSince(ctx context.Context, earlier *model.SkillList) (*model.SkillList, error) {
	path, header := c.prefix+"/skills", http.Header{}
	if earlier != nil && earlier.Revision != "" {
		path += "?since=" + url.QueryEscape(earlier.Revision)
		header.Set("If-None-Match", `"`+earlier.Revision+`"`)
	}
	response, err := c.send(ctx, http.MethodGet, path, nil, header)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusNotModified {
		return earlier, response.Body.Close()
	}
	list, err := decode[model.SkillList](response)
	if err != nil {
		return nil, err
	}
	if list.Partial && earlier != nil {
		list.Complete(earlier)
	}
	return &list, nil
}

func (c *Client) requireToggle(ctx context.Context, feature string) error {
	if c.validate {
		feature = model.FeatureValidatedToggle
	}
	return c.require(ctx, feature)
}

// SetSkillEnabled turns one skill on or off in the workspace's settings.
func (c *Client) SetSkillEnabled(ctx context.Context, name string, enabled bool) (model.ToggleReply, error) {
	if err := c.requireToggle(ctx, model.FeatureToggle); err != nil {
		return model.ToggleReply{}, err
	}
	return post[model.ToggleReply](ctx, c, c.prefix+"/skills/"+segment(name)+"/enable",
		model.ToggleRequest{Enabled: &enabled, Validate: c.validate})
}

// SetSkillsEnabled turns up to 100 skills on or off with one write.
func (c *Client) SetSkillsEnabled(ctx context.Context, names []string, enabled bool) (model.BatchReply, error) {
	if err := c.requireToggle(ctx, model.FeatureBatchToggle); err != nil {
		return model.BatchReply{}, err
	}
	return post[model.BatchReply](ctx, c, c.prefix+"/skills/enable",
		model.ToggleRequest{SkillNames: names, Enabled: &enabled, Validate: c.validate})
}

// Apply makes any change with one write.
func (c *Client) Apply(ctx context.Context, request model.ApplyRequest) (model.ApplyReply, error) {
	if err := c.require(ctx, model.FeatureApply); err != nil {
		return model.ApplyReply{}, err
	}
	request.Validate = request.Validate || c.validate
	return post[model.ApplyReply](ctx, c, c.prefix+"/skills/apply", request)
}

// Why explains a skill's state.
func (c *Client) Why(ctx context.Context, name string) (model.Explanation, error) {
	return get[model.Explanation](ctx, c, c.prefix+"/skills/why?name="+url.QueryEscape(name))
}

// Text returns a skill's frontmatter and instructions.
func (c *Client) Text(ctx context.Context, name string) (model.SkillText, error) {
	return get[model.SkillText](ctx, c, c.prefix+"/skills/text?name="+url.QueryEscape(name))
}

// Doctor reports what is broken or odd in the workspace.
func (c *Client) Doctor(ctx context.Context) (model.Diagnosis, error) {
	return get[model.Diagnosis](ctx, c, c.prefix+"/doctor")
}

// History lists the changes made in the workspace.
func (c *Client) History(ctx context.Context) (model.History, error) {
	return get[model.History](ctx, c, c.prefix+"/history")
}

// Undo reverses the newest change that has not been undone.
func (c *Client) Undo(ctx context.Context, dryRun bool) (model.ApplyReply, error) {
	return post[model.ApplyReply](ctx, c, c.prefix+"/undo", model.DryRunRequest{DryRun: dryRun})
}

// Profiles lists the workspace's profiles.
func (c *Client) Profiles(ctx context.Context) (model.ProfileList, error) {
	return get[model.ProfileList](ctx, c, c.prefix+"/profiles")
}

// SaveProfile records which skills are on and off now, under a name.
func (c *Client) SaveProfile(ctx context.Context, name string) (model.Profile, error) {
	return do[model.Profile](ctx, c, http.MethodPut, c.prefix+"/profiles/"+segment(name), nil)
}

// UseProfile turns skills on and off as a profile says.
func (c *Client) UseProfile(ctx context.Context, name string, dryRun bool) (model.ApplyReply, error) {
	return post[model.ApplyReply](ctx, c, c.prefix+"/profiles/"+segment(name)+"/use", model.DryRunRequest{DryRun: dryRun})
}

// DeleteProfile removes a profile and returns it.
func (c *Client) DeleteProfile(ctx context.Context, name string) (model.Profile, error) {
	return do[model.Profile](ctx, c, http.MethodDelete, c.prefix+"/profiles/"+segment(name), nil)
}
