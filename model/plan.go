package model

import (
	"cmp"
	"fmt"
	"strings"
)

// Plan is what a request would do to the workspace's settings.
type Plan struct {
	Edit    Edit
	Results []ToggleResult
	Skipped []*Error
}

// ToggleResult is the outcome for one name.
type ToggleResult struct {
	SkillName string `json:"skillName"`
	Enabled   bool   `json:"enabled"`
	Changed   bool   `json:"changed"`
}

// Changed returns the skills whose entries the plan changes.
func (p Plan) Changed() []SkillChange {
	changed := []SkillChange{}
	for _, result := range p.Results {
		if result.Changed {
			changed = append(changed, SkillChange{result.SkillName, result.Enabled})
		}
	}
	return changed
}

// SkillChange is one skill and the state that a change gave it.
type SkillChange struct {
	Name    string `json:"name"`
	Enabled bool   `json:"enabled"`
}

// maxSuggestions bounds the search for near names, which reads the whole catalog.
const maxSuggestions = 5

// PlanApply works out the smallest edit that fulfils a checked request. The
// catalog may be nil unless the request needs it.
func PlanApply(request ApplyRequest, settings Settings, catalog *Catalog) (Plan, error) {
	targets, err := request.targets(settings, catalog)
	if err != nil {
		return Plan{}, err
	}
	p := planner{editor: newEditor(settings), settings: settings, catalog: catalog}
	plan := Plan{Edit: p.edit, Results: []ToggleResult{}, Skipped: []*Error{}}
	var refusals []*Error
	if request.Validate {
		refusals = p.validate(targets)
	}
	for i, t := range targets {
		if !request.Validate {
			plan.Results = append(plan.Results, p.declare(t, false))
			continue
		}
		if refusal := refusals[i]; refusal != nil {
			if refusal.Code == ErrSkillNotFound && len(plan.Skipped) < maxSuggestions {
				refusal = catalog.notFound(t.name)
			}
			if !t.selected && !request.SkipRefused {
				return Plan{}, refusal
			}
			plan.Skipped = append(plan.Skipped, refusal)
			continue
		}
		skill := catalog.Find(t.name)
		t.name = skill.Name
		if request.leaveOptIns && !t.enabled && settings.StateOf(skill).Off == OffByDefault {
			plan.Results = append(plan.Results, ToggleResult{SkillName: t.name})
			continue
		}
		plan.Results = append(plan.Results, p.declare(t, skill.Extension != nil && skill.Extension.DefaultOff))
	}
	plan.Results = append(plan.Results, p.forget(request.Forget)...)
	return plan, nil
}

type planner struct {
	*editor
	settings Settings
	catalog  *Catalog
}

// declare records the workspace's own word on one name.
func (p planner) declare(t target, offInExtension bool) ToggleResult {
	var disabledChanged, enabledChanged bool
	if t.enabled {
		disabledChanged = p.keepNone(ListDisabled, t.name)
		v := p.settings.verdictsOn(Key(t.name))
		needed := (v.defaultOff != nil || offInExtension) && v.outsideOptIn == nil
		if needed || len(p.workspace.matching(Key(t.name), ListEnabled)) > 0 {
			enabledChanged = p.keepOne(ListEnabled, t.name)
		}
	} else {
		disabledChanged = p.keepOne(ListDisabled, t.name)
		enabledChanged = p.keepNone(ListEnabled, t.name)
	}
	return ToggleResult{t.name, t.enabled, disabledChanged || enabledChanged}
}

func (p planner) forget(names []string) []ToggleResult {
	var results []ToggleResult
	seen := map[string]bool{}
	for _, name := range names {
		if key := Key(name); !seen[key] {
			seen[key] = true
			results = append(results, ToggleResult{strings.TrimSpace(name), true, p.remove(p.workspace.named(key))})
		}
	}
	return results
}

// validate returns, for each target, why it would not end in the state asked for.
func (p planner) validate(targets []target) []*Error {
	refusals := make([]*Error, len(targets))
	accepted := make(map[string]int, len(targets))
	for i, t := range targets {
		skill := p.catalog.Find(t.name)
		if skill == nil {
			refusals[i] = missing(t.name)
		} else if refusals[i] = p.settings.StateOf(skill).refusal(skill); refusals[i] == nil {
			accepted[Key(t.name)] = i
		}
	}
	// An entry for a bare name also governs every extension's skill of that name.
	for i, t := range targets {
		skill := p.catalog.Find(t.name)
		if refusals[i] != nil || !t.enabled || skill.Extension == nil {
			continue
		}
		bare := Key(skill.Extension.BareName)
		other, alsoToggled := accepted[bare]
		if alsoToggled && targets[other].enabled {
			continue
		}
		v := p.settings.verdictsOn(bare)
		if blocker := cmp.Or(v.disabled, v.offByDefault()); blocker != nil {
			refusals[i] = notToggleable(skill, RefusedLocked,
				fmt.Sprintf("%s turns off every skill of that name; remove it first", blocker))
		} else if alsoToggled {
			refusals[other] = notToggleable(p.catalog.Find(targets[other].name), RefusedLocked,
				"its entry would also turn off "+skill.Name)
		}
	}
	return refusals
}
