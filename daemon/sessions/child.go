package sessions

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/daemon/acp"
	"github.com/skillpanel/skillpanel/model"
)

// MaxSessions is the most sessions that one workspace's agent may have open.
const MaxSessions = 64

// openTimeout allows for a slow start of Qwen Code.
const openTimeout = time.Minute

// Child is the agent that skillpanel runs for one workspace. It starts with the
// first session, and again with the first session after a crash.
type Child struct {
	workspace Workspace
	command   []string
	opening   chan struct{} // a turn to open a session

	mu       sync.Mutex
	process  *process
	holder   *owned // nil until the process has answered the handshake
	sessions []*Session
	crash    string
	closed   bool
}

func newChild(workspace Workspace) *Child {
	return &Child{workspace: workspace, command: workspace.Agent, opening: make(chan struct{}, 1)}
}

// Name implements Holder.
func (c *Child) Name() string {
	return fmt.Sprintf("%s (child of %d)", strings.TrimSuffix(filepath.Base(c.command[0]), ".exe"), os.Getpid())
}

// Kind implements Holder.
func (*Child) Kind() model.HolderKind { return model.HolderChild }

func (c *Child) current() (holder *owned, crash string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holder, c.crash
}

// active reports whether the child has anything to show: an agent, or its crash.
func (c *Child) active() bool {
	holder, crash := c.current()
	return holder != nil || crash != ""
}

// List implements Holder.
func (c *Child) List(ctx context.Context) (model.SessionReport, error) {
	holder, crash := c.current()
	switch {
	case holder != nil:
		return holder.List(ctx)
	case crash != "":
		return model.SessionReport{Sessions: []model.LiveSession{{Holder: c.Kind(), Where: c.Name(), State: model.SessionFailed, Error: crash}}}, nil
	}
	return model.SessionReport{}, nil
}

// Refresh implements Holder.
func (c *Child) Refresh(ctx context.Context) (model.SessionReport, error) {
	if holder, _ := c.current(); holder != nil {
		return holder.Refresh(ctx)
	}
	return model.SessionReport{}, nil
}

// Open opens a session or, if share is set and there is one, joins the first.
func (c *Child) Open(ctx context.Context, share bool) (model.SessionInfo, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, openTimeout, fmt.Errorf("no answer within %s", openTimeout))
	defer cancel()
	select {
	case c.opening <- struct{}{}:
		defer func() { <-c.opening }()
	case <-ctx.Done():
		return model.SessionInfo{}, c.failure(context.Cause(ctx))
	}
	open := c.Sessions()
	if share && len(open) > 0 {
		return open[0].join(true)
	}
	if len(open) >= MaxSessions {
		return model.SessionInfo{}, model.Errorf(model.ErrLimitReached, "the workspace has its limit of %d sessions; close one", MaxSessions)
	}
	holder, err := c.ensureRunning(ctx)
	if err != nil {
		return model.SessionInfo{}, c.failure(err)
	}
	began := time.Now()
	result, err := acp.Call(ctx, holder.roster.conn, acp.MethodNew, acp.NewSessionParams{Cwd: c.workspace.Root, MCPServers: []struct{}{}})
	id := result.Get("sessionId").String()
	if err == nil && id == "" {
		err = errors.New("its answer has no session id")
	}
	session := newSession(id, c, holder.roster)
	c.mu.Lock()
	if err == nil && c.holder != holder {
		err = acp.ErrClosed
	}
	if err == nil {
		c.sessions = append(c.sessions, session)
		holder.roster.add(id, c.workspace.Root)
	}
	c.mu.Unlock()
	if err != nil {
		return model.SessionInfo{}, c.failure(err)
	}
	if holder.roster.offerOf(id) != nil {
		session.publishCommands() // they came before there was a stream to put them on
	}
	holder.opened(began)
	return session.join(false)
}

func (c *Child) failure(err error) error {
	if _, crash := c.current(); crash != "" && errors.Is(err, acp.ErrClosed) {
		err = errors.New(crash)
	}
	return model.Errorf(model.ErrAgentFailed, "cannot open a session with %s: %v", strings.Join(c.command, " "), err)
}

func (c *Child) ensureRunning(ctx context.Context) (*owned, error) {
	if holder, _ := c.current(); holder != nil {
		return holder, nil
	}
	if len(c.command) == 0 {
		return nil, errors.New("this process runs no agent")
	}
	holder := newOwned(c.workspace, newRoster(nil), c.Kind(), c.Name())
	c.mu.Lock()
	p, err := (*process)(nil), acp.ErrClosed
	if !c.closed {
		p, err = startProcess(c.command, c.workspace, func(p *process, m acp.Message) { c.handle(p.conn, holder.roster, m) }, c.ended)
	}
	if err == nil {
		c.process, c.crash, holder.roster.conn = p, "", p.conn
	}
	c.mu.Unlock()
	if err != nil {
		return nil, err
	}

	result, err := acp.Call(ctx, p.conn, acp.MethodInitialize, acp.InitializeParams{ProtocolVersion: acp.ProtocolVersion, ClientInfo: acp.Self()})
	if version := result.Get("protocolVersion").Int(); err == nil && version != acp.ProtocolVersion {
		err = fmt.Errorf("it speaks version %d of ACP, not %d", version, acp.ProtocolVersion)
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.process != p {
		return nil, acp.ErrClosed
	}
	c.holder, holder.roster.canClose = holder, result.Get("agentCapabilities.sessionCapabilities.close").IsObject()
	return holder, nil
}

func (c *Child) handle(conn *acp.Conn, roster *roster, m acp.Message) {
	if roster.observe(m) != "" {
		c.workspace.ownChanged()
	}
	session := c.Session(m.Params.Get("sessionId").Str)
	switch {
	case session != nil && m.Method == acp.MethodUpdate:
		session.forward(m)
	case session != nil && m.Method == acp.MethodPermission:
		session.askPermission(m)
	case m.ID.Exists():
		// Not in line, so that an agent which does not read cannot stop our reading.
		go acp.Refuse(context.Background(), conn, m, acp.CodeMethodNotFound, "skillpanel does not handle "+m.Method) //nolint:errcheck // the agent has gone
	}
}

func (c *Child) ended(p *process, cause string) {
	c.mu.Lock()
	expected := c.process != p
	var sessions []*Session
	if !expected {
		sessions, c.sessions, c.process, c.holder, c.crash = c.sessions, nil, nil, nil, cause
	}
	c.mu.Unlock()
	for _, session := range sessions {
		session.end(model.EventSessionDied, cause)
	}
	c.workspace.ownChanged()
}

// Sessions returns the open sessions, oldest first.
func (c *Child) Sessions() []*Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.sessions)
}

// Session returns an open session, or nil.
func (c *Child) Session(id string) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.sessions, func(s *Session) bool { return s.id == id }); i >= 0 {
		return c.sessions[i]
	}
	return nil
}

func (c *Child) forget(session *Session) {
	c.mu.Lock()
	c.sessions = slices.DeleteFunc(c.sessions, func(s *Session) bool { return s == session })
	c.mu.Unlock()
	session.roster.remove(session.id)
	c.workspace.ownChanged()
}

// Stop ends the sessions and the agent. If final, no agent will start again.
func (c *Child) Stop(final bool) {
	c.mu.Lock()
	p, sessions := c.process, c.sessions
	c.process, c.holder, c.sessions, c.crash, c.closed = nil, nil, nil, "", c.closed || final
	c.mu.Unlock()
	for _, session := range sessions {
		session.end(model.EventSessionClosed, "workspace_closed")
	}
	if p != nil {
		p.stop()
	}
}
