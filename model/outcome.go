package model

import "sort"

// Restate makes the results of an undo tell each installed skill's state under
// the new settings, which other entries may decide.
func (p Plan) Restate(after Settings, catalog *Catalog) {
	for i, result := range p.Results {
		if skill := catalog.Find(result.SkillName); skill != nil {
			p.Results[i].Enabled = after.StateOf(skill).On()
		}
	}
}

// CountRepair marks as changed the names whose entries were there already, and
// have only now taken effect.
func (p Plan) CountRepair(before, after Settings) {
	for i, result := range p.Results {
		if skill := (&Skill{Name: result.SkillName}); before.StateOf(skill).On() != after.StateOf(skill).On() {
			p.Results[i].Changed = true
		}
	}
}

// SideEffects returns the skills that changed state without being named. An entry
// also governs extensions' skills of its name, and a write that repairs the file
// or replaces `"skills": null` can bring any entry into effect.
func (p Plan) SideEffects(before, after Settings, catalog *Catalog, repaired bool) (changes []SkillChange) {
	named := make(map[string]bool, len(p.Results))
	for _, result := range p.Results {
		named[Key(result.SkillName)] = true
	}
	skills := catalog.Skills
	if !repaired && !before.Scope(ScopeWorkspace).Null {
		skills = skills[sort.Search(len(skills), func(i int) bool { return skills[i].Level.Rank() >= LevelExtension.Rank() }):]
	}
	for _, skill := range skills {
		if on := after.StateOf(skill).On(); on != before.StateOf(skill).On() && !named[Key(skill.Name)] {
			changes = append(changes, SkillChange{skill.Name, on})
		}
	}
	return changes
}

// Record fills in what the plan did, for the history.
func (p Plan) Record(change *Change, before, after Settings) {
	change.Skills, change.Lists = p.Changed(), p.Edit.Changes(before.Scope(ScopeWorkspace))
	for _, skill := range change.Skills {
		if key := Key(skill.Name); len(after.Scope(ScopeWorkspace).matching(key, ListEnabled)) > 0 {
			change.OptIns = append(change.OptIns, key)
		}
	}
}
