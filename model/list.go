package model

import (
	"fmt"
	"slices"
)

// SkillList is the body of GET /workspace/skills.
type SkillList struct {
	V            int    `json:"v"`
	WorkspaceCwd string `json:"workspaceCwd"`
	Initialized  bool   `json:"initialized"`
	Trusted      bool   `json:"trusted"`
	// Revision names this state of the list. It is also the ETag.
	Revision string `json:"revision"`
	// Partial means that Skills holds only the rows changed since the revision asked about.
	Partial bool       `json:"partial,omitempty"`
	Errors  []Problem  `json:"errors,omitempty"`
	Orphans []Entry    `json:"orphans,omitempty"` // workspace entries that match nothing installed
	Skills  []SkillRow `json:"skills"`
}

// Status is a skill's state on the wire.
type Status string

// The statuses.
const (
	StatusOn  Status = "ok"
	StatusOff Status = "disabled"
)

// SkillRow is one skill with its state.
type SkillRow struct {
	Kind                 string         `json:"kind"`
	Status               Status         `json:"status"`
	Name                 string         `json:"name"`
	Description          string         `json:"description"`
	Level                Level          `json:"level"`
	ModelInvocable       bool           `json:"modelInvocable"`
	DisabledReason       DisabledReason `json:"disabledReason,omitempty"`
	LockedScope          Scope          `json:"lockedScope,omitempty"`
	UserInvocable        *bool          `json:"userInvocable,omitempty"` // present only when false
	InstalledPath        string         `json:"installedPath"`
	ArgumentHint         string         `json:"argumentHint,omitempty"`
	Model                string         `json:"model,omitempty"`
	ExtensionName        string         `json:"extensionName,omitempty"`
	ExtensionDisplayName string         `json:"extensionDisplayName,omitempty"`
	Toggleable           bool           `json:"toggleable"`
	NotToggleableReason  RefusalReason  `json:"notToggleableReason,omitempty"`
	DecidedBy            *Entry         `json:"decidedBy,omitempty"`
	Tokens               int            `json:"tokens"`      // estimate, paid in every request while on
	TokensOnUse          int            `json:"tokensOnUse"` // estimate, paid when the skill is used
}

// NewSkillRow puts a skill and its state in wire form.
func NewSkillRow(skill *Skill, state State) SkillRow {
	row := SkillRow{
		Kind: "skill", Status: StatusOn, Name: skill.Name, Description: skill.Description, Level: skill.Level,
		ModelInvocable: skill.ModelInvocable, InstalledPath: skill.Path, ArgumentHint: skill.ArgumentHint, Model: skill.Model,
		DisabledReason: state.Off, LockedScope: state.LockedScope, DecidedBy: state.DecidedBy,
		Toggleable: state.Refusal == "", NotToggleableReason: state.Refusal,
		Tokens: skill.Tokens(), TokensOnUse: estimateTokens(skill.Size),
	}
	if !state.On() {
		row.Status = StatusOff
	}
	if !skill.UserInvocable {
		row.UserInvocable = new(false)
	}
	if extension := skill.Extension; extension != nil {
		row.ExtensionName, row.ExtensionDisplayName = extension.Name, extension.DisplayName
	}
	return row
}

// On reports whether Qwen Code offers the skill.
func (r *SkillRow) On() bool { return r.Status == StatusOn }

// Badges names what is special about the skill, most important first.
func (r *SkillRow) Badges() []string {
	var badges []string
	switch {
	case r.DisabledReason == OffInactiveExtension:
		badges = append(badges, "extension off")
	case r.LockedScope != "":
		badges = append(badges, "locked: "+string(r.LockedScope))
	case r.DisabledReason == OffByDefault:
		badges = append(badges, "opt-in")
	}
	if r.UserInvocable != nil && !*r.UserInvocable {
		badges = append(badges, "model only")
	}
	if !r.ModelInvocable {
		badges = append(badges, "manual only")
	}
	return badges
}

// totals counts the skills that are on, and what they cost in every request.
func (l *SkillList) totals() (on, tokens int) {
	for i := range l.Skills {
		if l.Skills[i].On() {
			on++
			tokens += l.Skills[i].Tokens
		}
	}
	return on, tokens
}

// Summary is the totals in words.
func (l *SkillList) Summary() string {
	on, tokens := l.totals()
	return fmt.Sprintf("%d of %d on · %s tokens", on, len(l.Skills), Approx(tokens))
}

// Complete fills a partial list from the one that it was asked against.
func (l *SkillList) Complete(base *SkillList) {
	changed := l.Skills
	l.Skills, l.Partial = slices.Clone(base.Skills), false
	for i := 0; i < len(l.Skills) && len(changed) > 0; i++ {
		if l.Skills[i].Name == changed[0].Name {
			l.Skills[i], changed = changed[0], changed[1:]
		}
	}
}

// Orphans returns a scope's entries that govern no installed skill.
func (c *Catalog) Orphans(scope *Declarations) []Entry {
	bareNames := map[string]bool{}
	for _, skill := range c.Skills {
		if skill.Extension != nil {
			bareNames[Key(skill.Extension.BareName)] = true
		}
	}
	var orphans []Entry
	for _, list := range Lists {
		for _, entry := range scope.Entries(list) {
			if c.byKey[entry.Key] == nil && !bareNames[entry.Key] {
				orphans = append(orphans, entry)
			}
		}
	}
	return orphans
}
