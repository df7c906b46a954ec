// Package ui is the terminal panel. It reaches the daemon only through the client
// and its websocket, and never touches a file.
//
// A row shows what the daemon last confirmed, or that a change is pending, never
// what we hope. A frame costs as much as the rows on screen. Text from skills and
// settings is made printable before it is drawn.
package ui

import (
	"context"
	"os/exec"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/model"
)

// Options configures the panel.
type Options struct {
	// Home is shown as ~.
	Home  string
	Mouse bool
	// Editor returns the command that opens a file at a line.
	Editor func(path string, line int) (*exec.Cmd, error)
}

// mode decides where keys go.
type mode int

const (
	modeList mode = iota
	modeFilter
	modeDetail
	modePage
	modeProfiles
	modeNaming
	modeConfirm
)

// panel is the Bubble Tea model.
type panel struct {
	ctx     context.Context // commands outlive the Update that starts them
	client  *client.Client
	options Options
	// away runs a guest with the terminal as we found it.
	away func(run func() error) error

	width, height int
	mode          mode
	quitting      bool

	table    table
	filter   textinput.Model
	changes  changeQueue
	detail   detail
	page     page
	picker   picker
	feed     feed
	sessions model.SessionReport
	notice   notice
}

// Run shows the panel until the user quits or the context ends. It handles SIGINT
// itself, so the context should not end with that.
func Run(ctx context.Context, c *client.Client, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	list, err := c.Skills(ctx)
	if err != nil {
		return err
	}
	return runProgram(ctx, newPanel(ctx, c, list, options), func(program *tea.Program) {
		go func() {
			defer program.Quit()
			for event, err := range c.Events(ctx) {
				program.Send(eventMsg{event, err})
			}
		}()
	})
}

// newPanel makes a panel that starts with the given list.
func newPanel(ctx context.Context, c *client.Client, list *model.SkillList, options Options) *panel {
	p := &panel{ctx: ctx, client: c, options: options, filter: newInput("/ ", "name, words, is:on, is:off, is:locked, level:user")}
	p.table.marks = map[string]bool{}
	p.table.setFilter("")
	p.picker.name = newInput("Save as: ", "")
	p.table.setList(list)
	return p
}

func newInput(prompt, placeholder string) textinput.Model {
	input := textinput.New()
	input.Prompt, input.Placeholder, input.CharLimit = prompt, placeholder, model.MaxNameLength
	input.PromptStyle, input.PlaceholderStyle = accent, dim
	input.Cursor.SetMode(cursor.CursorStatic)
	input.KeyMap.Paste.SetEnabled(false) // the terminal pastes by itself
	return input
}

// Init implements tea.Model.
func (p *panel) Init() tea.Cmd { return tea.Batch(p.followCursor(), p.loadSessions()) }

// Update implements tea.Model.
func (p *panel) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := p.handle(msg)
	if p.quitting && !p.changes.busy() {
		return p, tea.Quit
	}
	follow := p.followCursor()
	p.arrange()
	return p, tea.Batch(cmd, follow)
}

func (p *panel) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = msg.Width, msg.Height
	case tea.KeyMsg:
		return p.keys(msg)
	case tea.MouseMsg:
		return p.mouse(msg)
	case answer:
		return msg.apply(p)
	}
	return nil
}

// answer is a message that knows what it changes.
type answer interface{ apply(*panel) tea.Cmd }

// reply is the answer to one call to the daemon.
type reply[T any] struct {
	value T
	err   error
	then  func(T, error) tea.Cmd
}

func (r reply[T]) apply(*panel) tea.Cmd { return r.then(r.value, r.err) }

// ask makes a call off the panel's goroutine, and runs then back on it.
func ask[T any](p *panel, call func(context.Context) (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		value, err := call(p.ctx)
		return reply[T]{value, err, then}
	}
}

// orFail makes a handler for ask that shows an error, and passes on anything else.
func orFail[T any](p *panel, then func(T) tea.Cmd) func(T, error) tea.Cmd {
	return func(value T, err error) tea.Cmd {
		if err != nil {
			p.fail(err.Error())
			return nil
		}
		return then(value)
	}
}
