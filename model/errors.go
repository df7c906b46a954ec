package model

import (
	"fmt"
)

// Code is the machine-readable kind of an [Error]. Each is itself an error, so
// errors.Is(err, model.ErrSkillNotFound) works on both sides of the wire.
type Code string

func (c Code) Error() string { return string(c) }

// The codes. docs/api.md gives the HTTP status of each.
const (
	ErrInvalidRequest      Code = "invalid_request"
	ErrInvalidEnabledFlag  Code = "invalid_enabled_flag"
	ErrInvalidSkillName    Code = "invalid_skill_name"
	ErrInvalidSkillNames   Code = "invalid_skill_names"
	ErrInvalidClientID     Code = "invalid_client_id"
	ErrWorkspaceMismatch   Code = "workspace_mismatch"
	ErrUnauthorized        Code = "unauthorized"
	ErrForbiddenHost       Code = "forbidden_host"
	ErrForbiddenOrigin     Code = "forbidden_origin"
	ErrUntrustedWorkspace  Code = "untrusted_workspace"
	ErrNotFound            Code = "not_found"
	ErrSkillNotFound       Code = "skill_not_found"
	ErrProfileNotFound     Code = "profile_not_found"
	ErrSessionNotFound     Code = "session_not_found"
	ErrSkillNotToggleable  Code = "skill_not_toggleable"
	ErrUnreadableFile      Code = "unreadable_file"
	ErrNoWorkspaceScope    Code = "no_workspace_scope"
	ErrNothingToUndo       Code = "nothing_to_undo"
	ErrWorkspaceExists     Code = "workspace_exists"
	ErrPrimaryWorkspace    Code = "primary_workspace"
	ErrTooLarge            Code = "too_large"
	ErrLimitReached        Code = "limit_reached"
	ErrWriteFailed         Code = "write_failed"
	ErrAgentFailed         Code = "agent_failed"
	ErrGenerationClosed    Code = "workspace_generation_closed"
	ErrSettingsLockTimeout Code = "settings_lock_timeout"
	ErrInternal            Code = "internal_error"
)

// Error is a refusal or failure as it travels on the wire.
type Error struct {
	Message     string        `json:"error"`
	Code        Code          `json:"code"`
	SkillName   string        `json:"skillName,omitempty"`
	Reason      RefusalReason `json:"reason,omitempty"`
	LockedScope Scope         `json:"lockedScope,omitempty"`
	Suggestion  string        `json:"suggestion,omitempty"` // the nearest installed name
}

// Errorf makes an error of the given kind.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Unwrap exposes the code to errors.Is.
func (e *Error) Unwrap() error { return e.Code }
