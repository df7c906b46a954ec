// Package sessions reaches everything that holds live agent sessions: our own
// child, an editor's agent behind the tap, other local daemons and terminal
// sessions.
//
// Holders are refreshed in parallel, once for each revision of the settings, and
// nobody waits for one past a deadline. A session's state is what its agent reported,
// compared with our own list.
package sessions

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

// DefaultDeadline is how long a holder has to answer.
const DefaultDeadline = 5 * time.Second

// Holder holds live sessions of one workspace. One that has gone gives an empty
// report, not an error.
type Holder interface {
	// Name is the same for as long as the holder lives, and tells people where it is.
	Name() string
	Kind() model.HolderKind
	List(ctx context.Context) (model.SessionReport, error)
	Refresh(ctx context.Context) (model.SessionReport, error)
}

// View is a workspace's state on disk at one moment.
type View struct {
	Snapshot *settingsstore.Snapshot
	Catalog  *model.Catalog
}

// revision identifies a View in any process.
type revision struct {
	Settings settingsstore.Revision `json:"settings"`
	Content  uint64                 `json:"content"`
}

func (v View) revision() revision { return revision{v.Snapshot.Revision(), v.Catalog.Revision} }

// Workspace is what the holders need to know about their workspace.
type Workspace struct {
	Root, ID string
	Env      settingsstore.Env
	Registry *Registry
	Deadline time.Duration
	// View reads the state on disk.
	View func() View
	// Agent is the command of our own child.
	Agent []string
	// Changed is told when sessions come, go or change state.
	Changed func()

	// ownChanged is Changed for this process's sessions, of which others must hear too.
	ownChanged func()
	// refreshOwn starts a refresh of this process's sessions.
	refreshOwn func()
}

// isAt also holds for a path through a link or, where names ignore it, in another case.
func (w Workspace) isAt(path string) bool {
	ours, ourErr := os.Stat(w.Root)
	theirs, err := os.Stat(path)
	return ourErr == nil && err == nil && filepath.IsAbs(path) && os.SameFile(ours, theirs)
}

// Circle selects holders.
type Circle int

// The circles, each including the one before.
const (
	// Own is the holders in this process.
	Own Circle = iota
	// Unwatched adds Qwen Code's processes, which do not notice an edit by themselves.
	Unwatched
	// All adds other skillpanel processes.
	All
)

// Hub is the holders of one workspace.
type Hub struct {
	Child *Child

	workspace Workspace
	life      context.Context
	end       context.CancelFunc
	running   sync.WaitGroup
	nudger    *nudger

	mu       sync.Mutex
	tapped   []Holder
	trackers map[string]*tracker
}

// NewHub starts nothing until there is something to refresh.
func NewHub(workspace Workspace) *Hub {
	h := &Hub{trackers: map[string]*tracker{}, nudger: newNudger(workspace.Env)}
	workspace.ownChanged = h.announce
	workspace.refreshOwn = func() { h.start(func() { h.Refresh(Own) }) }
	h.workspace, h.Child = workspace, newChild(workspace)
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

func (h *Hub) addTapped(holder Holder) {
	h.mu.Lock()
	h.tapped = append(h.tapped, holder)
	h.mu.Unlock()
	h.announce()
}

func (h *Hub) own() []Holder {
	h.mu.Lock()
	own := slices.Clone(h.tapped)
	h.mu.Unlock()
	if h.Child.active() {
		own = append(own, h.Child)
	}
	return own
}

func (h *Hub) announce() {
	// If this fails, others cannot call on us, but our own watcher still sees their writes.
	_ = h.workspace.Registry.announce(h.workspace.Root, func() bool { return len(h.own()) > 0 })
	h.workspace.Changed()
}

// Close stops our child, abandons refreshes that hang, and finishes waking
// terminal sessions.
func (h *Hub) Close() {
	h.Child.Stop(true)
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	h.running.Wait()
	h.nudger.wait()
}

// start runs work unless the hub is closed.
func (h *Hub) start(work func()) (started bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if started = h.life.Err() == nil; started {
		h.running.Go(work)
	}
	return started
}

func (h *Hub) find(circle Circle) []*tracker {
	var others []Holder
	if circle >= Unwatched {
		others = append(qwenDaemons(h.workspace), terminals(h.workspace, h.nudger)...)
	}
	if circle == All {
		others = append(others, h.workspace.Registry.peers(h.workspace)...)
	}
	own := h.own()
	h.mu.Lock()
	defer h.mu.Unlock()
	var found []*tracker
	for i, holder := range slices.Concat(own, others) {
		t := h.trackers[holder.Name()]
		if t == nil {
			t = &tracker{hub: h, own: i < len(own)}
			h.trackers[holder.Name()] = t
		}
		t.point(holder)
		found = append(found, t)
	}
	if circle == All && len(h.trackers) > len(found) {
		maps.DeleteFunc(h.trackers, func(_ string, t *tracker) bool { return !slices.Contains(found, t) })
	}
	return found
}

func (h *Hub) gather(circle Circle, ask func(*tracker) model.SessionReport) model.SessionReport {
	trackers := h.find(circle)
	reports := make([]model.SessionReport, len(trackers))
	var wg sync.WaitGroup
	for i, t := range trackers {
		wg.Go(func() { reports[i] = ask(t) })
	}
	wg.Wait()
	total := model.SessionReport{Sessions: []model.LiveSession{}}
	for _, report := range reports {
		total.Add(report)
	}
	return total
}

// List reports the live sessions without refreshing them.
func (h *Hub) List(circle Circle) model.SessionReport { return h.gather(circle, (*tracker).list) }

// Refresh brings the live sessions up to date. It returns by the deadline.
func (h *Hub) Refresh(circle Circle) model.SessionReport { return h.gather(circle, (*tracker).refresh) }
