package daemontest

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/httpapi"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// Token is the bearer token of every test daemon.
const Token = "token-for-tests-0123456789"

// Remote is a client of any daemon, with calls that fail the test instead of returning errors.
type Remote struct {
	*client.Client
	URL string
	t   testing.TB
}

// Connect makes a client for a daemon that has Token.
func Connect(t testing.TB, url string) *Remote {
	c := Must(client.New(url, client.WithToken(Token)))
	t.Cleanup(c.Close)
	return &Remote{c, url, t}
}

// Server is a daemon in the test's own process, set up as `skillpanel serve` does it.
type Server struct {
	*Remote
	Daemon *daemon.Daemon
	// Stop shuts it down, which also happens when the test ends.
	Stop func()
}

// Serve starts a daemon for the project. Its agent follows the project's cues.
func (p *Project) Serve(configure ...func(*daemon.Options)) *Server {
	options := daemon.Options{Env: p.Env(), Watch: true, Agent: p.AgentCommand(), RefreshDeadline: Patience}
	for _, change := range configure {
		change(&options)
	}
	d := daemon.New(options)
	Must(d.Add(p.Workspace))
	public, private := httpapi.New(d, httpapi.Config{Token: Token, Logger: options.Logger}), httpapi.New(d, httpapi.Config{})
	listener, socket := Must(net.Listen("tcp", "127.0.0.1:0")), Must(d.Registry.Listen())
	served := make(chan error, 2)
	go func() { served <- public.Serve(listener) }()
	go func() { served <- private.Serve(socket) }()

	s := &Server{Daemon: d, Stop: sync.OnceFunc(func() {
		public.Shutdown()
		private.Shutdown()
		d.Close()
		require.NoError(p.T, errors.Join(<-served, <-served))
	})}
	p.T.Cleanup(s.Stop)
	s.Remote = Connect(p.T, "http://"+listener.Addr().String())
	return s
}

// At is an option for Serve that runs a function before one step of every write.
func At(step safefile.Step, do func() error) func(*daemon.Options) {
	return func(o *daemon.Options) {
		o.BeforeWriteStep = func(reached safefile.Step) error {
			if reached != step {
				return nil
			}
			return do()
		}
	}
}

// Toggle makes a settings-only change of the named skills.
func (r *Remote) Toggle(enabled bool, names ...string) model.BatchReply {
	r.t.Helper()
	reply, err := r.SetSkillsEnabled(r.t.Context(), names, enabled)
	require.NoError(r.t, err)
	return reply
}

// List returns the skills.
func (r *Remote) List() *model.SkillList {
	r.t.Helper()
	list, err := r.Skills(r.t.Context())
	require.NoError(r.t, err)
	return list
}

// On returns the names of the skills that are on.
func (r *Remote) On() (names []string) {
	for _, row := range r.List().Skills {
		if row.On() {
			names = append(names, row.Name)
		}
	}
	return names
}

// Row returns one skill.
func (r *Remote) Row(name string) model.SkillRow {
	r.t.Helper()
	rows := r.List().Skills
	i := slices.IndexFunc(rows, func(row model.SkillRow) bool { return row.Name == name })
	require.GreaterOrEqual(r.t, i, 0, "%s is not listed", name)
	return rows[i]
}

// Open opens a new session, and waits until it has said what it offers.
func (r *Remote) Open() model.SessionInfo {
	r.t.Helper()
	session, err := r.OpenSession(r.t.Context(), model.SessionRequest{Scope: "thread"})
	require.NoError(r.t, err)
	r.Offered(session)
	return session
}

// Offered returns the skills that a session offers.
func (r *Remote) Offered(session model.SessionInfo) []string {
	r.t.Helper()
	commands, err := r.SessionCommands(r.t.Context(), session.SessionID)
	require.NoError(r.t, err)
	return commands.AvailableSkills
}

// States returns the state of each live session.
func (r *Remote) States() (states []model.SessionState) {
	for _, session := range Must(r.LiveSessions(r.t.Context())).Sessions {
		states = append(states, session.State)
	}
	return states
}

// Feed is the events of a workspace, from the moment it was made.
type Feed struct {
	t      testing.TB
	events chan model.Event
}

// Follow connects to the websocket.
func (r *Remote) Follow() *Feed {
	r.t.Helper()
	feed := &Feed{r.t, make(chan model.Event, 1<<15)}
	ctx, cancel := context.WithCancel(r.t.Context())
	r.t.Cleanup(cancel)
	go func() {
		for event, err := range r.Events(ctx) {
			if err == nil {
				feed.events <- event
			}
		}
	}()
	feed.Next(client.EventConnected)
	return feed
}

// Next skips to the next event of a type.
func (f *Feed) Next(kind model.EventType) model.Event {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), Patience)
	defer cancel()
	for {
		select {
		case event := <-f.events:
			if event.Type == kind {
				return event
			}
		case <-ctx.Done():
			require.FailNow(f.t, "no event came", "waited for %s", kind)
		}
	}
}

// NextChange returns the next settings_changed.
func (f *Feed) NextChange() model.SettingsChange {
	f.t.Helper()
	change, _ := f.Next(model.EventSettingsChanged).SettingsChange()
	return change
}

// RequireQuiet proves that no settings_changed is on its way: it makes a change,
// and since events keep their order, that one must come first.
func (f *Feed) RequireQuiet(r *Remote) {
	f.t.Helper()
	reply, change := r.Toggle(false, "sentinel"), f.NextChange()
	require.NotNil(f.t, change.Mutation, "unexpected event: %+v", change)
	require.Equal(f.t, reply.MutationID, change.Mutation.ID, "unexpected event: %+v", change.Mutation)
}
