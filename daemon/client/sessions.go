package client

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/skillpanel/skillpanel/model"
)

// LiveSessions lists the workspace's running sessions, wherever they run.
func (c *Client) LiveSessions(ctx context.Context) (model.SessionReport, error) {
	return get[model.SessionReport](ctx, c, c.prefix+"/live-sessions")
}

// RefreshLiveSessions brings every running session up to date.
func (c *Client) RefreshLiveSessions(ctx context.Context) (model.SessionReport, error) {
	return post[model.SessionReport](ctx, c, c.prefix+"/live-sessions/refresh", struct{}{})
}

// OwnSessions is LiveSessions for those that the daemon's own process holds.
func (c *Client) OwnSessions(ctx context.Context) (model.SessionReport, error) {
	return get[model.SessionReport](ctx, c, c.prefix+"/live-sessions?own=true")
}

// RefreshOwnSessions is RefreshLiveSessions for those that the daemon's own process holds.
func (c *Client) RefreshOwnSessions(ctx context.Context) (model.SessionReport, error) {
	return post[model.SessionReport](ctx, c, c.prefix+"/skills/refresh", struct{}{})
}

// Sessions lists the open sessions of the daemon's own agent.
func (c *Client) Sessions(ctx context.Context) (model.SessionList, error) {
	return get[model.SessionList](ctx, c, c.prefix+"/sessions/live-state")
}

// OpenSession opens a session on the daemon's agent, starting the agent if need be.
func (c *Client) OpenSession(ctx context.Context, request model.SessionRequest) (model.SessionInfo, error) {
	return post[model.SessionInfo](ctx, c, "/session", request)
}

func sessionPath(sessionID string) string { return "/session/" + segment(sessionID) }

// CloseSession ends a session.
func (c *Client) CloseSession(ctx context.Context, sessionID string) error {
	_, err := do[struct{}](ctx, c, http.MethodDelete, sessionPath(sessionID), nil)
	return err
}

// SessionCommands returns the commands and skills that a session offers.
func (c *Client) SessionCommands(ctx context.Context, sessionID string) (model.SessionCommands, error) {
	return get[model.SessionCommands](ctx, c, sessionPath(sessionID)+"/supported-commands")
}

// Prompt starts a turn. Follow it with SessionEvents from the reply's LastEventID.
func (c *Client) Prompt(ctx context.Context, sessionID, text string) (model.PromptAccepted, error) {
	type block struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	prompt, err := json.Marshal([]block{{"text", text}})
	if err != nil {
		return model.PromptAccepted{}, err
	}
	return post[model.PromptAccepted](ctx, c, sessionPath(sessionID)+"/prompt", model.PromptRequest{Prompt: prompt})
}

// Cancel stops a session's turn.
func (c *Client) Cancel(ctx context.Context, sessionID string) error {
	_, err := post[struct{}](ctx, c, sessionPath(sessionID)+"/cancel", struct{}{})
	return err
}

// AnswerPermission answers a permission_request event.
func (c *Client) AnswerPermission(ctx context.Context, sessionID, requestID string, outcome model.PermissionOutcome) error {
	_, err := post[struct{}](ctx, c, sessionPath(sessionID)+"/permission/"+segment(requestID), model.PermissionAnswer{Outcome: outcome})
	return err
}
