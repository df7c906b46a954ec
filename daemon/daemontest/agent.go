package daemontest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/daemon/acp"
	"github.com/skillpanel/skillpanel/daemon/agent"
	"github.com/skillpanel/skillpanel/settingsstore"
)

// Cue is what the test agent does out of the ordinary, mostly when it is asked to refresh.
type Cue string

// The cues.
const (
	Behave      Cue = ""
	Hang        Cue = "hang"                    // until the cue changes
	OpenSlowly  Cue = "hold back a new session" // likewise, having read the settings
	AskSlowly   Cue = "hold back a request for permission"
	CannotClose Cue = "do not offer to close sessions"
	Crash       Cue = "crash"
	Refuse      Cue = "refuse"
	FailOne     Cue = "fail the oldest session"
	Pretend     Cue = "report success without reloading"
)

const agentArgument, cueFile, heldFile, messageLog = "cued-agent", "cue", "held", "messages"

// AgentCommand runs the test binary as the built-in agent behind a filter that
// follows cues. The package's TestMain must call RunAgentIfAsked.
func (p *Project) AgentCommand() []string {
	return []string{Must(os.Executable()), agentArgument, p.Root}
}

// Cue tells the project's agents what to do from now on.
func (p *Project) Cue(cue Cue) { p.Save(cueFile, string(cue)) }

// HasHeld reports whether a cue has held a message back.
func (p *Project) HasHeld() bool { return slices.Contains(p.Entries(""), heldFile) }

// Received returns the params of every call of a method to the project's agents.
// With no method, it returns the results that they were given.
func (p *Project) Received(method string) (bodies []string) {
	for line := range strings.Lines(p.Read(messageLog)) {
		if m := acp.Parse([]byte(line)); m.Method == method {
			bodies = append(bodies, cmp.Or(m.Params.Raw, m.Result.Raw))
		}
	}
	return bodies
}

// Refreshes returns the params of every refresh that the project's agents were asked for.
func (p *Project) Refreshes() []string { return p.Received(acp.MethodRefresh) }

// RefreshCount is the number of Refreshes.
func (p *Project) RefreshCount() int { return len(p.Refreshes()) }

// RunAgentIfAsked never returns in a process that AgentCommand started.
func RunAgentIfAsked() {
	if len(os.Args) != 3 || os.Args[1] != agentArgument {
		return
	}
	fmt.Fprintln(os.Stderr, "noise on the agent's stderr")
	a := &cuedAgent{root: os.Args[2]}
	input, toAgent := io.Pipe()
	go func() {
		toAgent.CloseWithError(acp.ReadLines(os.Stdin, func(line []byte, _ bool) error {
			_, err := toAgent.Write(a.filter(line))
			return err
		}))
	}()
	if err := agent.Run(context.Background(), settingsstore.NewEnv(os.Environ()), input, a); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

type cuedAgent struct {
	root string

	mu       sync.Mutex
	sessions []string // as JSON
	failing  bool
}

func (a *cuedAgent) cue() Cue {
	cue, _ := os.ReadFile(filepath.Join(a.root, cueFile)) // no file, no cue
	return Cue(cue)
}

func (a *cuedAgent) waitOut(cue Cue) {
	for a.cue() == cue {
		time.Sleep(time.Millisecond)
	}
}

// filter returns what the agent is to see of a line from its client.
func (a *cuedAgent) filter(line []byte) []byte {
	log := Must(os.OpenFile(filepath.Join(a.root, messageLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer log.Close()
	Must(log.Write(line))
	m := acp.Parse(line)
	if m.Method != acp.MethodRefresh {
		return line
	}
	a.waitOut(Hang)

	a.mu.Lock()
	defer a.mu.Unlock()
	switch cue := a.cue(); cue {
	case Crash:
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(3) //nolint:gocritic // a crash runs nothing deferred
	case Refuse:
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32603,"message":"no can do"}}`+"\n", m.ID.Raw)
		return nil
	case Pretend:
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":{"sessionsRefreshed":%d,"sessionsFailed":0}}`+"\n", m.ID.Raw, len(a.sessions))
		return nil
	case FailOne:
		a.failing = true
		return bytes.Replace(line, []byte(`"params":{`), []byte(`"params":{"sessionIds":[`+strings.Join(a.sessions[1:], ",")+`],`), 1)
	}
	return line
}

// Write passes on one message of the agent.
func (a *cuedAgent) Write(line []byte) (int, error) {
	m := acp.Parse(line)
	result := m.Result
	switch cue := a.cue(); {
	case cue == OpenSlowly && result.Get("sessionId").Exists(), cue == AskSlowly && m.Method == acp.MethodPermission:
		Must(0, os.WriteFile(filepath.Join(a.root, heldFile), nil, 0o600))
		a.waitOut(cue)
	case cue == CannotClose:
		line = bytes.Replace(line, []byte(`"close":{}`), nil, 1)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case result.Get("sessionId").Exists():
		a.sessions = append(a.sessions, result.Get("sessionId").Raw)
	case a.failing && result.Get("sessionsFailed").Exists():
		a.failing, line = false, bytes.Replace(line, []byte(`"sessionsFailed":0`), []byte(`"sessionsFailed":1`), 1)
	}
	return os.Stdout.Write(line)
}
