//go:build unix

package ui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// screen draws a frame when the panel changes, and at no other time. Bubble Tea's
// renderer draws on a timer that never stops, which delays every key by up to a
// tick and, at a tick short enough not to feel, costs an idle panel over 1% of a core.
type screen struct {
	*panel
	cooked *term.State // nil while the terminal is not ours
	drawn  []string
	mouse  bool
	lent   atomic.Bool // a ctrl+c is meant for the guest
}

const (
	takeOver = ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.ResetModeAutoWrap + ansi.SetModeBracketedPaste
	// The screen is erased first, or tmux spills it into the shell's after a resize.
	handBack = ansi.EraseEntireScreen + mouseOff + ansi.ResetModeBracketedPaste + ansi.SetModeAutoWrap + ansi.ShowCursor + ansi.ResetModeAltScreenSaveCursor
	mouseOn  = ansi.SetModeMouseNormal + ansi.SetModeMouseExtSgr
	mouseOff = ansi.ResetModeMouseNormal + ansi.ResetModeMouseExtSgr
)

// runProgram shows the panel, and tells started of the program before it runs.
func runProgram(ctx context.Context, p *panel, started func(*tea.Program)) error {
	s := &screen{panel: p}
	p.away = s.away
	program := tea.NewProgram(s, tea.WithoutRenderer(), tea.WithoutSignalHandler())
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGINT)
	defer signal.Stop(signals)
	if err := s.enter(); err != nil {
		return err
	}
	defer s.leave()
	s.resize()
	go func() {
		for {
			select {
			case received := <-signals:
				// Not in line, since the program takes no message while a guest runs.
				if received == syscall.SIGWINCH {
					go program.Send(resizedMsg{})
				} else if !s.lent.Load() {
					go program.Quit()
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	started(program)
	_, err := program.Run()
	return err
}

type resizedMsg struct{}

func size() tea.WindowSizeMsg {
	width, height, _ := term.GetSize(os.Stdout.Fd())
	return tea.WindowSizeMsg{Width: cmp.Or(width, 80), Height: cmp.Or(height, 24)} // a serial line has no size
}

func (s *screen) resize() {
	s.handle(size())
	s.arrange()
}

func (s *screen) enter() (err error) {
	if s.cooked, err = term.MakeRaw(os.Stdin.Fd()); err == nil {
		s.drawn, s.mouse = nil, false
		_, err = os.Stdout.WriteString(takeOver)
	}
	return err
}

func (s *screen) leave() {
	if s.cooked != nil {
		// These fail only on a terminal that has gone.
		_, _ = os.Stdout.WriteString(handBack)
		_ = term.Restore(os.Stdin.Fd(), s.cooked)
		s.cooked = nil
	}
}

// leaveOnPanic keeps Bubble Tea's report of a panic off the screen that is about to vanish.
func (s *screen) leaveOnPanic() {
	if cause := recover(); cause != nil {
		s.leave()
		panic(cause)
	}
}

// Update implements tea.Model.
func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	defer s.leaveOnPanic()
	if _, resized := msg.(resizedMsg); resized {
		s.drawn, msg = nil, size()
	}
	_, cmd := s.panel.Update(msg)
	return s, cmd
}

// View writes the lines that differ from the last frame.
func (s *screen) View() string {
	defer s.leaveOnPanic()
	var out strings.Builder
	if s.mouse != s.options.Mouse {
		if s.mouse = s.options.Mouse; s.mouse {
			out.WriteString(mouseOn)
		} else {
			out.WriteString(mouseOff)
		}
	}
	lines := strings.Split(s.panel.View(), "\n")
	if len(lines) != len(s.drawn) {
		s.drawn = make([]string, len(lines))
		out.WriteString(ansi.EraseEntireScreen)
	}
	for i, line := range lines {
		if line != s.drawn[i] {
			out.WriteString(ansi.CursorPosition(1, i+1) + ansi.EraseEntireLine + line)
		}
	}
	if s.drawn = lines; out.Len() > 0 && s.cooked != nil {
		_, _ = os.Stdout.WriteString(ansi.SetModeSynchronizedOutput + out.String() + ansi.ResetModeSynchronizedOutput)
	}
	return ""
}

func (s *screen) away(run func() error) error {
	s.lent.Store(true)
	s.leave()
	err := errors.Join(run(), s.enter())
	s.resize()
	// A ctrl+c that ended the guest may reach us after its exit does.
	time.AfterFunc(signalDelay, func() { s.lent.Store(false) })
	return err
}

// signalDelay is ample for a signal to be delivered.
const signalDelay = 100 * time.Millisecond

// suspend waits for nothing but the stop itself, which a terminal with no shell behind it ignores.
func (p *panel) suspend() tea.Cmd {
	if p.changes.busy() {
		return nil // stopped in mid-write, we would hold the settings lock
	}
	return p.lend(func() error {
		defer time.Sleep(signalDelay)
		return syscall.Kill(0, syscall.SIGTSTP)
	})
}
