package model

import "slices"

// Edit is a change to the workspace's lists, and nothing else in its file.
type Edit map[List]ListEdit

// ListEdit changes one list.
type ListEdit struct {
	Remove  []int          // places before the edit
	Respell map[int]string // likewise
	Insert  []Placed       // places after the edit, ascending; past the end means last
}

// Placed is an entry's text and its place in a list.
type Placed struct {
	Text  string `json:"text"`
	Index int    `json:"index"`
}

// atEnd is past the end of any list.
const atEnd = 1 << 30

// editor builds an Edit against the workspace's declarations.
type editor struct {
	workspace *Declarations
	edit      Edit
}

func newEditor(s Settings) *editor { return &editor{s.Scope(ScopeWorkspace), Edit{}} }

// keepOne leaves exactly one entry for the name, in the first one's place.
func (e *editor) keepOne(list List, name string) (changed bool) {
	found := e.workspace.matching(Key(name), list)
	if len(found) == 0 {
		e.insert(list, Placed{name, atEnd})
		return true
	}
	first := found[0]
	// An entry that matches through a variable stays as its author wrote it.
	if first.Text != name && Key(first.Text) == first.Key {
		change := e.edit[list]
		if change.Respell == nil {
			change.Respell = map[int]string{}
		}
		change.Respell[first.Index] = name
		e.edit[list], changed = change, true
	}
	return e.remove(found[1:]) || changed
}

func (e *editor) keepNone(list List, name string) (changed bool) {
	return e.remove(e.workspace.matching(Key(name), list))
}

func (e *editor) insert(list List, entry Placed) {
	change := e.edit[list]
	change.Insert = append(change.Insert, entry)
	e.edit[list] = change
}

func (e *editor) remove(entries []*Entry) (changed bool) {
	for _, entry := range entries {
		change := e.edit[entry.List]
		change.Remove = append(change.Remove, entry.Index)
		e.edit[entry.List] = change
	}
	return len(entries) > 0
}

// ListChange is what an edit did to one list, in a form that can be undone later.
type ListChange struct {
	List    List     `json:"list"`
	Added   []string `json:"added,omitempty"`
	Removed []Placed `json:"removed,omitempty"`
}

// Changes describes the edit as applied to the given declarations.
func (edit Edit) Changes(before *Declarations) []ListChange {
	var changes []ListChange
	for _, list := range Lists {
		listEdit, ok := edit[list]
		if !ok {
			continue
		}
		change := ListChange{List: list}
		removed := slices.Sorted(slices.Values(listEdit.Remove))
		for _, entry := range before.Entries(list) {
			spelling, respelt := listEdit.Respell[entry.Index]
			if respelt {
				change.Added = append(change.Added, spelling)
			}
			if _, gone := slices.BinarySearch(removed, entry.Index); gone || respelt {
				change.Removed = append(change.Removed, Placed{entry.Text, entry.Index})
			}
		}
		for _, inserted := range listEdit.Insert {
			change.Added = append(change.Added, inserted.Text)
		}
		changes = append(changes, change)
	}
	return changes
}
