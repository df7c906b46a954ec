package settingsstore

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/jsonc"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

const profilesVersion = 1

func (s *Store) profilesPath() string { return filepath.Join(s.root, ".qwen", "skill-profiles.json") }

// readProfiles returns the file and its profiles by name, or why it must be left alone.
func (s *Store) readProfiles() (*source, map[string]model.Profile, *model.Problem) {
	file := readSource(s.profilesPath(), nil)
	profiles, err := parseProfiles(file)
	if err != nil {
		return nil, nil, new(problemAt(file.path, err, "skillpanel leaves it untouched"))
	}
	return file, profiles, nil
}

func parseProfiles(file *source) (map[string]model.Profile, error) {
	if file.err != nil {
		return nil, file.err
	}
	profiles := map[string]model.Profile{}
	if file.doc.Blank() {
		return profiles, nil
	}
	root := file.doc.Root()
	switch version, _ := strconv.Atoi(string(root.Get("version").Raw())); {
	case version > profilesVersion:
		return nil, root.Get("version").Error(fmt.Sprintf("version %d needs a newer skillpanel", version))
	case version != profilesVersion:
		return nil, root.Error(fmt.Sprintf(`"version" must be %d`, profilesVersion))
	}
	if kind := root.Get("profiles").Kind(); kind != jsonc.Object && kind != jsonc.Missing {
		return nil, root.Get("profiles").Error(`"profiles" must be an object`)
	}
	for name, node := range root.Get("profiles").Members() {
		notAList := func(key string) bool {
			return node.Get(key).Kind() != jsonc.Array && node.Get(key).Kind() != jsonc.Missing
		}
		if node.Kind() != jsonc.Object || notAList("on") || notAList("off") || unset(node.Get("on")) && unset(node.Get("off")) && bytes.Contains(node.Raw(), []byte("[")) {
			return nil, node.Error(`a profile must be an object with the lists "on" and "off"`)
		}
		profiles[name] = model.Profile{Name: name, On: node.Get("on").Texts(), Off: node.Get("off").Texts()}
	}
	return profiles, nil
}

// ProfilesProblem says what is wrong with the profiles file, or nil.
func (s *Store) ProfilesProblem() *model.Problem {
	_, _, problem := s.readProfiles()
	return problem
}

// Profiles returns the workspace's profiles in order of name.
func (s *Store) Profiles() ([]model.Profile, error) {
	_, profiles, problem := s.readProfiles()
	if problem != nil {
		return nil, unreadable(*problem)
	}
	sorted := slices.AppendSeq([]model.Profile{}, maps.Values(profiles))
	slices.SortFunc(sorted, func(a, b model.Profile) int { return model.CompareNames(a.Name, b.Name) })
	return sorted, nil
}

// Profile returns one profile.
func (s *Store) Profile(name string) (model.Profile, error) {
	_, profiles, problem := s.readProfiles()
	if problem != nil {
		return model.Profile{}, unreadable(*problem)
	}
	return pickProfile(profiles, name)
}

func pickProfile(profiles map[string]model.Profile, name string) (model.Profile, error) {
	profile, found := profiles[name]
	if !found {
		return profile, model.Errorf(model.ErrProfileNotFound, "there is no profile named %q; `skillpanel profile list` shows them", name)
	}
	return profile, nil
}

// SaveProfile adds a profile, or updates the one with its name, and returns the
// result. The file is shared, so names that this machine lacks stay, as do comments.
func (s *Store) SaveProfile(ctx context.Context, profile model.Profile) (model.Profile, error) {
	err := s.editProfiles(ctx, func(doc *jsonc.Document, _ map[string]model.Profile) (_ *jsonc.Document, err error) {
		if doc.Blank() {
			doc, err = doc.Set([]string{"version"}, []byte(strconv.Itoa(profilesVersion)))
		}
		if err == nil {
			doc, err = updateList(doc, []string{"profiles", profile.Name, "on"}, profile.On, profile.Off)
		}
		if err != nil {
			return nil, err
		}
		return updateList(doc, []string{"profiles", profile.Name, "off"}, profile.Off, profile.On)
	})
	if err != nil {
		return model.Profile{}, err
	}
	return s.Profile(profile.Name)
}

func updateList(doc *jsonc.Document, path, add, remove []string) (*jsonc.Document, error) {
	var edit jsonc.ArrayEdit
	unwanted, present := map[string]bool{}, map[string]bool{}
	for _, name := range remove {
		unwanted[model.Key(name)] = true
	}
	for index, node := range doc.Root().Get(path...).Strings() {
		if present[model.Key(node.Text())] = true; unwanted[model.Key(node.Text())] {
			edit.Remove = append(edit.Remove, index)
		}
	}
	for _, name := range add {
		if !present[model.Key(name)] {
			edit.Insert = append(edit.Insert, jsonc.Element{Index: math.MaxInt32, JSON: jsonc.Quote(name)})
		}
	}
	return doc.EditArray(path, edit)
}

// DeleteProfile removes a profile and returns it.
func (s *Store) DeleteProfile(ctx context.Context, name string) (deleted model.Profile, err error) {
	err = s.editProfiles(ctx, func(doc *jsonc.Document, profiles map[string]model.Profile) (_ *jsonc.Document, err error) {
		if deleted, err = pickProfile(profiles, name); err != nil {
			return nil, err
		}
		return doc.Delete([]string{"profiles", name})
	})
	return deleted, err
}

func (s *Store) editProfiles(ctx context.Context, edit func(*jsonc.Document, map[string]model.Profile) (*jsonc.Document, error)) error {
	ctx, cancel := s.LimitWait(ctx)
	defer cancel()
	return s.locked(ctx, s.profilesPath(), func(guard *safefile.Guard) error {
		file, profiles, problem := s.readProfiles()
		if problem != nil {
			return unreadable(*problem)
		}
		doc, err := edit(file.doc, profiles)
		if err == nil {
			_, err = file.replace(guard, doc)
		}
		return err
	})
}
