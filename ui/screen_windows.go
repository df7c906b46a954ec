package ui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"
)

// runProgram shows the panel, and tells started of the program before it runs.
// On Windows, Bubble Tea's renderer also sets the console up, so it stays in charge.
func runProgram(_ context.Context, p *panel, started func(*tea.Program)) error {
	options := []tea.ProgramOption{tea.WithAltScreen(), tea.WithFPS(120), tea.WithoutSignalHandler()}
	if p.options.Mouse {
		options = append(options, tea.WithMouseCellMotion())
	}
	p.away = func(run func() error) error { return run() } // Bubble Tea has handed the console back
	program := tea.NewProgram(p, options...)
	started(program)
	_, err := program.Run()
	return err
}

func (*panel) suspend() tea.Cmd { return nil }
