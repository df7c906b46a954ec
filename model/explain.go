package model

import "fmt"

// Explanation answers "why is this skill on, or off?".
type Explanation struct {
	Skill   SkillRow   `json:"skill"`
	Summary string     `json:"summary"`
	Advice  string     `json:"advice"`
	Entries []Bearing  `json:"entries"`
	Shadows []Shadowed `json:"shadows,omitempty"`
	// Problems are those with the settings, any of which may be why an entry has no effect.
	Problems []Problem `json:"problems,omitempty"`
}

// Bearing is a settings entry that names the skill.
type Bearing struct {
	Entry
	Decides bool `json:"decides"`
}

// SkillText is a SKILL.md as written.
type SkillText struct {
	Name        string `json:"name"`
	Path        string `json:"path"`
	Frontmatter string `json:"frontmatter"`
	Body        string `json:"body"`
	Truncated   bool   `json:"truncated,omitempty"`
}

// Explain gives a skill's state with every entry that bears on it.
func Explain(skill *Skill, settings Settings, catalog *Catalog) Explanation {
	state := settings.StateOf(skill)
	e := Explanation{Skill: NewSkillRow(skill, state), Summary: state.sentence(skill), Entries: []Bearing{}}
	for _, scope := range settings.Effective() {
		for _, key := range skill.restrictingKeys() {
			for _, entry := range scope.byKey[key] {
				e.Entries = append(e.Entries, Bearing{*entry, entry == state.DecidedBy})
			}
		}
	}
	for _, shadowed := range catalog.Shadowed {
		if shadowed.Name == skill.Name {
			e.Shadows = append(e.Shadows, shadowed)
		}
	}

	flip := Toggling(!state.On(), skill.Name)
	flip.Validate = true
	switch _, err := PlanApply(flip, settings, catalog); {
	case err != nil:
		e.Advice = err.Error()
	case state.On():
		e.Advice = "To turn it off: skillpanel disable " + asArgument(skill.Name)
	default:
		e.Advice = "To turn it on: skillpanel enable " + asArgument(skill.Name)
	}
	return e
}

// Facts lists what there is to know besides the summary and the advice.
func (e Explanation) Facts() []string {
	facts := []string{
		e.Skill.InstalledPath,
		fmt.Sprintf("%s tokens in every request while on, %s when used", Approx(e.Skill.Tokens), Approx(e.Skill.TokensOnUse)),
	}
	for _, bearing := range e.Entries {
		if bearing.Decides {
			facts = append(facts, "decided by "+bearing.String())
		} else {
			facts = append(facts, "also named by "+bearing.String())
		}
	}
	for _, shadowed := range e.Shadows {
		facts = append(facts, fmt.Sprintf("shadows the %s skill %s", shadowed.Level, shadowed.Path))
	}
	for _, problem := range e.Problems {
		facts = append(facts, "note: "+problem.String())
	}
	return facts
}

// asArgument keeps a name that starts with a dash from being read as a flag.
// Nothing else in a valid name means anything to a shell.
func asArgument(name string) string {
	if name[0] == '-' {
		return "-- " + name
	}
	return name
}

func (s State) sentence(skill *Skill) string {
	switch {
	case s.On() && s.DecidedBy == nil:
		return "On: nothing disables it"
	case s.On():
		return fmt.Sprintf("On: the %s settings opt in to it", s.DecidedBy.Scope)
	case s.Off == OffInactiveExtension:
		return fmt.Sprintf("Off: its extension, %s, is off in this workspace", skill.Extension.Name)
	case s.LockedScope != "":
		return fmt.Sprintf("Off: the %s settings lock it", s.LockedScope)
	case s.Off == OffHard:
		return "Off: this workspace disables it"
	case s.DecidedBy == nil:
		return fmt.Sprintf("Off: its extension, %s, makes it opt-in", skill.Extension.Name)
	default:
		return fmt.Sprintf("Off: the %s settings make it opt-in", s.DecidedBy.Scope)
	}
}
