package sessions

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/daemon/acp"
)

// stopGrace is how long an agent gets to exit by itself once its input has closed.
const stopGrace = 2 * time.Second

// process is a running agent.
type process struct {
	conn   *acp.Conn
	cmd    *exec.Cmd
	stdin  io.Closer
	stderr tail
	exited chan struct{}
}

// startProcess runs an agent. It calls ended, with the cause, before exited closes.
func startProcess(command []string, workspace Workspace, handle func(*process, acp.Message), ended func(*process, string)) (*process, error) {
	cmd := exec.Command(command[0], command[1:]...) //nolint:gosec // the user chose the command
	p := &process{cmd: cmd, exited: make(chan struct{})}
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = workspace.Root, agentEnviron(workspace.Env.Environ()), &p.stderr, 100*time.Millisecond
	tieToParent(cmd)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	// Not StdoutPipe, which Wait closes before the last messages have been read.
	stdout, stdoutEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdoutEnd.Close()
	cmd.Stdout, p.stdin, p.conn = stdoutEnd, stdin, acp.NewConn(stdin)

	started := make(chan error)
	go func() {
		// The death signal is tied to the thread that started the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer stdout.Close()
		defer p.conn.Close()
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		read := make(chan error, 1)
		go func() {
			read <- p.conn.Serve(stdout, func(m acp.Message) { handle(p, m) })
			p.stop()
		}()
		_ = cmd.Wait() // ProcessState has the outcome
		killGroup(cmd)
		_ = stdout.SetReadDeadline(time.Now().Add(cmd.WaitDelay)) // a stray grandchild may hold it open
		cause := cmd.ProcessState.String()
		if err := <-read; err != nil && !os.IsTimeout(err) {
			cause = err.Error()
		}
		if last := p.stderr.lastLine(); last != "" {
			cause += ": " + last
		}
		ended(p, fmt.Sprintf("the agent exited (%s)", cause))
		close(p.exited)
	}()
	return p, <-started
}

// agentEnviron keeps the daemon's token from the agent and the commands that it runs.
func agentEnviron(environ []string) []string {
	return slices.DeleteFunc(append([]string{}, environ...), func(pair string) bool { return strings.HasPrefix(pair, TokenVariable+"=") })
}

// stop ends the agent and all that it started, politely first.
func (p *process) stop() {
	_ = p.stdin.Close()
	for range 2 { // on Windows, what a killed shim started can keep its output open
		select {
		case <-p.exited:
			return
		case <-time.After(stopGrace):
			killGroup(p.cmd)
		}
	}
}

// tail keeps the end of the agent's stderr, which must not reach our terminal.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 300
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(len(p)-kept, 0):]...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	return len(p), nil
}

func (t *tail) lastLine() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.text))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
