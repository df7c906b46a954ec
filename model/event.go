package model

import (
	"encoding/json"
	"fmt"
)

// EventType names an event.
type EventType string

// Events of a workspace. A session's stream carries settings_changed too.
const (
	EventSettingsChanged EventType = "settings_changed"
	EventSkillsChanged   EventType = "skills_changed" // the list changed for any other reason
	EventSessionsChanged EventType = "sessions_changed"
	// EventReload means that events were missed: fetch the state again.
	EventReload EventType = "state_resync_required"
)

// Events of a session.
const (
	EventSessionUpdate      EventType = "session_update"
	EventPermissionRequest  EventType = "permission_request"
	EventPermissionResolved EventType = "permission_resolved"
	EventTurnComplete       EventType = "turn_complete"
	EventTurnError          EventType = "turn_error"
	EventSessionDied        EventType = "session_died"
	EventSessionClosed      EventType = "session_closed"
)

// Event is one message on the websocket or a session's stream.
type Event struct {
	ID                 int64           `json:"id,omitempty"`
	V                  int             `json:"v"`
	Type               EventType       `json:"type"`
	OriginatorClientID string          `json:"originatorClientId,omitempty"`
	Data               json.RawMessage `json:"data,omitempty"`
}

// SettingsChange is the data of settings_changed.
type SettingsChange struct {
	Key      string    `json:"key"`
	Value    []string  `json:"value,omitempty"`
	Scope    Scope     `json:"scope"`
	Mutation *Mutation `json:"mutation,omitempty"` // nil for an edit from outside the daemon
}

// Mutation describes the request behind a settings_changed event.
type Mutation struct {
	ID     string        `json:"id"`
	Kind   string        `json:"kind"`
	Skills []SkillChange `json:"skills"`
	Reach
}

// Reload is the data of state_resync_required.
type Reload struct {
	Reason              string `json:"reason"`
	LastDeliveredID     int64  `json:"lastDeliveredId"`
	EarliestAvailableID int64  `json:"earliestAvailableId"`
}

// SettingsChange decodes a settings_changed event, and reports whether it is one.
func (e Event) SettingsChange() (change SettingsChange, ok bool) {
	ok = e.Type == EventSettingsChanged && json.Unmarshal(e.Data, &change) == nil
	return change, ok
}

// Summary says what a workspace event means, in one line.
func (e Event) Summary() string {
	if change, ok := e.SettingsChange(); ok {
		if change.Mutation != nil {
			return DescribeChanges(change.Mutation.Skills) + " · " + change.Mutation.String()
		}
		return fmt.Sprintf("%s changed in the %s settings · now %s", change.Key, change.Scope, Count(len(change.Value), "name"))
	}
	switch e.Type {
	case EventSkillsChanged:
		return "skills changed on disk"
	case EventSessionsChanged:
		return "sessions changed"
	case EventReload:
		return "events were missed"
	default:
		return string(e.Type)
	}
}

// SessionEvent is the data of the events of a session, other than session_update.
type SessionEvent struct {
	SessionID  string             `json:"sessionId"`
	PromptID   string             `json:"promptId,omitempty"`
	StopReason string             `json:"stopReason,omitempty"`
	Message    string             `json:"message,omitempty"`
	Reason     string             `json:"reason,omitempty"`
	RequestID  string             `json:"requestId,omitempty"`
	ToolCall   json.RawMessage    `json:"toolCall,omitempty"`
	Options    json.RawMessage    `json:"options,omitempty"`
	Outcome    *PermissionOutcome `json:"outcome,omitempty"`
}
