package model

import (
	"cmp"
	"fmt"
)

// DisabledReason says what kind of rule turned a skill off.
type DisabledReason string

// The reasons, as Qwen Code names them.
const (
	OffHard              DisabledReason = "hard"
	OffByDefault         DisabledReason = "default"
	OffInactiveExtension DisabledReason = "inactive_extension"
)

// RefusalReason says why a validated toggle does not apply to a skill.
type RefusalReason string

// The reasons, as Qwen Code names them.
const (
	RefusedNotUserInvocable  RefusalReason = "not_user_invocable"
	RefusedInactiveExtension RefusalReason = "inactive_extension"
	RefusedLocked            RefusalReason = "locked"
)

// State is whether a skill is on, and why.
type State struct {
	Off         DisabledReason // empty when the skill is on
	LockedScope Scope
	Refusal     RefusalReason // empty when the skill can be toggled
	DecidedBy   *Entry        // nil when no entry decides
}

// On reports whether Qwen Code offers the skill.
func (s State) On() bool { return s.Off == "" }

// Equal compares states from different readings of the settings.
func (s State) Equal(other State) bool {
	if s.DecidedBy != nil && other.DecidedBy != nil && s.DecidedBy.Text == other.DecidedBy.Text &&
		s.DecidedBy.Scope == other.DecidedBy.Scope && s.DecidedBy.List == other.DecidedBy.List && s.DecidedBy.Line == other.DecidedBy.Line {
		s.DecidedBy = other.DecidedBy
	}
	return s == other
}

// StateOf applies the merged settings to one skill.
func (s Settings) StateOf(skill *Skill) State {
	var lock, disabled, offByDefault, optIn *Entry
	for i, key := range skill.restrictingKeys() {
		v := s.verdictsOn(key)
		lock, disabled = cmp.Or(lock, v.lock), cmp.Or(disabled, v.disabled)
		offByDefault = cmp.Or(offByDefault, v.offByDefault())
		if i == 0 {
			optIn = v.optIn
		}
	}

	var state State
	switch extension := skill.Extension; {
	case extension != nil && !extension.Active:
		state = State{Off: OffInactiveExtension, Refusal: RefusedInactiveExtension}
	case lock != nil:
		state = State{Off: OffHard, LockedScope: lock.Scope, Refusal: RefusedLocked, DecidedBy: lock}
	case disabled != nil:
		state = State{Off: OffHard, DecidedBy: disabled}
	case offByDefault != nil:
		state = State{Off: OffByDefault, DecidedBy: offByDefault}
	case extension != nil && extension.DefaultOff && optIn == nil:
		state = State{Off: OffByDefault}
	default:
		state = State{DecidedBy: optIn}
	}
	if !skill.UserInvocable {
		state.Refusal = RefusedNotUserInvocable
	}
	return state
}

// refusal is the error for a validated toggle of a skill in this state, or nil.
func (s State) refusal(skill *Skill) *Error {
	var cause string
	switch s.Refusal {
	case RefusedNotUserInvocable:
		cause = "only the model may use it (user-invocable: false in " + skill.Path + ")"
	case RefusedInactiveExtension:
		cause = fmt.Sprintf("its extension is off; run `qwen extensions enable %s`", skill.Extension.Name)
	case RefusedLocked:
		cause = fmt.Sprintf("the %s settings lock it off; remove %s", s.LockedScope, s.DecidedBy)
	default:
		return nil
	}
	refusal := notToggleable(skill, s.Refusal, cause)
	if s.Refusal == RefusedLocked {
		refusal.LockedScope = s.LockedScope
	}
	return refusal
}

func notToggleable(skill *Skill, reason RefusalReason, cause string) *Error {
	return &Error{
		Code:      ErrSkillNotToggleable,
		Message:   fmt.Sprintf("%s cannot be toggled: %s", skill.Name, cause),
		SkillName: skill.Name,
		Reason:    reason,
	}
}
