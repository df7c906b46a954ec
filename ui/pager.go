package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"
	"github.com/charmbracelet/lipgloss"
)

// paragraph is outside text, not yet made printable or wrapped.
type paragraph struct {
	style lipgloss.Style
	text  string
}

// pager scrolls paragraphs, and wraps them again only when they or the width change.
type pager struct {
	view       viewport.Model
	paragraphs []paragraph
	wrappedAt  int
}

func (g *pager) set(paragraphs []paragraph) { g.paragraphs, g.wrappedAt = paragraphs, 0 }

func (g *pager) resize(width, height int) {
	g.view.Width, g.view.Height = width, height
	if g.wrappedAt == width {
		return
	}
	var lines []string
	for _, p := range g.paragraphs {
		lines = append(lines, wrap(p.style, p.text, width)...)
	}
	g.view.SetContent(strings.Join(lines, "\n"))
	g.wrappedAt = width
}

func (g *pager) scroll(by int) { g.view.SetYOffset(g.view.YOffset + by) }

func (g *pager) lines() []string { return strings.Split(g.view.View(), "\n") }

// position says how far down the pager is, or "" if everything shows.
func (g *pager) position() string {
	if g.view.TotalLineCount() <= g.view.Height {
		return ""
	}
	return fmt.Sprintf("↓↑ %.0f%%", 100*g.view.ScrollPercent())
}
