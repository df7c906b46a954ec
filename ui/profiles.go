package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/skillpanel/skillpanel/model"
)

// picker is the list of profiles, with a preview of the one under its cursor.
type picker struct {
	profiles []model.Profile
	cursor   int
	preview  pager
	asked    int // numbers the previews, so that a late one is ignored
	name     textinput.Model

	question  string
	confirmed func() tea.Cmd
}

func (p *panel) openProfiles() tea.Cmd {
	p.mode = modeProfiles // at once, so that keys typed ahead do not reach the list
	return p.loadProfiles("")
}

func (p *panel) loadProfiles(selected string) tea.Cmd {
	return ask(p, p.client.Profiles, orFail(p, func(list model.ProfileList) tea.Cmd {
		p.picker.profiles = list.Profiles
		if i := slices.IndexFunc(list.Profiles, func(profile model.Profile) bool { return profile.Name == selected }); i >= 0 {
			p.picker.cursor = i
		}
		return p.pickProfile(p.picker.cursor)
	}))
}

func (p *panel) pickProfile(index int) tea.Cmd {
	k := &p.picker
	k.cursor, k.asked = max(min(index, len(k.profiles)-1), 0), k.asked+1
	if len(k.profiles) == 0 {
		k.preview.set([]paragraph{{plain, "There are no profiles yet. Press n to save what is on and off now under a name."}})
		return nil
	}
	name, asked := k.profiles[k.cursor].Name, k.asked
	k.preview.set(nil)
	return ask(p, func(ctx context.Context) (model.ApplyReply, error) { return p.client.UseProfile(ctx, name, true) },
		func(reply model.ApplyReply, err error) tea.Cmd {
			if asked == k.asked && err != nil {
				k.preview.set([]paragraph{{bad, p.shorten(err.Error())}})
			} else if asked == k.asked {
				k.preview.set(p.previewOf(reply))
			}
			return nil
		})
}

func (p *panel) previewOf(reply model.ApplyReply) []paragraph {
	const named = 200
	wanted, names := map[string]bool{}, map[bool][]string{}
	for _, change := range reply.Changed() {
		wanted[change.Name], names[change.Enabled] = change.Enabled, append(names[change.Enabled], change.Name)
	}
	after := model.SkillList{Skills: slices.Clone(p.table.list.Skills)}
	for i, skill := range after.Skills {
		if on, changes := wanted[skill.Name]; changes && on {
			after.Skills[i].Status = model.StatusOn
		} else if changes {
			after.Skills[i].Status = model.StatusOff
		}
	}
	out := []paragraph{{bold, "In use: nothing would change"}}
	if len(wanted) > 0 {
		out = []paragraph{{bold, fmt.Sprintf("Would enable %d and disable %d", len(names[true]), len(names[false]))}, {plain, "Then " + after.Summary()}}
	}
	if len(reply.Errors) > 0 {
		out = append(out, paragraph{special, "Would be " + describeSkipped(reply.Errors)})
	}
	for _, side := range []struct {
		paragraph
		names []string
	}{{paragraph{good, "Enable: "}, names[true]}, {paragraph{special, "Disable: "}, names[false]}} {
		if len(side.names) > 0 {
			out = append(out, paragraph{}, paragraph{side.style, side.text + strings.Join(side.names[:min(len(side.names), named)], ", ")})
		}
	}
	return out
}

func (p *panel) useProfile() tea.Cmd {
	if len(p.picker.profiles) == 0 {
		return nil
	}
	name := p.picker.profiles[p.picker.cursor].Name
	p.mode = modeList
	return p.submit(&job{
		call: func(ctx context.Context) (model.ApplyReply, error) { return p.client.UseProfile(ctx, name, false) },
		describe: func(changes []model.SkillChange) string {
			return model.Change{Profile: name, Skills: changes}.Summary()
		},
	})
}

func (p *panel) startNaming() {
	p.mode = modeNaming
	p.picker.name.Reset()
	p.picker.name.Focus()
}

func (p *panel) saveProfile() tea.Cmd {
	name := strings.TrimSpace(p.picker.name.Value())
	if name == "" {
		return nil
	}
	save := func() tea.Cmd {
		p.mode = modeProfiles
		return ask(p, func(ctx context.Context) (model.Profile, error) { return p.client.SaveProfile(ctx, name) },
			orFail(p, func(saved model.Profile) tea.Cmd {
				p.say("saved profile " + saved.Summary())
				return p.loadProfiles(name)
			}))
	}
	if slices.ContainsFunc(p.picker.profiles, func(profile model.Profile) bool { return profile.Name == name }) {
		p.mode, p.picker.question, p.picker.confirmed = modeConfirm, "Replace the profile "+name+"?", save
		return nil
	}
	return save()
}

func (p *panel) confirmDelete() {
	if len(p.picker.profiles) == 0 {
		return
	}
	name := p.picker.profiles[p.picker.cursor].Name
	p.mode, p.picker.question = modeConfirm, "Delete the profile "+name+"?"
	p.picker.confirmed = func() tea.Cmd {
		p.mode = modeProfiles
		return ask(p, func(ctx context.Context) (model.Profile, error) { return p.client.DeleteProfile(ctx, name) },
			orFail(p, func(model.Profile) tea.Cmd {
				p.say("deleted profile " + name)
				return p.loadProfiles("")
			}))
	}
}

func (p *panel) profileLines(width, height int) []string {
	k := &p.picker
	top := max(k.cursor-height+1, 0)
	var lines []string
	for i, profile := range k.profiles[top:min(top+height, len(k.profiles))] {
		line := spread(clip(profile.Name, width), fmt.Sprintf(" %d on ", len(profile.On)), width-3)
		if top+i == k.cursor {
			lines = append(lines, inverse.Render(" › "+line))
		} else {
			lines = append(lines, "   "+line)
		}
	}
	return lines
}
