package daemon

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/skillpanel/skillpanel/daemon/catalog"
	"github.com/skillpanel/skillpanel/daemon/events"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/daemon/watch"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

var errGenerationClosed = model.Errorf(model.ErrGenerationClosed, "the workspace was removed, or its trust changed, during the request")

// Workspace is one project folder. Requests reach it through [Workspace.Admit].
type Workspace struct {
	id      string
	primary bool
	env     settingsstore.Env
	log     *slog.Logger
	store   *settingsstore.Store
	watcher *watch.Watcher // nil in a process that exits after one command
	bus     *events.Bus
	hub     *sessions.Hub

	// writeTurn queues this process's changes, so that only one waits for the file lock.
	writeTurn  chan struct{}
	background sync.WaitGroup
	closeOnce  sync.Once

	// mu is never held while waiting for the file lock or an agent.
	mu            sync.Mutex
	scanner       *catalog.Scanner
	snapshot      *settingsstore.Snapshot
	published     model.Settings // each scope as the events have told it
	catalog       *model.Catalog
	listing       listing
	generation    context.Context
	endGeneration context.CancelCauseFunc
	lastTurn      chan struct{}
	closed        bool
}

func newWorkspace(store *settingsstore.Store, options Options, registry *sessions.Registry, primary bool) *Workspace {
	w := &Workspace{
		id: store.ID(), primary: primary, env: options.Env, log: options.Logger.With("workspace", store.Root()),
		store: store, bus: events.NewBus(), writeTurn: make(chan struct{}, 1),
	}
	w.listing.run = w.bus.LastID()
	w.hub = sessions.NewHub(sessions.Workspace{
		Root: store.Root(), ID: w.id, Env: options.Env, Registry: registry, Deadline: options.RefreshDeadline, Agent: options.Agent,
		View: w.view, Changed: func() { w.bus.Publish(model.Event{Type: model.EventSessionsChanged}) },
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if options.Watch {
		w.watcher = watch.New(registry.MarkerPath(), w.filesChanged)
		w.watchSettings()
		w.watchSessions()
	}
	w.scanner = catalog.NewScanner(options.Env, store, w.watcher)
	w.snapshot = store.Read()
	w.published = w.snapshot.Settings
	w.generation, w.endGeneration = context.WithCancelCause(context.Background())
	if options.Watch {
		// The first scan also sets the watches on skills, so it cannot wait for a request.
		w.background.Go(func() { w.view() })
	}
	return w
}

// Info describes the workspace as it is now.
func (w *Workspace) Info() model.WorkspaceInfo {
	w.mu.Lock()
	defer w.mu.Unlock()
	return model.WorkspaceInfo{ID: w.id, Cwd: w.store.Root(), Primary: w.primary, Trusted: w.readSettings().Trusted}
}

// Misplaced is the warning for a workspace that is a subfolder of a project, or nil.
func (w *Workspace) Misplaced() *model.Problem { return w.store.Misplaced() }

// Hub returns the holders of the workspace's live sessions.
func (w *Workspace) Hub() *sessions.Hub { return w.hub }

// view reads the workspace as it is on disk now.
func (w *Workspace) view() sessions.View {
	w.mu.Lock()
	defer w.mu.Unlock()
	snapshot := w.readSettings()
	return sessions.View{Snapshot: snapshot, Catalog: w.readCatalog(snapshot)}
}

func (w *Workspace) close() {
	w.closeOnce.Do(func() {
		w.mu.Lock()
		w.closed = true
		w.endGeneration(errGenerationClosed)
		w.mu.Unlock()
		w.hub.Close()
		w.background.Wait()
		w.bus.Close()
		w.watcher.Close()
	})
}

// Access is one request's pass to a workspace. It is good for the generation in
// which it was given, which ends when the workspace is removed or its trust changes.
type Access struct {
	w          *Workspace
	generation context.Context
	clientID   string
}

// Admit is the workspace's half of the gates: client identity, trust and generation.
func (w *Workspace) Admit(clientID string, needsTrust bool) (Access, error) {
	issued := func(s *sessions.Session) bool { return s.Issued(clientID) }
	if clientID != "" && !slices.ContainsFunc(w.hub.Child.Sessions(), issued) {
		return Access{}, model.Errorf(model.ErrInvalidClientID, "this workspace did not issue the client id %.80q", clientID)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if snapshot := w.readSettings(); needsTrust && !snapshot.Trusted {
		return Access{}, w.store.CheckPlace(snapshot)
	}
	return Access{w, w.generation, clientID}, context.Cause(w.generation)
}

// Bind returns a context that also ends with the generation.
func (a Access) Bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(a.generation, func() { cancel(errGenerationClosed) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Events returns the workspace's event stream.
func (a Access) Events() *events.Bus { return a.w.bus }

// Sessions returns the holders of the workspace's live sessions.
func (a Access) Sessions() *sessions.Hub { return a.w.hub }
