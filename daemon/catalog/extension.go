package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skillpanel/skillpanel/daemon/watch"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// extension is one installed copy of an extension.
type extension struct {
	name, displayName string
	dir               string
	plugin            bool   // it has plugin.json instead of qwen-extension.json
	slot, versionKey  string // set for a copy under extension-versions
	skillStates       map[string]bool
	active            bool
}

// register returns a skill as its extension offers it. A nil extension changes nothing.
func (e *extension) register(skill *model.Skill) *model.Skill {
	if e == nil {
		return skill
	}
	on, stated := e.skillStates[model.Key(skill.Name)]
	registered := *skill
	registered.Name = e.name + ":" + skill.Name
	registered.Extension = &model.ExtensionLink{
		Name: e.name, DisplayName: e.displayName, BareName: skill.Name, Active: e.active, DefaultOff: stated && !on,
	}
	return &registered
}

// readJSON watches a file and decodes it, if it is there.
func readJSON[T any](s *scan, path string) (value T, file safefile.Contents, err error) {
	s.watcher.File(path, watch.Skills)
	if file, err = safefile.Read(path, settingsstore.MaxFileSize); err == nil && file.Info != nil {
		err = json.Unmarshal(bytes.TrimPrefix(file.Data, []byte("\ufeff")), &value)
	}
	return value, file, err
}

// installed lists every copy of every extension, unversioned ones first.
func (s *scan) installed() []*extension {
	var found []*extension
	load := func(dir, slot string) {
		e, err := s.loadExtension(dir)
		if err != nil {
			s.report(model.ProblemExtension, dir, "the extension will not load: "+safefile.Cause(err), "Reinstall or remove it")
			return
		}
		e.slot = slot
		found = append(found, e)
	}
	for _, dir := range s.subfolders(filepath.Join(s.env.QwenHome(), "extensions")) {
		load(dir, "")
	}
	for _, versions := range s.subfolders(filepath.Join(s.env.QwenHome(), "extension-versions")) {
		for _, dir := range s.subfolders(versions) {
			load(dir, filepath.Base(dir))
		}
	}
	return found
}

func (s *scan) subfolders(path string) []string {
	var dirs []string
	_, entries := s.list(path)
	for _, entry := range entries {
		dir := filepath.Join(path, entry.Name())
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

type installRecord struct {
	Type       string `json:"type"`
	Source     string `json:"source"`
	VersionKey string `json:"versionKey"`
}

type manifest struct {
	Schema      string          `json:"$schema"`
	Name        string          `json:"name"`
	DisplayName localized       `json:"displayName"`
	SkillStates map[string]bool `json:"skillStates"`
}

// localized is text that may come in several languages, of which we take English.
type localized string

func (l *localized) UnmarshalJSON(data []byte) error {
	var byLanguage struct{ En string }
	if json.Unmarshal(data, (*string)(l)) != nil && json.Unmarshal(data, &byLanguage) == nil {
		*l = localized(byLanguage.En)
	}
	return nil
}

const pluginSchemas = "https://agent-plugins.org/schemas/"

var extensionName = regexp.MustCompile(`^[a-zA-Z0-9_.-]+$`)

func (s *scan) loadExtension(dir string) (*extension, error) {
	// Qwen Code takes an install record that it cannot read for none.
	install, _, _ := readJSON[installRecord](s, filepath.Join(dir, ".qwen-extension-install.json"))
	if install.Type == "link" && install.Source != "" {
		dir = s.env.Path(install.Source, s.store.Root())
	}
	e := &extension{dir: dir, versionKey: install.VersionKey, skillStates: map[string]bool{}}

	m, _, _ := readJSON[manifest](s, filepath.Join(dir, "plugin.json")) // it may be some other tool's file
	if schema, isPlugin := strings.CutPrefix(m.Schema, pluginSchemas); isPlugin {
		if schema != "1.0.0/plugin.schema.json" && schema != "1.1.0/plugin.schema.json" {
			return nil, errors.New("plugin.json has a schema that Qwen Code does not know")
		}
		e.plugin, m = true, manifest{Name: m.Name, DisplayName: localized(m.Name)}
	} else {
		var file safefile.Contents
		var err error
		if m, file, err = readJSON[manifest](s, filepath.Join(dir, "qwen-extension.json")); file.Info == nil || err != nil {
			return nil, fmt.Errorf("qwen-extension.json: %s", safefile.Cause(cmp.Or(err, fs.ErrNotExist)))
		}
	}
	if !extensionName.MatchString(m.Name) {
		return nil, errors.New(`its "name" must be letters, digits and _ . -`)
	}
	e.name, e.displayName = m.Name, string(m.DisplayName)
	for name, on := range m.SkillStates {
		e.skillStates[model.Key(name)] = on
	}
	return e, nil
}
