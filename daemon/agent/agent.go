// Package agent is the built-in ACP agent. It runs no model, but treats skills as
// a real agent does: each session loads them when it opens and when it is told to
// refresh, and at no other time.
package agent

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/acp"
	"github.com/skillpanel/skillpanel/settingsstore"
)

type agent struct {
	env   settingsstore.Env
	conn  *acp.Conn
	turns sync.WaitGroup

	// Only the goroutine that reads requests touches this.
	sessions map[string]*session
}

// Run serves one client until its input ends.
func Run(ctx context.Context, env settingsstore.Env, input io.Reader, output io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	a := &agent{env: env, conn: acp.NewConn(output), sessions: map[string]*session{}}
	err := a.conn.Serve(input, func(m acp.Message) {
		_ = a.handle(ctx, m) // only a client that has gone fails this, and then the input ends too
	})
	cancel()
	a.turns.Wait()
	a.conn.Drain()
	return err
}

type initializeResult struct {
	ProtocolVersion   int                `json:"protocolVersion"`
	AgentInfo         acp.Implementation `json:"agentInfo"`
	AuthMethods       []struct{}         `json:"authMethods"`
	AgentCapabilities struct {
		SessionCapabilities struct {
			Close struct{} `json:"close"`
		} `json:"sessionCapabilities"`
	} `json:"agentCapabilities"`
}

func (a *agent) handle(ctx context.Context, m acp.Message) error {
	switch m.Method {
	case acp.MethodInitialize:
		return acp.Reply(ctx, a.conn, m, initializeResult{
			ProtocolVersion: acp.ProtocolVersion, AgentInfo: acp.Self(), AuthMethods: []struct{}{},
		})
	case acp.MethodNew:
		return a.open(ctx, m)
	case acp.MethodRefresh:
		return a.refresh(ctx, m)
	case acp.MethodPrompt, acp.MethodCancel, acp.MethodClose:
		return a.handleInSession(ctx, m)
	default:
		return acp.Refuse(ctx, a.conn, m, acp.CodeMethodNotFound, "unknown method "+m.Method)
	}
}

func (a *agent) handleInSession(ctx context.Context, m acp.Message) error {
	s := a.sessions[m.Params.Get("sessionId").Str]
	if s == nil {
		return acp.Refuse(ctx, a.conn, m, acp.CodeNotFound, "unknown session")
	}
	s.cancelTurn()
	switch m.Method {
	case acp.MethodPrompt:
		var turn context.Context
		turn, s.cancelTurn = context.WithCancel(ctx)
		a.turns.Go(func() { _ = s.prompt(turn, m) })
	case acp.MethodClose:
		delete(a.sessions, s.id)
		return acp.Reply(ctx, a.conn, m, struct{}{})
	}
	return nil
}

func (a *agent) open(ctx context.Context, m acp.Message) error {
	cwd := m.Params.Get("cwd").Str
	if !filepath.IsAbs(cwd) {
		return acp.Refuse(ctx, a.conn, m, acp.CodeInvalidParams, "cwd must be an absolute path")
	}
	s, err := newSession(uuid.NewString(), a.env, cwd, a.conn)
	if err == nil {
		err = s.reload(true)
	}
	if err != nil {
		return acp.Refuse(ctx, a.conn, m, acp.CodeInternal, err.Error())
	}
	a.sessions[s.id] = s
	if err := acp.Reply(ctx, a.conn, m, acp.SessionRef{SessionID: s.id}); err != nil {
		return err
	}
	return s.pushCommands(ctx)
}

// refresh reloads sessions, busy or not, and pushes their commands before it answers.
func (a *agent) refresh(ctx context.Context, m acp.Message) error {
	ids := slices.Collect(maps.Keys(a.sessions))
	if chosen := m.Params.Get("sessionIds"); chosen.IsArray() {
		ids = slices.DeleteFunc(ids, func(id string) bool {
			return !slices.ContainsFunc(chosen.Array(), func(c gjson.Result) bool { return c.Str == id })
		})
	}
	rescan := acp.RefreshReason(m.Params.Get("reason").Str) != acp.ReasonSettings
	var result acp.RefreshResult
	for _, id := range ids {
		if s := a.sessions[id]; s.reload(rescan) == nil && s.pushCommands(ctx) == nil {
			result.SessionsRefreshed++
		} else {
			result.SessionsFailed++
		}
	}
	return acp.Reply(ctx, a.conn, m, result)
}
