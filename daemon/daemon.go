// Package daemon is skillpanel's core: workspaces, and the one pipeline that every
// change takes.
//
// A change is planned under a lock that holds across processes, from settings read
// under that lock, and made with one write. Only then are sessions refreshed, once,
// and events published, in the order of the writes. A failed write does neither.
package daemon

import (
	"cmp"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// maxWorkspaces is the most workspaces that one daemon serves.
const maxWorkspaces = 100

// Options configures a Daemon. Only Env is required.
type Options struct {
	Env settingsstore.Env
	// Watch follows files, which only a process that keeps running needs to do.
	Watch bool
	// Agent is the command of the ACP agent for sessions opened on this daemon.
	Agent []string
	// RefreshDeadline defaults to sessions.DefaultDeadline.
	RefreshDeadline time.Duration
	Logger          *slog.Logger
	// BeforeWriteStep, if set, runs before each step of a write and can fail it.
	BeforeWriteStep func(safefile.Step) error
}

// Daemon is a set of workspaces. The first one added is the primary.
type Daemon struct {
	// Registry is how other skillpanel processes find this one.
	Registry *sessions.Registry

	options Options

	mu         sync.Mutex
	workspaces []*Workspace
	closed     bool
}

// New makes a daemon with no workspace.
func New(options Options) *Daemon {
	options.RefreshDeadline = cmp.Or(options.RefreshDeadline, sessions.DefaultDeadline)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	return &Daemon{Registry: sessions.NewRegistry(options.Env), options: options}
}

// Add registers the workspace in a folder. If it is registered already, the
// result is that workspace and model.ErrWorkspaceExists.
func (d *Daemon) Add(dir string) (*Workspace, error) {
	store, err := settingsstore.Open(d.options.Env, dir)
	if err != nil {
		return nil, err
	}
	store.BeforeWriteStep = d.options.BeforeWriteStep
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := d.indexOf(store.Root()); i >= 0 {
		return d.workspaces[i], model.Errorf(model.ErrWorkspaceExists, "%s is registered already", store.Root())
	}
	if d.closed {
		return nil, errGenerationClosed
	}
	if len(d.workspaces) >= maxWorkspaces {
		return nil, model.Errorf(model.ErrLimitReached, "the daemon has its limit of %d workspaces", maxWorkspaces)
	}
	workspace := newWorkspace(store, d.options, d.Registry, len(d.workspaces) == 0)
	d.workspaces = append(d.workspaces, workspace)
	return workspace, nil
}

func (d *Daemon) indexOf(rootOrID string) int {
	return slices.IndexFunc(d.workspaces, func(w *Workspace) bool { return w.store.Root() == rootOrID || w.id == rootOrID })
}

// Find returns the workspace with an id or absolute path, or the primary for "".
func (d *Daemon) Find(selector string) (*Workspace, error) {
	wanted := selector
	if filepath.IsAbs(selector) {
		wanted = safefile.Real(selector)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if selector == "" && len(d.workspaces) > 0 {
		return d.workspaces[0], nil
	}
	if i := d.indexOf(wanted); i >= 0 {
		return d.workspaces[i], nil
	}
	return nil, model.Errorf(model.ErrWorkspaceMismatch, "the daemon does not serve the workspace %q", selector)
}

// Workspaces returns all workspaces, the primary first.
func (d *Daemon) Workspaces() []*Workspace {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.workspaces)
}

// Remove ends a workspace's generation and its sessions.
func (d *Daemon) Remove(workspace *Workspace) error {
	if workspace.primary {
		return model.Errorf(model.ErrPrimaryWorkspace, "the primary workspace cannot be removed")
	}
	d.mu.Lock()
	d.workspaces = slices.DeleteFunc(d.workspaces, func(w *Workspace) bool { return w == workspace })
	d.mu.Unlock()
	workspace.close()
	return nil
}

// FindSession returns the first session of any workspace that matches.
func (d *Daemon) FindSession(matches func(*sessions.Session) bool) (*Workspace, *sessions.Session) {
	for _, workspace := range d.Workspaces() {
		open := workspace.hub.Child.Sessions()
		if i := slices.IndexFunc(open, matches); i >= 0 {
			return workspace, open[i]
		}
	}
	return nil, nil
}

// Close ends every workspace and leaves nothing running.
func (d *Daemon) Close() {
	d.mu.Lock()
	workspaces := d.workspaces
	d.workspaces, d.closed = nil, true
	d.mu.Unlock()
	d.Registry.Close()
	var wg sync.WaitGroup
	for _, workspace := range workspaces {
		wg.Go(workspace.close)
	}
	wg.Wait()
}
