// Package watch tells when files change, including files that do not exist yet
// and files reached through links. When the system runs out of watches, it says so
// and falls back to a timer. A network file system sends no event for a change
// made on another machine.
package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// Topic is a set of things to watch for.
type Topic uint8

// The topics.
const (
	Settings Topic = 1 << iota
	Skills
	Sessions

	everything = Settings | Skills | Sessions
)

// IgnoredPrefix starts the names of the folders that we make to wake a terminal session.
const IgnoredPrefix = ".skillpanel-nudge"

const (
	// burst lets the events of one save arrive together.
	burst = 4 * time.Millisecond
	// pollInterval applies only while watches cannot be had.
	pollInterval = time.Second
)

// Watcher gathers changes by topic. A nil Watcher watches nothing and says that
// anything may have changed.
type Watcher struct {
	notify  *fsnotify.Watcher // nil if the system had none to give
	barrier *barrier
	wake    chan struct{}
	closed  chan struct{}
	running sync.WaitGroup

	mu      sync.Mutex
	dirs    map[string]*interest
	stale   Topic // changed since the last Take
	pending Topic // changed since the last callback
	moved   []string
	failure error
}

// interest is what matters in one folder.
type interest struct {
	anyName Topic
	names   []namedInterest
	armed   bool
	rearm   bool // the system may still hold a watch on an older folder at this path
}

type namedInterest struct {
	name  string
	topic Topic
}

// New starts a watcher, which calls changed from one goroutine. It keeps a file
// at markerPath while it runs.
func New(markerPath string, changed func(Topic)) *Watcher {
	w := &Watcher{wake: make(chan struct{}, 1), closed: make(chan struct{}), dirs: map[string]*interest{}}
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		w.fail(err)
	} else {
		w.notify, w.barrier = notify, newBarrier(notify, markerPath)
		w.running.Go(w.receive)
	}
	w.running.Go(func() { w.deliver(changed) })
	return w
}

// Close stops the watcher and waits for its callback to return.
func (w *Watcher) Close() {
	if w == nil {
		return
	}
	close(w.closed)
	if w.notify != nil {
		w.barrier.remove()
		_ = w.notify.Close() // nothing is left to do with its error
	}
	w.running.Wait()
}

// File watches a path and every link on the way to it, and returns its real path.
// Call it before reading the file, and again after each change.
func (w *Watcher) File(path string, topic Topic) string {
	var visit func(dir, name string)
	if w != nil {
		visit = func(dir, name string) { w.Name(dir, name, topic) }
	}
	if resolved, err := safefile.Resolve(path, visit); err == nil {
		return resolved
	}
	return path
}

// Dir is File for a folder and all that is directly in it.
func (w *Watcher) Dir(path string, topic Topic) string {
	resolved := w.File(path, topic)
	w.Name(resolved, "", topic)
	return resolved
}

// Name watches one name, in any case, in a folder given by its real path. The
// empty name means every name.
func (w *Watcher) Name(dir, name string, topic Topic) {
	if w == nil || w.notify == nil {
		return
	}
	w.mu.Lock()
	in := w.dirs[dir]
	if in == nil {
		in = &interest{}
		w.dirs[dir] = in
	}
	if named := (namedInterest{name, topic}); name == "" {
		in.anyName |= topic
	} else if !slices.Contains(in.names, named) {
		in.names = append(in.names, named)
	}
	armed, rearm := in.armed, in.rearm
	in.armed, in.rearm = true, true
	w.mu.Unlock()
	if armed {
		return
	}

	if rearm {
		_ = w.notify.Remove(dir) // it has often gone with its folder
	}
	err := w.notify.Add(dir)
	if err == nil {
		return
	}
	w.mu.Lock()
	in.armed = false
	w.mu.Unlock()
	// A folder that is missing or closed to us is watched through its parent.
	if !safefile.IsMissing(err) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fsnotify.ErrClosed) {
		w.fail(err)
	}
}

// Take reports whether anything under the topic has changed since the last Take,
// counting changes whose events are still on their way. No other call may overlap it.
func (w *Watcher) Take(topic Topic) bool {
	if w == nil {
		return true
	}
	// Only Linux reports every change, and in one queue with the barrier's event.
	caughtUp := runtime.GOOS == "linux" && w.barrier.wait(w.closed)
	w.dropMoved()
	w.mu.Lock()
	defer w.mu.Unlock()
	changed := w.stale&topic != 0
	w.stale &^= topic
	return changed || !caughtUp || w.failure != nil
}

// dropMoved removes the watches on folders that have moved. Under its new path the
// same folder would get the same watch, whose events carry the old path.
func (w *Watcher) dropMoved() {
	w.mu.Lock()
	moved := slices.DeleteFunc(w.moved, func(dir string) bool { return w.dirs[dir] != nil && w.dirs[dir].armed })
	w.moved = nil
	w.mu.Unlock()
	for _, dir := range moved {
		_ = w.notify.Remove(dir) // it may have gone by itself
	}
}

// fail gives up on events, for the given cause, and turns to the timer.
func (w *Watcher) fail(cause error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.failure = fmt.Errorf("files cannot be watched (%s), so they are checked every %s", safefile.Cause(cause), pollInterval)
		w.mark(everything)
	}
}

// Failure says why the watcher is on the timer, or nil.
func (w *Watcher) Failure() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failure
}

func (w *Watcher) mark(topic Topic) {
	if topic == 0 {
		return
	}
	w.stale |= topic
	w.pending |= topic
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Watcher) receive() {
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			if !w.barrier.notice(event) {
				w.handle(event)
			}
		case <-w.notify.Errors:
			// Events were lost, so no watch can be trusted to be in place.
			w.mu.Lock()
			w.disarmUnder("")
			w.mark(everything)
			w.mu.Unlock()
		}
	}
}

func (w *Watcher) handle(event fsnotify.Event) {
	path := filepath.Clean(event.Name)
	dir, name := filepath.Dir(path), filepath.Base(path)
	if strings.HasPrefix(name, IgnoredPrefix) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if in := w.dirs[dir]; in != nil {
		w.mark(in.topicOf(name))
	}
	if in := w.dirs[path]; in != nil && !event.Has(fsnotify.Write) {
		w.mark(in.topics())
		in.armed = false
		switch {
		case event.Has(fsnotify.Remove):
			delete(w.dirs, path)
		case event.Has(fsnotify.Rename):
			w.disarmUnder(path + string(os.PathSeparator)) // their watches have moved away with it
		}
	}
}

func (w *Watcher) disarmUnder(prefix string) {
	for dir, in := range w.dirs {
		if strings.HasPrefix(dir, prefix) {
			in.armed, w.moved = false, append(w.moved, dir)
			w.mark(in.topics())
		}
	}
}

func (in *interest) topicOf(name string) Topic {
	topic := in.anyName
	for _, named := range in.names {
		if strings.EqualFold(named.name, name) {
			topic |= named.topic
		}
	}
	return topic
}

func (in *interest) topics() Topic {
	topic := in.anyName
	for _, named := range in.names {
		topic |= named.topic
	}
	return topic
}

func (w *Watcher) deliver(changed func(Topic)) {
	var poll <-chan time.Time
	for {
		var topic Topic
		select {
		case <-w.closed:
			return
		case <-poll:
			topic = everything
		case <-w.wake:
			time.Sleep(burst)
		}
		w.mu.Lock()
		topic, w.pending = topic|w.pending, 0
		if w.failure != nil && poll == nil {
			poll = time.Tick(pollInterval)
		}
		w.mu.Unlock()
		if topic != 0 {
			changed(topic)
		}
	}
}
