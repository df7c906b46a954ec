package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/skillpanel/skillpanel/model"
)

// maxShownText keeps one huge skill from slowing the cursor as it passes.
const maxShownText = 64 << 10

// detail is the pane about the row under the cursor.
type detail struct {
	pager
	id    string
	stale bool
	busy  bool
	// brief is the few lines shown where there is no room for the pane.
	brief []paragraph
}

type skillDetail struct {
	why  model.Explanation
	text model.SkillText
}

// followCursor loads the current row's detail, one request at a time.
func (p *panel) followCursor() tea.Cmd {
	d, r := &p.detail, p.table.current()
	if p.mode == modeDetail && (r == nil || r.id != d.id) {
		p.mode = modeList // its skill has gone
	}
	if r == nil {
		d.id, d.brief = "", nil
		d.set(nil)
		return nil
	}
	if r.id != d.id || d.stale && r.skill == nil {
		if r.id != d.id {
			d.view.GotoTop()
		}
		d.id, d.stale = r.id, r.skill != nil
		p.describe(r, nil, nil)
	}
	if !d.stale || d.busy {
		return nil
	}
	d.stale, d.busy = false, true
	name := r.name
	return ask(p, func(ctx context.Context) (loaded skillDetail, err error) {
		if loaded.why, err = p.client.Why(ctx, name); err == nil {
			loaded.text, err = p.client.Text(ctx, name)
		}
		return loaded, err
	}, func(loaded skillDetail, err error) tea.Cmd {
		if d.busy = false; d.id == name && p.table.current() != nil {
			p.describe(p.table.current(), &loaded, err)
		}
		return nil
	})
}

// describe fills the pane from the row, and from the daemon's answer if there is one.
func (p *panel) describe(r *row, loaded *skillDetail, err error) {
	var out []paragraph
	add := func(style lipgloss.Style, text string) { out = append(out, paragraph{style, p.shorten(text)}) }
	switch {
	case r.problem != nil:
		add(bad, "Will not load: "+r.problem.Cause)
		add(plain, r.problem.Remedy)
		add(dim, r.problem.Place())
	case r.entry != nil:
		add(plain, "No installed skill has this name. x removes its entry")
		add(dim, r.entry.String())
	case err != nil:
		add(bad, err.Error())
	case loaded != nil:
		out = p.explain(loaded.why)
	default:
		add(plain, "")
	}
	p.detail.brief = slices.Clone(out[:min(len(out), 2)])
	if r.skill != nil {
		p.detail.brief = []paragraph{out[0], {dim, r.skill.Description}}
		out = append(out, paragraph{}, paragraph{plain, r.skill.Description})
	}
	if loaded != nil && err == nil {
		out = append(out, textParagraphs(loaded.text)...)
	}
	p.detail.set(out)
}

func (p *panel) explain(why model.Explanation) []paragraph {
	skill, style := why.Skill, good
	if !skill.On() {
		style = special
	}
	summary := why.Summary
	if entry := skill.DecidedBy; entry != nil {
		summary += " (" + p.shorten(entry.Place()) + ")"
	}
	out := []paragraph{{style, summary}}
	if !skill.Toggleable {
		out = append(out, paragraph{plain, p.shorten(why.Advice)})
	}
	for _, line := range why.Facts() {
		out = append(out, paragraph{dim, p.shorten(line)})
	}
	return out
}

func textParagraphs(text model.SkillText) []paragraph {
	out := []paragraph{{}, {dim, "---\n" + text.Frontmatter[:min(len(text.Frontmatter), maxShownText)] + "\n---"}}
	for line := range strings.Lines(text.Body[:min(len(text.Body), maxShownText)]) {
		if strings.HasPrefix(line, "#") {
			out = append(out, paragraph{bold, line})
		} else {
			out = append(out, paragraph{plain, line})
		}
	}
	if text.Truncated || len(text.Body) > maxShownText {
		out = append(out, paragraph{accent, fmt.Sprintf("The first %d KiB are shown; o opens the whole file", maxShownText>>10)})
	}
	return out
}
