package daemon

import (
	"context"
	"slices"

	"github.com/skillpanel/skillpanel/daemon/events"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/daemon/watch"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

// Whoever reads the disk first, a request or the watcher, finds an outside edit
// and announces it. The other then finds nothing new, so each is announced once.

func (w *Workspace) watchSettings() {
	for _, path := range w.store.Paths() {
		w.watcher.File(path, watch.Settings)
	}
}

func (w *Workspace) watchSessions() {
	for _, dir := range sessions.Dirs(w.env) {
		w.watcher.Dir(dir, watch.Sessions)
	}
}

func (w *Workspace) filesChanged(topic watch.Topic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	if topic&watch.Settings != 0 {
		w.watchSettings()
	}
	if topic&(watch.Settings|watch.Skills) != 0 {
		w.readCatalog(w.readSettings())
	}
	if topic&watch.Sessions != 0 {
		w.watchSessions()
		w.bus.Publish(model.Event{Type: model.EventSessionsChanged})
	}
}

// readSettings reads every scope and announces what others have changed. It needs mu.
func (w *Workspace) readSettings() *settingsstore.Snapshot {
	before, now := w.snapshot, w.store.Read()
	if now == before || w.closed {
		return now
	}
	w.snapshot = now
	if now.Trusted != before.Trusted {
		w.log.Info("trust changed", "trusted", now.Trusted)
		w.endGeneration(errGenerationClosed)
		w.generation, w.endGeneration = context.WithCancelCause(context.Background())
		if !now.Trusted {
			w.background.Go(func() { w.hub.Child.Stop(false) })
		}
	}

	var announcements []model.Event
	for _, change := range w.unpublished() {
		announcements = append(announcements, model.Event{Type: model.EventSettingsChanged, Data: events.Encode(change)})
	}
	otherwiseChanged := !slices.Equal(now.Problems, before.Problems) || len(now.Settings.Effective()) != len(before.Settings.Effective())
	if announcements == nil && otherwiseChanged {
		announcements = []model.Event{{Type: model.EventSkillsChanged}}
	}
	if announcements != nil {
		w.announceOutsideEdit(announcements)
	}
	return now
}

// unpublished returns the lists that differ from what events have told, and
// counts them as told. A broken file's lists are unknown, not empty. It needs mu.
func (w *Workspace) unpublished() []model.SettingsChange {
	var changes []model.SettingsChange
	for i, scope := range w.snapshot.Settings {
		if !w.snapshot.Understood(scope.Scope) {
			continue
		}
		for _, list := range scope.ChangedLists(w.published[i]) {
			changes = append(changes, model.SettingsChange{Key: list.Setting(), Value: scope.Texts(list), Scope: scope.Scope})
		}
		w.published[i] = scope
	}
	return changes
}

// readCatalog returns the installed skills and announces a change in them. It needs mu.
func (w *Workspace) readCatalog(snapshot *settingsstore.Snapshot) *model.Catalog {
	if w.closed && w.catalog != nil {
		return w.catalog
	}
	before := w.catalog
	if w.catalog = w.scanner.Current(snapshot); before != nil && w.catalog != before {
		w.announceOutsideEdit([]model.Event{{Type: model.EventSkillsChanged}})
	}
	return w.catalog
}

// announceOutsideEdit publishes first, since the events carry no counts to wait
// for. Other skillpanel processes see the edit for themselves. It needs mu.
func (w *Workspace) announceOutsideEdit(announcements []model.Event) {
	if w.watcher == nil {
		return
	}
	turn, generation, refresh := w.takeTurn(), w.generation, w.snapshot.QwenCanRead()
	w.background.Go(func() {
		w.publish(generation, turn, announcements)
		if refresh {
			w.hub.Refresh(sessions.Unwatched)
		}
	})
}
