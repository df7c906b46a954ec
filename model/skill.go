// Package model holds skillpanel's domain and wire types and its pure rules:
// how settings scopes merge, why a skill is on or off, and what a toggle must
// change. It does no I/O, so every rule gives the same answer to every caller.
package model

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Level is where a skill was found.
type Level string

// The levels. On an equal name the earlier one wins.
const (
	LevelProject   Level = "project"
	LevelUser      Level = "user"
	LevelExtension Level = "extension"
	LevelBundled   Level = "bundled"
)

var levelOrder = []Level{LevelProject, LevelUser, LevelExtension, LevelBundled}

// Rank is the level's place in the order of precedence, from 0.
func (l Level) Rank() int { return slices.Index(levelOrder, l) }

// Skill is one loaded SKILL.md, before settings have their say.
type Skill struct {
	Name           string // as registered: "extension:name" for an extension's skill
	Description    string
	Level          Level
	Path           string
	UserInvocable  bool
	ModelInvocable bool
	ArgumentHint   string
	Model          string
	Priority       float64
	Size           int64
	Extension      *ExtensionLink
}

// ExtensionLink ties a skill to the extension that ships it.
type ExtensionLink struct {
	Name        string
	DisplayName string
	BareName    string // the skill's name without the extension prefix
	Active      bool
	DefaultOff  bool
}

// Key is the form in which settings entries and skill names are compared.
// It is JavaScript's trim and toLowerCase, which differ from Go's outside ASCII.
func Key(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			isSpace := func(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }
			return cases.Lower(language.Und).String(strings.TrimFunc(name, isSpace))
		}
	}
	return strings.ToLower(strings.TrimSpace(name))
}

// restrictingKeys are the spellings under which an entry can turn the skill off.
func (s *Skill) restrictingKeys() []string {
	if s.Extension == nil {
		return []string{Key(s.Name)}
	}
	return []string{Key(s.Name), Key(s.Extension.BareName)}
}

// Tokens estimates the skill's always-loaded share of the model's context.
func (s *Skill) Tokens() int {
	if !s.ModelInvocable {
		return 0
	}
	return estimateTokens(int64(len(s.Name) + len(s.Description)))
}

func estimateTokens(bytes int64) int { return int((bytes + 3) / 4) }

// Shadowed is a skill that never loads because another has its name.
type Shadowed struct {
	Name  string `json:"name"`
	Level Level  `json:"level"`
	Path  string `json:"path"`
}

// Catalog is every skill that one workspace can see. It never changes once made.
type Catalog struct {
	Skills   []*Skill // by level, priority and name
	Shadowed []Shadowed
	Problems []Problem
	// Omitted says which skills were not looked for, and why, if any.
	Omitted  string
	Revision uint64 // differs whenever the files behind the catalog do

	byKey map[string][]*Skill
}

// NewCatalog settles name clashes among skills given in order of precedence.
func NewCatalog(found []*Skill, problems []Problem, revision uint64) *Catalog {
	c := &Catalog{Problems: problems, Revision: revision, byKey: make(map[string][]*Skill, len(found))}
	for _, skill := range found {
		if winner := c.Find(skill.Name); winner != nil && winner.Name == skill.Name {
			c.Shadowed = append(c.Shadowed, Shadowed{skill.Name, skill.Level, skill.Path})
			continue
		}
		key := Key(skill.Name)
		c.byKey[key] = append(c.byKey[key], skill)
		c.Skills = append(c.Skills, skill)
	}
	slices.SortFunc(c.Skills, func(a, b *Skill) int {
		if a.Level != b.Level {
			return a.Level.Rank() - b.Level.Rank()
		}
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), CompareNames(a.Name, b.Name))
	})
	return c
}

// CompareNames orders names alphabetically, whatever their case.
func CompareNames(a, b string) int {
	return cmp.Or(strings.Compare(Key(a), Key(b)), strings.Compare(a, b))
}

// Find looks a skill up in any case, preferring the exact spelling. It returns
// nil if there is none.
func (c *Catalog) Find(name string) *Skill {
	variants := c.byKey[Key(name)]
	for _, skill := range variants {
		if skill.Name == name {
			return skill
		}
	}
	if len(variants) == 0 {
		return nil
	}
	return variants[0]
}
