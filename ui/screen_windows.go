package ui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"
)

// runProgram shows the panel, and tells started of the program before it runs.
// On Windows, Bubble Tea's renderer also sets the console up, so it stays in charge.
func runProgram(_ context.Context, p *Panel, started func(*tea.Program)) error {
	options := []tea.ProgramOption{tea.WithAltScreen(), tea.WithFPS(120), tea.WithoutSignalHandler()}
	if p.options.Mouse {
		options = append(options, tea.WithMouseCellMotion())
	}
	program := tea.NewProgram(p, options...)
	started(program)
	_, err := program.Run()
	return err
}
