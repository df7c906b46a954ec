package model

import (
	"fmt"
	"slices"
	"strconv"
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

// ProblemKind says what a [Problem] is about.
type ProblemKind string

// The kinds of problem.
const (
	ProblemSkill     ProblemKind = "skill" // one skill that will not load
	ProblemFolder    ProblemKind = "skills"
	ProblemExtension ProblemKind = "extension"
	ProblemSettings  ProblemKind = "settings"
	ProblemWorkspace ProblemKind = "workspace"
)

// Severity separates what is broken from what is merely odd.
type Severity string

// The severities.
const (
	Broken Severity = "error"
	Odd    Severity = "warning"
)

// Problem is something wrong with a file, with its remedy. It has the shape of
// Qwen Code's status cell.
type Problem struct {
	Kind     ProblemKind `json:"kind"`
	Severity Severity    `json:"status"`
	Cause    string      `json:"error"`
	Remedy   string      `json:"hint,omitempty"`
	Path     string      `json:"path,omitempty"`
	Line     int         `json:"line,omitempty"`
	Column   int         `json:"column,omitempty"`
	Name     string      `json:"name,omitempty"`
	Level    Level       `json:"level,omitempty"`
}

// Place is as much of "path:line:column" as is known.
func (p Problem) Place() string {
	place := p.Path
	for _, n := range []int{p.Line, p.Column} {
		if n > 0 {
			place += ":" + strconv.Itoa(n)
		}
	}
	return place
}

// Details is the problem's place and remedy, as far as it has them.
func (p Problem) Details() []string {
	return slices.DeleteFunc([]string{p.Place(), p.Remedy}, func(line string) bool { return line == "" })
}

func (p Problem) String() string {
	text := p.Cause
	if p.Path != "" {
		text = p.Place() + ": " + text
	}
	if p.Remedy != "" {
		text += ". " + p.Remedy
	}
	return text
}
