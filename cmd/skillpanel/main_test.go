//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/cmd/skillpanel/quietterm"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
)

// binary is the built command, which every test here drives from outside.
var binary string

func TestMain(m *testing.M) {
	quietterm.Restore()
	daemontest.RunAgentIfAsked()
	dir := daemontest.Must(os.MkdirTemp("", "skillpanel-test"))
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "skillpanel")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

// project runs programs in a sandbox.
type project struct{ *daemontest.Project }

func newProject(t testing.TB, skills ...string) project {
	return project{daemontest.NewProject(t, skills...)}
}

func newSample(t testing.TB) project { return project{daemontest.NewSample(t)} }

// command has only the sandbox's environment. In particular CI is not set, with
// which the terminal libraries would skip their questions.
func (p project) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.Workspace, slices.Concat([]string{"TERM=xterm-256color", "LANG=C.UTF-8", "TMPDIR=" + p.Root}, p.Environ())
	return cmd
}

// output runs a command that must succeed.
func (p project) output(cmd *exec.Cmd) string {
	p.T.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(p.T, err, "%s%s", out, &stderr)
	return string(out)
}

func (p project) run(args ...string) string {
	p.T.Helper()
	return p.output(p.command(binary, args...))
}

func runJSON[T any](p project, args ...string) (value T) {
	p.T.Helper()
	require.NoError(p.T, json.Unmarshal([]byte(p.run(append(args, "--json")...)), &value))
	return value
}

// start runs a command until the test ends, or kill is called.
func (p project) start(cmd *exec.Cmd) {
	p.T.Helper()
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	}
	require.NoError(p.T, cmd.Start())
	p.T.Cleanup(func() { kill(cmd) })
}

func kill(cmd *exec.Cmd) {
	if cmd.ProcessState == nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it may have ended by itself
		_ = cmd.Wait()
	}
}

// served is a running `skillpanel serve`.
type served struct {
	*daemontest.Remote
	cmd     *exec.Cmd
	started gjson.Result // the log's first record
}

// serve starts the daemon on a free port, with the token that test clients have.
func (p project) serve(args ...string) served {
	cmd := p.serveCommand(args...)
	cmd.Env = append(cmd.Env, "QWEN_SERVER_TOKEN="+daemontest.Token)
	return p.serveWith(cmd)
}

func (p project) serveCommand(args ...string) *exec.Cmd {
	return p.command(binary, append([]string{"serve", "--json", "--listen", "127.0.0.1:0"}, args...)...)
}

func (p project) serveWith(cmd *exec.Cmd) served {
	p.T.Helper()
	logs := bufio.NewReader(daemontest.Must(cmd.StderrPipe()))
	p.start(cmd)
	line, err := logs.ReadString('\n')
	started := gjson.Parse(line)
	require.Equal(p.T, "listening", started.Get("msg").Str, "%s %v", line, err)
	go io.Copy(io.Discard, logs) //nolint:errcheck // it ends with the process
	return served{daemontest.Connect(p.T, "http://"+started.Get("address").Str), cmd, started}
}

func (p project) cuedAgent() string { return strings.Join(p.AgentCommand(), " ") }
