package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// extensionStore is extension-store/state.json.
type extensionStore struct {
	EnablementHash string            `json:"legacyProjectionHash"`
	Extensions     map[string]policy `json:"extensions"`
	Versioned      map[string]policy `json:"versionedExtensions"`
}

type policy struct {
	Name               string                     `json:"name"`
	VersionSlot        string                     `json:"versionSlot"`
	DefaultActivation  string                     `json:"defaultActivation"`
	WorkspaceOverrides map[string]string          `json:"workspaceOverrides"`
	PathRules          []string                   `json:"legacyPathRules"`
	SkillOverrides     map[string]map[string]bool `json:"skillWorkspaceOverrides"`
}

// enablement is extensions/extension-enablement.json, the store's forerunner.
type enablement map[string]struct {
	Overrides []string `json:"overrides"`
}

// workspaceExtensions is .qwen/extensions.json, which pins versions for one project.
type workspaceExtensions struct {
	Version    int            `json:"version"`
	Extensions map[string]pin `json:"extensions"`
}

type pin struct {
	VersionKey string `json:"versionKey"`
	Enabled    *bool  `json:"enabled"`
}

// activation is everything that decides which extensions a workspace gets.
type activation struct {
	workspace string
	policies  []policy
	rules     enablement
	rulesWin  bool // the older file was edited after the store last wrote it
	pins      map[string]pin
}

// extensions picks the workspace's copy of each extension and says whether it is on.
func (s *scan) extensions() []*extension {
	installed := s.installed()
	if len(installed) == 0 {
		return nil
	}
	a, ok := s.readActivation()
	if !ok {
		return nil
	}
	var chosen []*extension
	for _, e := range installed {
		if !a.admit(e) {
			continue
		}
		// A versioned copy that the workspace chose replaces the general one.
		i := slices.IndexFunc(chosen, func(other *extension) bool { return strings.EqualFold(other.name, e.name) })
		if i < 0 {
			chosen = append(chosen, e)
		} else if chosen[i].slot == "" && e.slot != "" {
			chosen[i] = e
		}
	}
	return chosen
}

func (s *scan) readActivation() (a activation, ok bool) {
	failed := func(path string, err error) bool {
		if err != nil {
			s.report(model.ProblemExtension, path, "no extension loads, because this file cannot be read: "+safefile.Cause(err), "Fix the file")
		}
		return err != nil
	}
	storePath := filepath.Join(s.env.QwenHome(), "extension-store", "state.json")
	rulesPath := filepath.Join(s.env.QwenHome(), "extensions", "extension-enablement.json")
	store, storeFile, storeErr := readJSON[extensionStore](s, storePath)
	rules, rulesFile, rulesErr := readJSON[enablement](s, rulesPath)
	if failed(storePath, storeErr) || failed(rulesPath, rulesErr) {
		return a, false
	}
	a = activation{workspace: s.store.Root(), rules: rules, pins: map[string]pin{}}
	for _, policies := range []map[string]policy{store.Extensions, store.Versioned} {
		for _, id := range slices.Sorted(maps.Keys(policies)) {
			a.policies = append(a.policies, policies[id])
		}
	}
	if storeFile.Info != nil && rulesFile.Info != nil && rulesFile.Info.ModTime().After(storeFile.Info.ModTime()) {
		var compact bytes.Buffer
		_ = json.Compact(&compact, rulesFile.Data) // a failure gives another hash, which is the answer
		a.rulesWin = fmt.Sprintf("%x", sha256.Sum256(compact.Bytes())) != store.EnablementHash
	}
	if !s.sources.trusted {
		return a, true
	}
	pinsPath := filepath.Join(a.workspace, ".qwen", "extensions.json")
	pinned, pinsFile, err := readJSON[workspaceExtensions](s, pinsPath)
	if err == nil && pinsFile.Info != nil && pinned.Version != 1 {
		err = errors.New(`"version" is not 1`)
	}
	for name, pin := range pinned.Extensions {
		a.pins[model.Key(name)] = pin
	}
	return a, !failed(pinsPath, err)
}

// admit reports whether this copy can be the workspace's, and sets its state.
func (a activation) admit(e *extension) bool {
	var p policy
	i := slices.IndexFunc(a.policies, func(p policy) bool { return strings.EqualFold(p.Name, e.name) && p.VersionSlot == e.slot })
	if i >= 0 {
		p = a.policies[i]
	}
	maps.Copy(e.skillStates, p.SkillOverrides[a.workspace])
	if pin, pinned := a.pins[model.Key(e.name)]; pinned {
		e.active = pin.Enabled == nil || *pin.Enabled
		return e.versionKey != "" && e.versionKey == strings.TrimSpace(pin.VersionKey)
	}
	if e.slot == "" && (i < 0 || a.rulesWin) {
		p = policy{}
		for name, rules := range a.rules {
			if strings.EqualFold(name, e.name) {
				p.PathRules = rules.Overrides
			}
		}
	}
	e.active = p.activates(a.workspace)
	override := p.WorkspaceOverrides[a.workspace]
	return e.slot == "" || override == "enabled" || override == "disabled"
}

func (p policy) activates(workspace string) bool {
	active := p.DefaultActivation != "disabled"
	switch override := p.WorkspaceOverrides[workspace]; override {
	case "enabled", "disabled":
		return override == "enabled"
	case "inherit":
		return active
	}
	path := strings.TrimSuffix("/"+strings.TrimPrefix(filepath.ToSlash(workspace), "/"), "/") + "/"
	for _, rule := range p.PathRules {
		glob, disables := strings.CutPrefix(rule, "!")
		if matched, _ := regexp.MatchString("^"+ruleWildcards.Replace(regexp.QuoteMeta(glob))+"$", path); matched {
			active = !disables
		}
	}
	return active
}

// ruleWildcards turns the stars of a quoted path rule into a regular expression.
var ruleWildcards = strings.NewReplacer(`/\*`, `(/.*)?`, `\*`, `.*`)
