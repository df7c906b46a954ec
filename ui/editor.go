package ui

import (
	"io"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/skillpanel/skillpanel/model"
)

func (p *panel) editSkill() tea.Cmd {
	switch r := p.table.current(); {
	case r == nil:
		return nil
	case r.skill != nil:
		return p.edit(r.skill.InstalledPath, 1)
	case r.problem != nil:
		return p.edit(r.problem.Path, max(r.problem.Line, 1))
	}
	return p.editEntry()
}

func (p *panel) editEntry() tea.Cmd {
	var entry *model.Entry
	if r := p.table.current(); r != nil && r.skill != nil {
		entry = r.skill.DecidedBy
	} else if r != nil {
		entry = r.entry
	}
	if entry == nil {
		p.fail("no settings entry decides this row")
		return nil
	}
	return p.edit(entry.Path, entry.Line)
}

type editedMsg struct{ err error }

func (m editedMsg) apply(p *panel) tea.Cmd {
	if m.err != nil {
		p.fail("the editor failed: " + m.err.Error())
	}
	if p.options.Mouse {
		return tea.EnableMouseCellMotion // Bubble Tea does not restore it
	}
	return nil
}

func (p *panel) edit(path string, line int) tea.Cmd {
	editor, err := p.options.Editor(path, line)
	if err != nil {
		return editedMsg{err}.apply(p)
	}
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	return p.lend(editor.Run)
}

// lend gives the terminal up while run runs.
func (p *panel) lend(run func() error) tea.Cmd {
	return tea.Exec(guest(func() error { return p.away(run) }), func(err error) tea.Msg { return editedMsg{err} })
}

// guest has the terminal for a while.
type guest func() error

func (g guest) Run() error        { return g() }
func (guest) SetStdin(io.Reader)  {}
func (guest) SetStdout(io.Writer) {}
func (guest) SetStderr(io.Writer) {}
