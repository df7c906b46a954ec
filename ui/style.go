package ui

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/skillpanel/skillpanel/model"
)

// Only the terminal's own colours are used, which suit light and dark themes alike.
var (
	plain   = lipgloss.NewStyle()
	bold    = plain.Bold(true)
	dim     = plain.Faint(true)
	bad     = plain.Foreground(lipgloss.Color("1"))
	good    = plain.Foreground(lipgloss.Color("2"))
	accent  = plain.Foreground(lipgloss.Color("4"))
	special = plain.Foreground(lipgloss.Color("5"))
	heading = accent.Bold(true)
	inverse = plain.Reverse(true)
)

// fit cuts or pads a line, which may be styled, to a width.
func fit(text string, width int) string {
	if width <= 0 {
		return ""
	}
	used := ansi.StringWidth(text)
	if used > width {
		text = ansi.Truncate(text, width, "…")
		used = ansi.StringWidth(text)
	}
	return text + strings.Repeat(" ", max(width-used, 0))
}

// clip makes outside text printable, spending no time on what cannot fit.
func clip(text string, width int) string {
	if limit := 8*max(width, 0) + 8; len(text) > limit {
		for limit > 0 && !utf8.RuneStart(text[limit]) {
			limit--
		}
		text = text[:limit] + "…"
	}
	return model.Printable(text)
}

// spread puts one text at each end of a line. The left one gives way.
func spread(left, right string, width int) string {
	return fit(fit(left, width-ansi.StringWidth(right))+right, width)
}

// wrap makes outside text printable and breaks it into styled lines.
func wrap(style lipgloss.Style, text string, width int) []string {
	var lines []string
	for _, line := range model.PrintableLines(text) {
		if len(line) > width {
			line = ansi.Wrap(line, max(width, 1), "/")
		}
		for part := range strings.SplitSeq(line, "\n") {
			lines = append(lines, style.Render(part))
		}
	}
	return lines
}

// highlight draws text with the given runes picked out.
func highlight(style lipgloss.Style, text string, runes []int) string {
	if len(runes) == 0 {
		return style.Render(text)
	}
	slices.Sort(runes)
	return lipgloss.StyleRunes(text, runes, style.Faint(false).Bold(true).Underline(true), style)
}

// shorten writes the paths in a text as a person in the workspace would.
func (p *panel) shorten(text string) string {
	const sep = string(filepath.Separator)
	for _, prefix := range [][2]string{{p.table.list.WorkspaceCwd, ""}, {p.options.Home, "~" + sep}} {
		if len(prefix[0]) > 1 {
			text = strings.ReplaceAll(" "+text, " "+prefix[0]+sep, " "+prefix[1])[1:]
		}
	}
	return text
}
