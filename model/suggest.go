package model

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

func missing(name string) *Error {
	return &Error{Code: ErrSkillNotFound, Message: fmt.Sprintf("there is no skill named %q", name), SkillName: name}
}

// notFound is the error for an unknown name, with the likeliest explanation.
func (c *Catalog) notFound(name string) *Error {
	err := missing(name)
	for _, problem := range c.Problems {
		if problem.Kind == ProblemSkill && Key(problem.Name) == Key(name) {
			err.Message = fmt.Sprintf("%s will not load: %s", name, problem)
			return err
		}
	}
	if err.Suggestion = c.nearest(name); err.Suggestion != "" {
		err.Message += fmt.Sprintf("; did you mean %q?", err.Suggestion)
	} else if c.Omitted != "" {
		err.Message += "; " + c.Omitted
	}
	return err
}

// nearest returns the installed name closest to a mistyped one, or "".
func (c *Catalog) nearest(name string) string {
	key := Key(name)
	best, bestDistance := "", max(2, len(key)/3)+1
	for _, skill := range c.Skills {
		candidate := Key(skill.Name)
		distance := bestDistance
		if gap := len(candidate) - len(key); max(gap, -gap) < bestDistance {
			distance = levenshtein.ComputeDistance(key, candidate)
		}
		if strings.HasSuffix(candidate, ":"+key) {
			distance = 0
		}
		if distance < bestDistance || best == "" && strings.Contains(candidate, key) {
			best, bestDistance = skill.Name, min(distance, bestDistance)
		}
	}
	return best
}

// Lookup is Find with an error that helps.
func (c *Catalog) Lookup(name string) (*Skill, error) {
	if skill := c.Find(name); skill != nil {
		return skill, nil
	}
	return nil, c.notFound(name)
}
