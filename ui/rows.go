package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/skillpanel/skillpanel/model"
)

// Columns.
const (
	checkboxStart = 4
	nameStart     = checkboxStart + len("[x] ")
	levelWidth    = len(" extension")
	costWidth     = len(" =99.9k ")
	// badgeRoom is what the longest badge needs.
	badgeRoom = len(" locked: systemDefaults")
)

const emptyState = `No skills yet.

A skill is a folder that holds a SKILL.md. Put one in .qwen/skills for this project, or in ~/.qwen/skills for all of yours. It will show up here by itself.

To try the panel on sample skills, quit and run: skillpanel demo`

func (p *panel) rowLines(width, height int) []string {
	t := &p.table
	switch {
	case len(t.rows) == 0:
		return indent(wrap(plain, emptyState, width-2))
	case len(t.shown) == 0:
		return indent(wrap(dim, "Nothing matches. esc clears the filter.", width-2))
	}
	from, to := t.span()
	var lines []string
	for i := t.top; i < min(t.top+height, len(t.shown)); i++ {
		lines = append(lines, p.rowLine(t.shown[i], width, i == t.cursor, t.marks[t.shown[i].id] || i >= from && i < to))
	}
	return lines
}

func (p *panel) checkbox(r *row) (string, lipgloss.Style) {
	switch _, pending := p.changes.pending[r.id]; {
	case pending:
		return "[~]", accent
	case r.problem != nil:
		return "[!]", bad
	case r.entry != nil:
		return "[?]", dim
	case r.on():
		return "[x]", good
	}
	return "[ ]", dim
}

func (p *panel) rowLine(r *row, width int, current, marked bool) string {
	var line strings.Builder
	draw := func(style lipgloss.Style, text string, matches ...int) {
		if current {
			style = inverse
		}
		line.WriteString(highlight(style, text, matches))
	}
	pointer, mark := "  ", "  "
	if current {
		pointer = "› "
	}
	if marked {
		mark = "◆ "
	}
	draw(special, pointer+mark)
	box, boxStyle := p.checkbox(r)
	draw(boxStyle, box+" ")

	// Columns give way from the least useful: level, then cost. A badge never does.
	room, badges := width-nameStart, r.badges()
	nameWidth := min(p.table.nameWidth, max(room*9/20, room-badgeRoom-levelWidth-costWidth-40))
	showsLevel := room-nameWidth >= levelWidth+costWidth+len(" extension off")
	if showsLevel && nameWidth < p.table.nameWidth {
		nameWidth, showsLevel = min(nameWidth+levelWidth, p.table.nameWidth), false
	}
	name, nameStyle := fit(clip(r.name, nameWidth), nameWidth), plain
	if !r.on() {
		nameStyle = dim
	}
	draw(nameStyle, name, p.table.query.highlights(name, true)...)
	if room -= nameWidth; showsLevel {
		draw(dim, fit(" "+r.level(), levelWidth))
		room -= levelWidth
	}
	if room >= costWidth+len(" extension off") {
		cost := ""
		if r.skill != nil {
			cost = model.Approx(r.skill.Tokens)
		}
		draw(dim, fmt.Sprintf("%*s ", costWidth-1, cost))
		room -= costWidth
	}
	if badges != "" {
		badges = ansi.Truncate(" "+badges+" ", room, "…")
		if r.skill != nil && r.skill.LockedScope == "" {
			draw(special, badges)
		} else {
			draw(bad, badges)
		}
		room -= ansi.StringWidth(badges)
	}
	words := fit(fit(" "+clip(p.table.query.excerpt(r, room), room), room-1), room)
	draw(dim, words, p.table.query.highlights(words, false)...)
	return line.String()
}
