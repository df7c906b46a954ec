package model

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on toggle requests.
const (
	MaxBatchNames = 100
	MaxApplyNames = 20_000
	MaxNameLength = 256
)

// ApplyRequest is the general form of a toggle. The single and batch routes are
// special cases of it.
type ApplyRequest struct {
	Enable  []string `json:"enable,omitempty"`
	Disable []string `json:"disable,omitempty"`
	// Forget removes every workspace entry for these names, installed or not.
	Forget []string `json:"forget,omitempty"`
	// Validate checks the names against the catalog and the locks.
	Validate bool `json:"validate,omitempty"`
	// DryRun returns the file's diff and writes nothing.
	DryRun bool `json:"dryRun,omitempty"`
	// Globs reads a name with *, ? or [ as a pattern over the installed skills.
	Globs bool `json:"globs,omitempty"`
	// Only also turns off every skill that Enable does not name.
	Only bool `json:"only,omitempty"`
	// SkipRefused reports refused names and applies the rest, instead of failing.
	SkipRefused bool `json:"skipRefused,omitempty"`

	// leaveOptIns adds no entry for a skill that is off by default, so that using
	// a profile just saved changes nothing.
	leaveOptIns bool
}

// Toggling is the request that turns all the names on, or all off.
func Toggling(enabled bool, names ...string) ApplyRequest {
	if enabled {
		return ApplyRequest{Enable: names}
	}
	return ApplyRequest{Disable: names}
}

// NeedsCatalog reports whether planning the request looks at the installed skills.
func (r ApplyRequest) NeedsCatalog() bool { return r.Validate || r.Globs || r.Only }

// Kind is the kind of change that the request makes.
func (r ApplyRequest) Kind() ChangeKind {
	switch {
	case len(r.Enable)+len(r.Disable) == 0:
		return ChangeForgotten
	case r.Validate && len(r.Forget) == 0:
		return ChangeValidated
	}
	return ChangeDeclared
}

// Check refuses a malformed request.
func (r ApplyRequest) Check() error {
	if count := len(r.Enable) + len(r.Disable) + len(r.Forget); count == 0 || count > MaxApplyNames {
		return Errorf(ErrInvalidSkillNames, "a change takes 1 to %d skill names, not %d", MaxApplyNames, count)
	}
	if r.Only && len(r.Enable) == 0 {
		return Errorf(ErrInvalidSkillNames, `"only" needs at least one name to enable`)
	}
	return r.checkNames()
}

func (r ApplyRequest) checkNames() error {
	names := slices.Concat(r.Enable, r.Disable, r.Forget)
	for _, name := range names {
		if err := checkName(strings.TrimSpace(name), r.Globs); err != nil {
			return err
		}
	}
	group := make(map[string]int, len(names))
	for i, list := range [][]string{r.Enable, r.Disable, r.Forget} {
		for _, name := range list {
			if earlier, seen := group[Key(name)]; seen && earlier != i {
				return Errorf(ErrInvalidSkillNames, "%q is given twice, with different meanings", name)
			}
			group[Key(name)] = i
		}
	}
	return nil
}

func checkName(name string, globs bool) error {
	if name == "" || utf8.RuneCountInString(name) > MaxNameLength || !utf8.ValidString(name) {
		return Errorf(ErrInvalidSkillName, "a skill name is text of 1 to %d characters", MaxNameLength)
	}
	if globs && isGlob(name) {
		if _, err := path.Match(name, ""); err != nil {
			return Errorf(ErrInvalidSkillName, "%q is not a valid pattern", name)
		}
	}
	return nil
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// target is one name and the state asked for it.
type target struct {
	name    string
	enabled bool
	// selected marks a name that a pattern or Only picked. Refusing it never
	// fails the request.
	selected bool
}

// targets expands and deduplicates the request, keeping first-seen order. A name
// given in full beats a pattern that also matches it.
func (r ApplyRequest) targets(settings Settings, catalog *Catalog) ([]target, error) {
	var targets []target
	place := map[string]int{}
	forgotten := make(map[string]bool, len(r.Forget))
	for _, name := range r.Forget {
		forgotten[Key(name)] = true
	}
	add := func(t target) {
		i, seen := place[Key(t.name)]
		switch {
		case forgotten[Key(t.name)]:
		case !seen:
			place[Key(t.name)] = len(targets)
			targets = append(targets, t)
		case targets[i].selected && !t.selected:
			targets[i] = t
		}
	}
	for i, name := range slices.Concat(r.Enable, r.Disable) {
		name, enabled := strings.TrimSpace(name), i < len(r.Enable)
		if !r.Globs || !isGlob(name) {
			if r.Only && !r.Validate && catalog.Find(name) == nil {
				return nil, catalog.notFound(name) // or a slip of the finger would turn everything off
			}
			add(target{name: name, enabled: enabled})
			continue
		}
		matches := catalog.matching(name)
		if len(matches) == 0 {
			return nil, &Error{Code: ErrSkillNotFound, Message: "no skill matches " + name, SkillName: name}
		}
		for _, skill := range matches {
			add(target{skill.Name, enabled, true})
		}
	}
	if r.Only {
		for _, skill := range catalog.Skills {
			if settings.StateOf(skill).On() {
				add(target{skill.Name, false, true})
			}
		}
	}
	return targets, nil
}

func (c *Catalog) matching(pattern string) []*Skill {
	pattern = Key(pattern)
	return slices.DeleteFunc(slices.Clone(c.Skills), func(skill *Skill) bool {
		matched, _ := path.Match(pattern, Key(skill.Name)) // Check has vetted the pattern
		return !matched
	})
}
