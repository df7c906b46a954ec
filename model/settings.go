package model

import (
	"fmt"
	"slices"
)

// Scope is one of Qwen Code's four settings files.
type Scope string

// The scopes, in the order in which they merge.
const (
	ScopeSystemDefaults Scope = "systemDefaults"
	ScopeUser           Scope = "user"
	ScopeWorkspace      Scope = "workspace"
	ScopeSystem         Scope = "system"
)

// List is one of the three name lists under "skills" in a settings file.
type List string

// The lists.
const (
	ListDisabled        List = "disabled"
	ListDefaultDisabled List = "defaultDisabled"
	ListEnabled         List = "enabled"
)

// Lists names every list, in the order in which their events are sent.
var Lists = []List{ListDisabled, ListDefaultDisabled, ListEnabled}

// Setting is the list's dotted name, such as "skills.disabled".
func (l List) Setting() string { return "skills." + string(l) }

// Entry is one name in one list of one settings file.
type Entry struct {
	Scope Scope  `json:"scope"`
	List  List   `json:"list"`
	Text  string `json:"text"` // as written, with any $VAR unexpanded
	Path  string `json:"path"`
	Line  int    `json:"line"`

	Key   string `json:"-"` // what the entry matches
	Index int    `json:"-"` // its place among all of the list's elements
}

// Place is the entry's "path:line".
func (e Entry) Place() string { return fmt.Sprintf("%s:%d", e.Path, e.Line) }

func (e Entry) String() string {
	return fmt.Sprintf("%q in %s at %s", e.Text, e.List.Setting(), e.Place())
}

// Declarations is what one settings file says about skills. It never changes once made.
type Declarations struct {
	Scope          Scope
	Path           string
	Directories    []string
	DisabledLevels []Level
	// Null is set by `"skills": null`, with which Qwen Code drops all earlier scopes.
	Null bool

	lists map[List][]Entry
	byKey map[string][]*Entry
	// byVariable finds the entries that hold a $VAR by their text as written.
	byVariable map[string][]*Entry
}

// NewDeclarations indexes a file's entries, which must be in file order.
func NewDeclarations(scope Scope, path string, lists map[List][]Entry) *Declarations {
	d := &Declarations{
		Scope: scope, Path: path, lists: lists,
		byKey: make(map[string][]*Entry, len(lists[ListDisabled])), byVariable: map[string][]*Entry{},
	}
	for _, list := range Lists {
		for i := range lists[list] {
			entry := &lists[list][i]
			d.byKey[entry.Key] = append(d.byKey[entry.Key], entry)
			if written := Key(entry.Text); written != entry.Key {
				d.byVariable[written] = append(d.byVariable[written], entry)
			}
		}
	}
	return d
}

// Entries returns one list.
func (d *Declarations) Entries(list List) []Entry { return d.lists[list] }

// Texts returns one list as written, or nil if it is empty.
func (d *Declarations) Texts(list List) []string {
	texts := slices.Grow([]string(nil), len(d.lists[list]))
	for _, entry := range d.lists[list] {
		texts = append(texts, entry.Text)
	}
	return texts
}

// ChangedLists names the lists whose entries differ from those of before.
func (d *Declarations) ChangedLists(before *Declarations) []List {
	if d == before {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(Lists), func(list List) bool {
		return slices.EqualFunc(d.lists[list], before.lists[list], func(a, b Entry) bool { return a.Text == b.Text })
	})
}

// named returns the entries, in any list, that a request for the key is about.
func (d *Declarations) named(key string) []*Entry {
	return slices.Concat(d.byKey[key], d.byVariable[key])
}

func (d *Declarations) matching(key string, list List) []*Entry {
	return slices.DeleteFunc(d.named(key), func(e *Entry) bool { return e.List != list })
}

// Settings is the four scopes of one workspace, in merge order. A file that is
// missing, broken or ignored is present and empty.
type Settings [4]*Declarations

// Scope returns one scope's declarations.
func (s Settings) Scope(scope Scope) *Declarations {
	return s[slices.IndexFunc(s[:], func(d *Declarations) bool { return d.Scope == scope })]
}

// Effective returns the scopes that take part in the merge.
func (s Settings) Effective() []*Declarations {
	for i := len(s) - 1; i > 0; i-- {
		if s[i].Null {
			return s[i:]
		}
	}
	return s[:]
}

// verdicts holds, for one key, the entry of each kind that counts: the last scope's.
type verdicts struct {
	lock, disabled, defaultOff *Entry
	optIn, outsideOptIn        *Entry
}

func (s Settings) verdictsOn(key string) verdicts {
	var v verdicts
	for _, scope := range s.Effective() {
		// Backwards, so that the first of a file's duplicates is the one reported.
		for _, entry := range slices.Backward(scope.byKey[key]) {
			outside := scope.Scope != ScopeWorkspace
			switch {
			case entry.List == ListDefaultDisabled:
				v.defaultOff = entry
			case entry.List == ListEnabled && outside:
				v.optIn, v.outsideOptIn = entry, entry
			case entry.List == ListEnabled:
				v.optIn = entry
			case outside:
				v.lock = entry
			default:
				v.disabled = entry
			}
		}
	}
	return v
}

// offByDefault returns the defaultDisabled entry, unless an opt-in cancels it.
func (v verdicts) offByDefault() *Entry {
	if v.optIn != nil {
		return nil
	}
	return v.defaultOff
}
