package model

import (
	"cmp"
	"fmt"
	"slices"
)

// Diagnosis is the body of GET /workspace/doctor.
type Diagnosis struct {
	Findings []Problem `json:"findings"` // what is broken comes first
}

// Broken counts the findings that are more than odd.
func (d Diagnosis) Broken() int {
	count := 0
	for _, finding := range d.Findings {
		if finding.Severity == Broken {
			count++
		}
	}
	return count
}

// Summary counts the findings in words.
func (d Diagnosis) Summary() string {
	if len(d.Findings) == 0 {
		return "Nothing is wrong."
	}
	return Count(d.Broken(), "error") + ", " + Count(len(d.Findings)-d.Broken(), "warning")
}

// WorstFirst orders what is broken before what is odd.
func WorstFirst(a, b Problem) int { return cmp.Compare(a.Severity, b.Severity) }

// Diagnose adds what is odd about a workspace to the problems met in reading it.
func Diagnose(problems []Problem, settings Settings, catalog *Catalog) Diagnosis {
	findings := append([]Problem{}, problems...)
	for _, shadowed := range catalog.Shadowed {
		findings = append(findings, Problem{
			Kind: ProblemSkill, Severity: Odd, Path: shadowed.Path, Name: shadowed.Name, Level: shadowed.Level,
			Cause:  fmt.Sprintf("%s is shadowed by %s", shadowed.Name, catalog.Find(shadowed.Name).Path),
			Remedy: "Rename or remove one of the two",
		})
	}
	for _, scope := range settings.Effective() {
		for i, entry := range catalog.Orphans(scope) {
			findings = append(findings, orphanFinding(entry, catalog, i < maxSuggestions))
		}
		for _, entry := range scope.Entries(ListEnabled) {
			if skill := catalog.Find(entry.Key); skill != nil {
				if state := settings.StateOf(skill); state.Off == OffHard {
					findings = append(findings, entryFinding(entry,
						fmt.Sprintf("the opt-in to %s has no effect, because the %s settings disable it", skill.Name, state.DecidedBy.Scope),
						"Remove "+state.DecidedBy.String()))
				}
			}
		}
	}
	slices.SortStableFunc(findings, WorstFirst)
	return Diagnosis{findings}
}

func orphanFinding(entry Entry, catalog *Catalog, suggest bool) Problem {
	cause := fmt.Sprintf("%q in %s matches no installed skill", entry.Text, entry.List.Setting())
	if suggest {
		if near := catalog.nearest(entry.Key); near != "" {
			cause += fmt.Sprintf(" (the nearest is %q)", near)
		}
	}
	remedy := "Remove the entry, unless the skill is installed elsewhere"
	if entry.Scope == ScopeWorkspace {
		remedy = "Remove it with `skillpanel forget NAME`, unless the skill is yet to be installed"
	}
	return entryFinding(entry, cause, remedy)
}

func entryFinding(entry Entry, cause, remedy string) Problem {
	return Problem{Kind: ProblemSettings, Severity: Odd, Path: entry.Path, Line: entry.Line, Name: entry.Text, Cause: cause, Remedy: remedy}
}
