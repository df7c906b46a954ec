package acp

import (
	"encoding/json"

	"github.com/skillpanel/skillpanel/model"
)

// ProtocolVersion is the version of ACP that we speak.
const ProtocolVersion = 1

// Methods.
const (
	MethodInitialize = "initialize"
	MethodNew        = "session/new"
	MethodLoad       = "session/load"
	MethodResume     = "session/resume"
	MethodFork       = "session/fork"
	MethodClose      = "session/close"
	MethodDelete     = "session/delete"
	MethodPrompt     = "session/prompt"
	MethodCancel     = "session/cancel"
	MethodUpdate     = "session/update"
	MethodPermission = "session/request_permission"

	// MethodRefresh is Qwen Code's own. It lacks the underscore that ACP gives to extensions.
	MethodRefresh = "qwen/control/workspace/skills/refresh"
)

// UpdateCommands is the kind of session update that lists slash commands.
const UpdateCommands = "available_commands_update"

// Implementation names a client or an agent.
type Implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Self is this program.
func Self() Implementation { return Implementation{"skillpanel", model.Version()} }

// InitializeParams offers the agent no files and no terminals.
type InitializeParams struct {
	ProtocolVersion    int            `json:"protocolVersion"`
	ClientInfo         Implementation `json:"clientInfo"`
	ClientCapabilities struct{}       `json:"clientCapabilities"`
}

// NewSessionParams opens a session.
type NewSessionParams struct {
	Cwd        string     `json:"cwd"`
	MCPServers []struct{} `json:"mcpServers"`
}

// SessionRef names a session, as params and as a result.
type SessionRef struct {
	SessionID string `json:"sessionId"`
}

// PromptParams starts a turn.
type PromptParams struct {
	SessionID string          `json:"sessionId"`
	Prompt    json.RawMessage `json:"prompt"`
}

// RefreshReason says what an agent must re-read.
type RefreshReason string

// The reasons.
const (
	ReasonSettings RefreshReason = "settings"
	ReasonContent  RefreshReason = "content"
	ReasonAll      RefreshReason = "all"
)

// RefreshParams asks an agent to reload skills in its sessions.
type RefreshParams struct {
	Cwd                 string        `json:"cwd"`
	Reason              RefreshReason `json:"reason"`
	IncludeUserSettings bool          `json:"includeUserSettings,omitempty"`
	SessionIDs          []string      `json:"sessionIds,omitempty"` // nil means all of them
}

// RefreshResult counts the sessions that reloaded.
type RefreshResult struct {
	SessionsRefreshed int `json:"sessionsRefreshed"`
	SessionsFailed    int `json:"sessionsFailed"`
}

// SessionUpdate is the params of session/update.
type SessionUpdate[U any] struct {
	SessionID string `json:"sessionId"`
	Update    U      `json:"update"`
}

// CommandsUpdate lists a session's slash commands and, as Qwen Code does, all its skills.
type CommandsUpdate[C any] struct {
	Kind     string `json:"sessionUpdate"`
	Commands C      `json:"availableCommands"`
	Meta     struct {
		Skills []string `json:"availableSkills"`
	} `json:"_meta"`
}

// NewCommandsUpdate makes the params that announce a session's commands.
func NewCommandsUpdate[C any](sessionID string, commands C, skills []string) SessionUpdate[CommandsUpdate[C]] {
	update := CommandsUpdate[C]{Kind: UpdateCommands, Commands: commands}
	update.Meta.Skills = skills
	return SessionUpdate[CommandsUpdate[C]]{sessionID, update}
}
