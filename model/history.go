package model

import (
	"fmt"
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
	// OptIns is the keys of the changed skills that skills.enabled named afterwards.
	OptIns   []string   `json:"optIns,omitempty"`
	Kind     ChangeKind `json:"kind,omitempty"`
	Reversal *Reversal  `json:"-"`
}

// ChangeKind says what a change's Skills mean.
type ChangeKind string

// The kinds. Only a validated change is sure to leave its skills in the states named.
const (
	ChangeValidated ChangeKind = ""
	ChangeDeclared  ChangeKind = "declared"
	ChangeForgotten ChangeKind = "forgotten"
)

// Describe puts changes of this kind in a few words.
func (k ChangeKind) Describe(changes []SkillChange) string {
	switch k {
	case ChangeDeclared:
		return describe(changes, "declared on: ", "declared off: ")
	case ChangeForgotten:
		return describe(changes, "removed the entries for ", "declared off: ")
	}
	return DescribeChanges(changes)
}

// Summary says what the change did, in a few words.
func (c Change) Summary() string {
	summary := c.Kind.Describe(c.Skills)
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
	ourOptIns, overruled := map[string]bool{}, map[string]bool{}
	for _, name := range change.OptIns {
		ourOptIns[name] = true
	}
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
			later := e.workspace.matching(Key(removed.Text), ListEnabled)
			switch {
			case staying[removed.Text]:
			case list.List == ListDisabled && len(later) > 0 && !ourOptIns[Key(removed.Text)]:
				overruled[Key(removed.Text)] = true
				plan.Skipped = append(plan.Skipped, &Error{
					Code: ErrSkillNotToggleable, SkillName: removed.Text, Message: fmt.Sprintf("%s stays on, because of %s", removed.Text, later[0]),
				})
			default:
				e.insert(list.List, removed)
			}
		}
	}
	for _, skill := range change.Skills {
		plan.Results = append(plan.Results, ToggleResult{skill.Name, !skill.Enabled, len(plan.Edit) > 0 && !overruled[Key(skill.Name)]})
	}
	return plan
}
