package ui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/skillpanel/skillpanel/model"
)

// View implements tea.Model.
func (p *panel) View() string {
	if p.width == 0 {
		return "" // the size is on its way
	}
	if p.width < smallestWidth || p.height < smallestHeight {
		return fit("Too small", p.width)
	}
	l := p.layout()
	title, position := p.titles()
	lines := slices.Concat([]string{p.header()}, l.banner, []string{p.rule(l, title, position, "┬", p.sideTitle())}, p.body(l))
	if l.briefHeight > 0 {
		lines = slices.Concat(lines, []string{p.rule(l, p.rowTitle(), "", "", "")}, p.briefLines(l.briefHeight))
	} else {
		lines = append(lines, p.rule(l, "", "", "┴", ""))
	}
	lines = slices.Concat(lines, l.sessions, l.notice)
	if l.showsStatus {
		lines = append(lines, p.selectionLine())
	}
	lines = append(lines[:min(len(lines), p.height-1)], p.footer())
	return strings.Join(lines, "\n")
}

func (p *panel) header() string {
	link := dim.Render("○ connecting")
	switch {
	case p.feed.offline != nil:
		link = bad.Render("○ offline")
	case !p.table.list.Trusted:
		link = bad.Render("○ untrusted")
	case p.feed.live:
		link = good.Render("● live")
	}
	right := " " + p.table.summary + dim.Render(" · ") + link + " "
	room := p.width - ansi.StringWidth(right) - len(" skillpanel  ")
	if room < 0 {
		return spread(" "+p.table.summary, " "+link+" ", p.width)
	}
	folder := p.table.list.WorkspaceCwd
	if rest, inHome := strings.CutPrefix(folder, p.options.Home); inHome && len(p.options.Home) > 1 && (rest == "" || os.IsPathSeparator(rest[0])) {
		folder = "~" + rest
	}
	folder = model.Printable(folder)
	if excess := ansi.StringWidth(folder) - room; excess > 0 {
		folder = ansi.TruncateLeft(folder, excess+1, "…")
	}
	return spread(" "+heading.Render("skillpanel")+"  "+folder, right, p.width)
}

func (p *panel) bannerLines() []string {
	var lines []string
	add := func(style lipgloss.Style, text string) {
		for _, line := range wrap(style, "! "+clip(p.shorten(text), p.width), p.width-2) {
			lines = append(lines, " "+line)
		}
	}
	if p.feed.offline != nil {
		add(bad, "Offline, so this list may be out of date. Reconnecting: "+p.feed.offline.Error())
	}
	for _, problem := range p.table.banners {
		if problem.Severity == model.Broken || !p.table.list.Trusted {
			add(bad, problem.String())
		} else {
			add(special, problem.String())
		}
	}
	return lines
}

// titles names what the body shows, and the place in it.
func (p *panel) titles() (title, position string) {
	t := &p.table
	switch {
	case p.mode == modePage:
		return heading.Render(p.page.title), p.page.position()
	case p.mode == modeDetail:
		return p.rowTitle(), p.detail.position()
	case p.showsProfiles():
		return heading.Render("Profiles"), ""
	case p.mode == modeFilter:
		title = strings.TrimRight(p.filter.View(), " ")
	case p.filter.Value() != "":
		title = accent.Render("/ ") + model.Printable(p.filter.Value())
	default:
		title = heading.Render("Skills")
	}
	position = fmt.Sprintf("%d/%d", min(t.cursor+1, len(t.shown)), len(t.shown))
	if t.order != byLevel {
		position = "by " + orderNames[t.order] + " · " + position
	}
	if t.broken > 0 && p.filter.Value() == "" && p.mode != modeFilter && p.width >= 60 {
		title += dim.Render(" · ") + bad.Render(fmt.Sprintf("%d will not load (D)", t.broken))
	}
	return title, position
}

func (p *panel) rowTitle() string {
	r := p.table.current()
	if r == nil {
		return ""
	}
	return heading.Render(clip(r.name, p.width)) + dim.Render(strings.TrimSuffix(" · "+r.level(), " · "))
}

func (p *panel) sideTitle() string {
	if p.showsProfiles() {
		return heading.Render("Preview")
	}
	return p.rowTitle()
}

// rule draws a line across the screen, with labels set into it.
func (p *panel) rule(l layout, title, position, joint, sideTitle string) string {
	segment := func(left, right string, width int) string {
		if right != "" {
			right = dim.Render(" " + right + " ─")
		}
		if left != "" {
			left = dim.Render("─ ") + ansi.Truncate(left, max(width-3-ansi.StringWidth(right), 0), "…") + " "
		}
		return fit(left+dim.Render(strings.Repeat("─", max(width-ansi.StringWidth(left+right), 0)))+right, width)
	}
	line := segment(title, position, l.listWidth)
	if l.sideWidth > 0 {
		line += dim.Render(joint) + segment(sideTitle, "", l.sideWidth)
	}
	return line
}

func (p *panel) body(l layout) []string {
	var left, right []string
	switch {
	case p.mode == modePage:
		left = indent(p.page.lines())
	case p.mode == modeDetail:
		left = indent(p.detail.lines())
	case p.showsProfiles():
		left, right = p.profileLines(l.listWidth, l.bodyHeight), p.picker.preview.lines()
	default:
		if left = p.rowLines(l.listWidth, l.bodyHeight); l.sideWidth > 0 {
			right = p.detail.lines()
		}
	}
	lines, divider := make([]string, l.bodyHeight), dim.Render("│")+" "
	copy(lines, left)
	for i := 0; i < len(lines) && l.sideWidth > 0; i++ {
		if lines[i] = fit(lines[i], l.listWidth) + divider; i < len(right) {
			lines[i] += right[i]
		}
	}
	return lines
}

func indent(lines []string) []string {
	for i := range lines {
		lines[i] = " " + lines[i]
	}
	return lines
}

func (p *panel) briefLines(height int) []string {
	var lines []string
	for i, paragraph := range p.detail.brief {
		wrapped := wrap(paragraph.style, clip(paragraph.text, p.width), p.width-2)
		if i == 0 {
			wrapped = []string{paragraph.style.Render(fit(clip(paragraph.text, p.width), p.width-2))}
		}
		lines = append(lines, wrapped...)
	}
	return indent(append(lines, make([]string, height)...)[:height])
}

func sessionLook(state model.SessionState) (symbol string, style lipgloss.Style) {
	switch state {
	case model.SessionConfirmed:
		return "✓", good
	case model.SessionRefreshing:
		return "↻", accent
	case model.SessionNotified, model.SessionUnreported:
		return "·", plain
	default:
		return "✗", bad
	}
}

func needsRetry(s model.LiveSession) bool {
	return s.State == model.SessionFailed || s.State == model.SessionOutOfDate
}

// sessionLines shows as many sessions as there is room for, those in trouble first.
func (p *panel) sessionLines(room int) []string {
	const label = " Sessions  "
	if len(p.sessions.Sessions) == 0 {
		return []string{dim.Render(label + "none running")}
	}
	sessions := slices.Clone(p.sessions.Sessions)
	if len(sessions) > room {
		fine := func(s model.LiveSession) bool { return !needsRetry(s) && s.State != model.SessionNeedsRestart }
		sessions = slices.Concat(slices.DeleteFunc(slices.Clone(sessions), fine), slices.DeleteFunc(sessions, func(s model.LiveSession) bool { return !fine(s) }))
	}
	lines := make([]string, min(len(sessions), room))
	for i := range lines {
		s, start, end := sessions[i], strings.Repeat(" ", len(label)), ""
		if i == 0 {
			start = dim.Render(label)
		}
		if needsRetry(s) {
			end = " r retries "
		}
		if more := len(sessions) - len(lines); more > 0 && i == len(lines)-1 {
			end += fmt.Sprintf(" +%d more (S) ", more)
		}
		symbol, style := sessionLook(s.State)
		text := clip(fmt.Sprintf("%s %.4s", s.Where, s.ID), p.width) + "  " + style.Render(symbol+" "+clip(s.Describe(), p.width))
		lines[i] = spread(start+text, accent.Render(end), p.width)
	}
	return lines
}

func (p *panel) noticeLines() []string {
	n := p.notice
	switch {
	case p.mode == modeNaming:
		return []string{" " + p.picker.name.View()}
	case p.mode == modeConfirm:
		return []string{" " + bold.Render(fit(model.Printable(p.picker.question), p.width-2))}
	case p.quitting:
		return []string{" saving, then quitting…"}
	case n.text == "":
		return []string{""}
	}
	stamp, text := " "+dim.Render(n.at.Format(time.TimeOnly))+"  ", clip(p.shorten(n.text), p.width)
	room := p.width - ansi.StringWidth(stamp) - 1
	if !n.failed {
		return []string{stamp + fit(text, room)}
	}
	if refused := p.changes.refused; len(refused.Enable)+len(refused.Disable) > 0 {
		text += " · ! declares it anyway"
	}
	if len(n.report) > 2 {
		text += " · R tells more"
	}
	lines := wrap(bad, "✗ "+text, room)
	for i := range lines {
		lines[i], stamp = stamp+lines[i], strings.Repeat(" ", ansi.StringWidth(stamp))
	}
	return lines
}

func (p *panel) hasSelection() bool { return len(p.table.marks) > 0 || p.table.anchor != "" }

// selectionLine says beforehand what each batch key would change.
func (p *panel) selectionLine() string {
	t := &p.table
	if from, to := t.span(); t.anchor != "" {
		return special.Render(fit(fmt.Sprintf(" ◆ range of %d · move to extend, v ends it", to-from), p.width))
	}
	parts := []string{fmt.Sprintf(" ◆ %d marked", len(t.marks))}
	if t.tally.hidden > 0 {
		parts[0] += fmt.Sprintf(" (%d hidden)", t.tally.hidden)
	}
	if t.tally.toDisable > 0 {
		parts = append(parts, fmt.Sprintf("d disables %d, saves %s", t.tally.toDisable, model.Approx(t.tally.saves)))
	}
	if t.tally.toEnable > 0 {
		parts = append(parts, fmt.Sprintf("e enables %d, costs %s", t.tally.toEnable, model.Approx(t.tally.costs)))
	}
	parts = append(parts, fmt.Sprintf("E disables the other %d", t.toggleableOn-t.tally.toDisable))
	return special.Render(fit(strings.Join(parts, " · "), p.width))
}

// footer shows as many of the mode's keys as fit, and always the last two.
func (p *panel) footer() string {
	var hints []string
	for _, s := range sections {
		for _, b := range s.bindings {
			atTop := p.mode == modeList && !p.hasSelection() && p.filter.Value() == ""
			if b.hint != "" && slices.Contains(b.modes, p.mode) && (b.hint != "back" || !atTop) {
				hints = append(hints, accent.Render(b.Help().Key)+" "+dim.Render(b.hint))
			}
		}
	}
	for len(hints) > 2 && ansi.StringWidth(strings.Join(hints, "  "))+2 > p.width {
		hints = slices.Delete(hints, len(hints)-3, len(hints)-2)
	}
	return fit(" "+strings.Join(hints, "  "), p.width)
}
