package model

import (
	"encoding/json"
	"time"
)

// Capability tags. The first five are Qwen Code's own.
const (
	FeatureSkills          = "workspace_skills"
	FeatureToggle          = "workspace_skill_settings_toggle"
	FeatureBatchToggle     = "workspace_skill_settings_batch_toggle"
	FeatureSessionRefresh  = "workspace_session_refresh"
	FeatureRegistration    = "dynamic_workspace_registration"
	FeatureValidatedToggle = "workspace_skill_validated_toggle"
	FeatureApply           = "workspace_skill_apply"
	FeatureEventsSocket    = "workspace_events_ws"
)

// HTTP headers.
const (
	HeaderClientID = "X-Qwen-Client-Id"
	// HeaderLastEventID, on a request, resumes a stream after that event. On a
	// websocket's upgrade reply it tells where the stream starts.
	HeaderLastEventID = "Last-Event-ID"
)

// Capabilities is the body of GET /capabilities.
type Capabilities struct {
	V             int             `json:"v"`
	Mode          string          `json:"mode"`
	Features      []string        `json:"features"`
	ModelServices []string        `json:"modelServices"`
	WorkspaceCwd  string          `json:"workspaceCwd,omitempty"`
	Workspaces    []WorkspaceInfo `json:"workspaces"`
}

// WorkspaceInfo describes a registered workspace.
type WorkspaceInfo struct {
	ID      string `json:"id"`
	Cwd     string `json:"cwd"`
	Primary bool   `json:"primary"`
	Trusted bool   `json:"trusted"`
}

// WorkspaceRequest is the body of POST /workspaces.
type WorkspaceRequest struct {
	Cwd string `json:"cwd"`
}

// WorkspaceRemoval is the reply to DELETE /workspaces/{workspace}.
type WorkspaceRemoval struct {
	Removed      bool   `json:"removed"`
	WorkspaceID  string `json:"workspaceId"`
	WorkspaceCwd string `json:"workspaceCwd"`
}

// ToggleRequest is the body of the single and the batch route.
type ToggleRequest struct {
	SkillNames []string `json:"skillNames,omitempty"` // the batch route only
	Enabled    *bool    `json:"enabled"`
	Validate   bool     `json:"validate,omitempty"`
}

// ToggleReply is the single route's reply.
type ToggleReply struct {
	ToggleResult
	Reach
	Warning string `json:"warning,omitempty"`
}

// ApplyReply is the reply to any change of several skills.
type ApplyReply struct {
	Reach
	Results []ToggleResult `json:"results"`
	Errors  []*Error       `json:"errors"` // the names that were skipped
	// MutationID is that of the events that the change caused, if it wrote.
	MutationID string `json:"mutationId,omitempty"`
	DryRun     bool   `json:"dryRun,omitempty"`
	Diff       string `json:"diff,omitempty"` // of a dry run
	Warning    string `json:"warning,omitempty"`
}

// Changed returns the skills whose entries changed.
func (r ApplyReply) Changed() []SkillChange { return Plan{Results: r.Results}.Changed() }

// BatchReply is the batch route's reply.
type BatchReply struct {
	Enabled bool `json:"enabled"`
	ApplyReply
}

// DryRunRequest is the optional body of the undo and use-profile routes.
type DryRunRequest struct {
	DryRun bool `json:"dryRun,omitempty"`
}

// SessionRequest is the body of POST /session.
type SessionRequest struct {
	Cwd string `json:"cwd,omitempty"`
	// Scope "thread" always opens a new session; "single", the default, shares one.
	Scope string `json:"sessionScope,omitempty"`
}

// SessionInfo describes a session of the daemon's own agent.
type SessionInfo struct {
	SessionID       string    `json:"sessionId"`
	WorkspaceCwd    string    `json:"workspaceCwd"`
	Attached        bool      `json:"attached"`
	ClientID        string    `json:"clientId,omitempty"`
	CreatedAt       time.Time `json:"createdAt"`
	HasActivePrompt bool      `json:"hasActivePrompt"`
}

// SessionList is the body of the session listing routes.
type SessionList struct {
	Sessions []SessionInfo `json:"sessions"`
}

// PromptAccepted is the reply to a prompt. Its end comes as an event.
type PromptAccepted struct {
	PromptID    string `json:"promptId"`
	LastEventID int64  `json:"lastEventId"`
}

// SessionCommands is the body of GET /session/{id}/supported-commands.
type SessionCommands struct {
	V                 int             `json:"v"`
	SessionID         string          `json:"sessionId"`
	AvailableCommands json.RawMessage `json:"availableCommands"` // as the agent sent them
	AvailableSkills   []string        `json:"availableSkills"`
}

// PromptRequest is the body of POST /session/{id}/prompt.
type PromptRequest struct {
	Prompt json.RawMessage `json:"prompt"` // ACP content blocks
}

// PermissionAnswer answers an agent's request for permission.
type PermissionAnswer struct {
	Outcome PermissionOutcome `json:"outcome"`
}

// PermissionOutcome is "selected" with an option, or "cancelled".
type PermissionOutcome struct {
	Outcome  string `json:"outcome"`
	OptionID string `json:"optionId,omitempty"`
}
