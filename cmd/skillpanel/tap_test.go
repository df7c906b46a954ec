//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/model"
)

// editor is an ACP client that knows nothing of skillpanel.
type editor struct {
	t         testing.TB
	toAgent   io.Writer
	responses chan gjson.Result
	lastID    int

	mu       sync.Mutex
	commands map[string][]string // by session
}

// editor starts an agent behind the tap.
func (p project) editor(agent ...string) *editor {
	cmd := p.command(binary, append([]string{"acp", "--"}, agent...)...)
	e := &editor{t: p.T, toAgent: daemontest.Must(cmd.StdinPipe()), responses: make(chan gjson.Result, 16), commands: map[string][]string{}}
	lines := bufio.NewScanner(daemontest.Must(cmd.StdoutPipe()))
	lines.Buffer(nil, 64<<20)
	p.start(cmd)
	go func() {
		defer close(e.responses)
		for lines.Scan() {
			e.receive(gjson.Parse(lines.Text()))
		}
	}()
	e.call("initialize", `{"protocolVersion": 1, "clientCapabilities": {}, "clientInfo": {"name": "my-editor", "version": "1"}}`)
	return e
}

func (e *editor) receive(m gjson.Result) {
	if !m.Get("method").Exists() {
		e.responses <- m
	} else if names := m.Get("params.update.availableCommands.#.name"); names.Exists() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.commands[m.Get("params.sessionId").Str] = strings.Split(strings.Trim(names.Raw, `["]`), `","`)
	}
}

// call also fails if the editor is sent a response to anything that it did not ask.
func (e *editor) call(method, params string) gjson.Result {
	e.t.Helper()
	e.lastID++
	daemontest.Must(fmt.Fprintf(e.toAgent, `{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`+"\n", e.lastID, method, params))
	response := <-e.responses
	require.Equal(e.t, fmt.Sprint(e.lastID), response.Get("id").Raw, response.Raw)
	require.True(e.t, response.Get("result").Exists(), response.Raw)
	return response.Get("result")
}

// open returns a new session, and a test of whether it offers a command.
func (e *editor) open(dir, command string) (id string, offers func() bool) {
	e.t.Helper()
	id = e.call("session/new", fmt.Sprintf(`{"cwd": %q, "mcpServers": []}`, dir)).Get("sessionId").Str
	offers = func() bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		return slices.Contains(e.commands[id], command)
	}
	daemontest.Await(e.t, true, offers)
	return id, offers
}

func (p project) liveSessions() []model.LiveSession {
	return runJSON[model.SessionReport](p, "sessions").Sessions
}

func TestAToggleReachesOnlyItsOwnWorkspaceBehindTheTap(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	p.Skill("second/.qwen/skills", "a", "In the second workspace")
	e := p.editor(p.AgentCommand()...)
	id, here := e.open(p.Workspace, "a")
	_, there := e.open(p.Path("second"), "a")

	require.Equal(t, model.Reach{Activation: model.Applied, SessionsRefreshed: 1}, runJSON[model.BatchReply](p, "disable", "a").Reach)
	daemontest.Await(t, false, here)
	require.True(t, there())
	require.Equal(t, 1, p.RefreshCount())
	require.Contains(t, p.liveSessions()[0].Where, "my-editor")

	e.call("session/close", fmt.Sprintf(`{"sessionId": %q}`, id))
	require.Equal(t, model.Deferred, runJSON[model.BatchReply](p, "enable", "a").Activation)
}

func TestASessionThatWasOpeningBehindTheTapCatchesUp(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	e := p.editor(p.AgentCommand()...)
	p.Cue(daemontest.OpenSlowly)
	daemontest.Must(fmt.Fprintf(e.toAgent, `{"id": 9, "method": "session/new", "params": {"cwd": %q}}`+"\n", p.Workspace))
	daemontest.Await(t, true, func() bool {
		announced, _ := filepath.Glob(p.Path("home/.local/state/skillpanel/run/*.json"))
		return len(announced) > 0 && p.HasHeld()
	})
	p.run("disable", "a")
	p.Cue(daemontest.Behave)
	daemontest.Await(t, true, func() bool { return strings.Contains(p.run("sessions"), "0 skills · confirmed") })
}

func TestTheTapPassesEveryByteAndTheExitStatus(t *testing.T) {
	t.Parallel()
	input := `{"jsonrpc":"2.0","id":1,"method":"vendor/unknown","params":{"text":"` + strings.Repeat("é", 10<<20) + "\"}}\n" +
		"{ \"id\" : 1.50, \"result\": \"\\u0041\" }\r\n\nnot JSON \xff\x00\n" + `{"method":"session/new","params":7}` + "\nno line end"
	p := newProject(t)
	for script, status := range map[string]int{"/bin/cat; echo noise >&2; exit 7": 7, "/bin/cat; echo noise >&2; kill -9 $$": 137} {
		var stdout, stderr strings.Builder
		cmd := p.command(binary, "acp", "--", "/bin/sh", "-c", script)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
		var exit *exec.ExitError
		require.ErrorAs(t, cmd.Run(), &exit)
		require.Equal(t, status, exit.ExitCode())
		require.Zero(t, strings.Compare(input, stdout.String()), "the bytes differ")
		require.Equal(t, "noise\n", stderr.String())
	}
}

func TestTheEditorWorksWhenOurStateFolderAndSocketAreUnusable(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	p.Write("file", "")
	p.Extra = []string{"SKILLPANEL_STATE_DIR=" + p.Path("file/state"), "TMPDIR=" + p.Path("file/tmp")}
	e := p.editor(binary, "agent")
	id, offers := e.open(p.Workspace, "a")
	require.Equal(t, "end_turn", e.call("session/prompt", fmt.Sprintf(`{"sessionId": %q, "prompt": [{"type": "text", "text": "/a"}]}`, id)).Get("stopReason").Str)
	p.run("disable", "a")
	daemontest.Await(t, false, offers) // the tap's own watcher still sees the file
}
