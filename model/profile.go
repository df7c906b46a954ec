package model

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Profile is a named choice of skills to have on and off.
type Profile struct {
	Name string   `json:"name"`
	On   []string `json:"on"`
	Off  []string `json:"off"`
}

// Summary is the profile's name and size.
func (p Profile) Summary() string {
	return fmt.Sprintf("%s: %d on, %d off", p.Name, len(p.On), len(p.Off))
}

// ProfileList is the body of GET /workspace/profiles.
type ProfileList struct {
	Profiles []Profile `json:"profiles"`
}

// maxProfileNameLength is the longest name that a profile can be saved under.
const maxProfileNameLength = 64

// CaptureProfile records the present state of every skill that can be toggled.
func CaptureProfile(name string, settings Settings, catalog *Catalog) (Profile, error) {
	unfit := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("_-. ", r)
	}
	if strings.Trim(name, ". ") == "" || strings.TrimSpace(name) != name ||
		utf8.RuneCountInString(name) > maxProfileNameLength || strings.ContainsFunc(name, unfit) {
		return Profile{}, Errorf(ErrInvalidRequest,
			"a profile name is 1 to %d letters, digits, dots, dashes, underscores and inner spaces", maxProfileNameLength)
	}
	profile := Profile{Name: name, On: []string{}, Off: []string{}}
	for _, skill := range catalog.Skills {
		switch state := settings.StateOf(skill); {
		case state.Refusal != "":
		case state.On():
			profile.On = append(profile.On, skill.Name)
		default:
			profile.Off = append(profile.Off, skill.Name)
		}
	}
	return profile, nil
}

// Plan puts the profile in use. Skills that it does not name stay as they are.
func (p Profile) Plan(settings Settings, catalog *Catalog) (Plan, error) {
	request := ApplyRequest{Enable: p.On, Disable: p.Off, Validate: true, SkipRefused: true, leaveOptIns: true}
	if err := request.checkNames(); err != nil {
		return Plan{}, Errorf(ErrInvalidRequest, "in the profile %q: %v", p.Name, err)
	}
	return PlanApply(request, settings, catalog)
}
