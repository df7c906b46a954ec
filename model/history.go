package model

import (
	"slices"
	"time"
)

// Change is one write in a workspace's history.
type Change struct {
	ID      string        `json:"id"`
	Time    time.Time     `json:"time"`
	Skills  []SkillChange `json:"skills"`
	Lists   []ListChange  `json:"lists"`
	Profile string        `json:"profile,omitempty"` // the profile that was used
	Undoes  string        `json:"undoes,omitempty"`  // the change that this one undid
	Undone  bool          `json:"undone,omitempty"`
}

// Summary says what the change did, in a few words.
func (c Change) Summary() string {
	summary := DescribeChanges(c.Skills)
	if c.Undone {
		summary += " (undone)"
	}
	switch {
	case c.Undoes != "":
		return DescribeUndo(c.Skills)
	case c.Profile != "":
		return "profile " + c.Profile + ": " + summary
	default:
		return summary
	}
}

// Line is the change as the history lists it.
func (c Change) Line() string { return c.Time.Local().Format(time.DateTime) + "  " + c.Summary() }

// DescribeUndo is DescribeChanges for the outcome of an undo.
func DescribeUndo(changes []SkillChange) string { return "undo: " + DescribeChanges(changes) }

// History is the body of GET /workspace/history.
type History struct {
	Changes []Change `json:"changes"`           // newest first
	Damaged int      `json:"damaged,omitempty"` // records that could not be read
}

// NewHistory orders a journal newest first and marks what has been undone.
func NewHistory(journal []Change, damaged int) History {
	h := History{append([]Change{}, journal...), damaged}
	slices.Reverse(h.Changes)
	undone := map[string]bool{}
	for i, change := range h.Changes {
		h.Changes[i].Undone = undone[change.ID]
		undone[change.Undoes] = true
	}
	return h
}

// Undoable returns the newest change that is neither an undo nor undone.
func (h History) Undoable() (Change, error) {
	for _, change := range h.Changes {
		if change.Undoes == "" && !change.Undone {
			return change, nil
		}
	}
	return Change{}, Errorf(ErrNothingToUndo, "there is nothing to undo")
}

// PlanUndo reverses a change entry by entry, so that what others did since
// survives. Its results give the opposite of the states that the change asked for.
func PlanUndo(change Change, settings Settings) Plan {
	e := newEditor(settings)
	plan := Plan{Edit: e.edit, Results: []ToggleResult{}, Skipped: []*Error{}}
	for _, list := range change.Lists {
		added := make(map[string]bool, len(list.Added))
		for _, text := range list.Added {
			added[text] = true
		}
		staying := map[string]bool{}
		for _, entry := range e.workspace.Entries(list.List) {
			if added[entry.Text] {
				delete(added, entry.Text)
				e.remove([]*Entry{&entry})
			} else {
				staying[entry.Text] = true
			}
		}
		for _, removed := range list.Removed {
			if !staying[removed.Text] {
				e.insert(list.List, removed)
			}
		}
	}
	for _, skill := range change.Skills {
		plan.Results = append(plan.Results, ToggleResult{skill.Name, !skill.Enabled, len(plan.Edit) > 0})
	}
	return plan
}

// Restate makes the results of an undo tell each installed skill's state under
// the new settings, which other entries may decide.
func (p Plan) Restate(after Settings, catalog *Catalog) {
	for i, result := range p.Results {
		if skill := catalog.Find(result.SkillName); skill != nil {
			p.Results[i].Enabled = after.StateOf(skill).On()
		}
	}
}
