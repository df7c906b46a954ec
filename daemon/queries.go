package daemon

import (
	"cmp"
	"context"

	"github.com/skillpanel/skillpanel/daemon/catalog"
	"github.com/skillpanel/skillpanel/model"
)

// Why explains a skill's state.
func (a Access) Why(name string) (model.Explanation, error) {
	view := a.w.view()
	skill, err := view.Catalog.Lookup(name)
	if err != nil {
		return model.Explanation{}, err
	}
	explanation := model.Explain(skill, view.Snapshot.Settings, view.Catalog)
	explanation.Problems = view.Snapshot.Problems
	if err := a.w.store.CheckWritable(view.Snapshot, true); err != nil {
		explanation.Advice = err.Error()
	}
	return explanation, nil
}

// Text returns a skill's frontmatter and instructions.
func (a Access) Text(name string) (model.SkillText, error) {
	skill, err := a.w.view().Catalog.Lookup(name)
	if err != nil {
		return model.SkillText{}, err
	}
	return catalog.ReadText(skill)
}

// Doctor reports what is broken or odd.
func (a Access) Doctor() model.Diagnosis {
	view := a.w.view()
	problems := a.w.problems(view.Snapshot, view.Catalog)
	if problem := a.w.store.ProfilesProblem(); problem != nil {
		problems = append(problems, *problem)
	}
	return model.Diagnose(problems, view.Snapshot.Declared, view.Catalog)
}

// History lists the changes made in the workspace.
func (a Access) History() (model.History, error) { return a.w.store.History() }

// Profiles lists the workspace's profiles.
func (a Access) Profiles() (model.ProfileList, error) {
	profiles, err := a.w.store.Profiles()
	return model.ProfileList{Profiles: profiles}, err
}

// SaveProfile records which skills are on and off now.
func (a Access) SaveProfile(ctx context.Context, name string) (model.Profile, error) {
	view := a.w.view()
	profile, err := model.CaptureProfile(name, view.Snapshot.Settings, view.Catalog)
	if err := cmp.Or(err, a.w.store.CheckPlace(view.Snapshot), view.Snapshot.CheckUnderstood()); err != nil {
		return model.Profile{}, err
	}
	ctx, cancel := a.Bind(ctx)
	defer cancel()
	return a.w.store.SaveProfile(ctx, profile)
}

// DeleteProfile removes a profile and returns it.
func (a Access) DeleteProfile(ctx context.Context, name string) (model.Profile, error) {
	ctx, cancel := a.Bind(ctx)
	defer cancel()
	return a.w.store.DeleteProfile(ctx, name)
}
