//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
)

// Keys that are not text.
const (
	esc   = "\x1b"
	enter = "\r"
	tab   = "\t"
	down  = "\x1b[B"
	ctrlC = "\x03"
	ctrlU = "\x15"
)

const frameStart, frameEnd = "\x1b[?2026h", "\x1b[?2026l"

// terminal is a program on a pty, and what a person would see of it.
type terminal struct {
	t       testing.TB
	cmd     *exec.Cmd
	pty     *os.File
	began   time.Time
	changed chan struct{}
	ended   chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
	drawn    time.Time   // when the last output came
	frames   []time.Time // when each frame ended
}

// panel opens the panel on a terminal that answers no questions.
func (p project) panel(width, height int, args ...string) *terminal {
	return p.terminal(p.command(binary, args...), width, height, false)
}

func (p project) terminal(cmd *exec.Cmd, width, height int, answers bool) *terminal {
	near, far, err := pty.Open()
	require.NoError(p.T, err)
	defer far.Close()
	s := &terminal{
		t: p.T, cmd: cmd, pty: near, emulator: vt.NewEmulator(width, height), changed: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	s.resize(width, height)
	p.T.Cleanup(func() { _ = near.Close() })
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = far, far, far, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.began = time.Now()
	p.start(cmd)

	replies := io.Discard
	if answers {
		replies = near
	}
	go func() {
		_, _ = io.Copy(replies, s.emulator)
		_, _ = io.Copy(io.Discard, s.emulator) // an emulator blocks until its replies are read
	}()
	go func() {
		defer close(s.ended)
		_, _ = io.Copy(s, near) // the program's exit is an error here
		_ = s.emulator.InputPipe().(io.Closer).Close()
	}()
	return s
}

// Write takes the program's output.
func (s *terminal) Write(output []byte) (int, error) {
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	unseen := max(len(s.raw)-len(frameEnd)+1, 0)
	if s.raw, s.drawn = append(s.raw, output...), now; bytes.Contains(s.raw[unseen:], []byte(frameEnd)) {
		s.frames = append(s.frames, now)
	}
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return s.emulator.Write(output)
}

func (s *terminal) resize(width, height int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulator.Resize(width, height)
	require.NoError(s.t, pty.Setsize(s.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

func (s *terminal) press(keys ...string) *terminal {
	for _, key := range keys {
		daemontest.Must(s.pty.WriteString(key))
	}
	return s
}

func (s *terminal) screen() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emulator.String()
}

func (s *terminal) written() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.raw)
}

// until waits for a whole frame that passes a test, and returns when it came.
func (s *terminal) until(what string, passes func(screen string) bool) time.Time {
	s.t.Helper()
	timeout := time.After(daemontest.Patience)
	for {
		s.mu.Lock()
		tail := string(s.raw[max(len(s.raw)-64<<10, 0):])
		midFrame := strings.LastIndex(tail, frameStart) > strings.LastIndex(tail, frameEnd)
		screen, drawn := s.emulator.String(), s.drawn
		s.mu.Unlock()
		if !midFrame && passes(screen) {
			return drawn
		}
		select {
		case <-s.changed:
		case <-timeout:
			require.FailNow(s.t, "the screen never showed "+what, "\n"+screen)
		}
	}
}

// shows matches texts, taking any run of spaces for one. A leading "!" means absent.
func shows(texts ...string) func(string) bool {
	return func(screen string) bool {
		screen = strings.Join(strings.Fields(screen), " ")
		for _, text := range texts {
			if text, absent := strings.CutPrefix(text, "!"); strings.Contains(screen, text) == absent {
				return false
			}
		}
		return true
	}
}

func (s *terminal) see(texts ...string) *terminal {
	s.t.Helper()
	s.until(strings.Join(texts, " | "), shows(texts...))
	return s
}

// pick filters the list down to a skill, which puts the cursor on it.
func (s *terminal) pick(name string) *terminal {
	s.t.Helper()
	return s.see(" on · ").press("/", ctrlU, name, enter).see("/ "+name+" ─", "!keep filter")
}

// exitCode waits for the program to end.
func (s *terminal) exitCode() int {
	_ = s.cmd.Wait() // ProcessState has the outcome
	<-s.ended
	return s.cmd.ProcessState.ExitCode()
}
