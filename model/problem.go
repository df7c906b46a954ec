package model

import (
	"slices"
	"strconv"
)

// ProblemKind says what a [Problem] is about.
type ProblemKind string

// The kinds of problem.
const (
	ProblemSkill     ProblemKind = "skill" // one skill that will not load
	ProblemFolder    ProblemKind = "skills"
	ProblemExtension ProblemKind = "extension"
	ProblemSettings  ProblemKind = "settings"
	ProblemWorkspace ProblemKind = "workspace"
)

// Severity separates what is broken from what is merely odd.
type Severity string

// The severities.
const (
	Broken Severity = "error"
	Odd    Severity = "warning"
)

// Problem is something wrong with a file, with its remedy. It has the shape of
// Qwen Code's status cell.
type Problem struct {
	Kind     ProblemKind `json:"kind"`
	Severity Severity    `json:"status"`
	Cause    string      `json:"error"`
	Remedy   string      `json:"hint,omitempty"`
	Path     string      `json:"path,omitempty"`
	Line     int         `json:"line,omitempty"`
	Column   int         `json:"column,omitempty"`
	Name     string      `json:"name,omitempty"`
	Level    Level       `json:"level,omitempty"`
}

// Place is as much of "path:line:column" as is known.
func (p Problem) Place() string {
	place := p.Path
	for _, n := range []int{p.Line, p.Column} {
		if n > 0 {
			place += ":" + strconv.Itoa(n)
		}
	}
	return place
}

// Details is the problem's place and remedy, as far as it has them.
func (p Problem) Details() []string {
	return slices.DeleteFunc([]string{p.Place(), p.Remedy}, func(line string) bool { return line == "" })
}

func (p Problem) String() string {
	text := p.Cause
	if p.Path != "" {
		text = p.Place() + ": " + text
	}
	if p.Remedy != "" {
		text += ". " + p.Remedy
	}
	return text
}
