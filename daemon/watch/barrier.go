package watch

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// barrierTimeout is far above the usual wait, which is tens of microseconds.
const barrierTimeout = 250 * time.Millisecond

// barrier finds out when all earlier events have been handled: it touches a file
// of its own, whose event queues up behind them.
type barrier struct {
	notify  *fsnotify.Watcher
	path    string
	placed  bool
	touched chan struct{}
}

func newBarrier(notify *fsnotify.Watcher, path string) *barrier {
	return &barrier{notify: notify, path: path, touched: make(chan struct{}, 1)}
}

// wait reports whether every change made before the call has been noticed.
func (b *barrier) wait(closed <-chan struct{}) bool {
	if b == nil {
		return false
	}
	if !b.placed {
		err := errors.Join(os.MkdirAll(filepath.Dir(b.path), 0o700), os.WriteFile(b.path, nil, 0o600), b.notify.Add(b.path))
		if b.placed = err == nil; !b.placed {
			return false
		}
	}
	select {
	case <-b.touched: // left over from a wait that gave up
	default:
	}
	if now := time.Now(); os.Chtimes(b.path, now, now) == nil {
		select {
		case <-b.touched:
			return true
		case <-closed:
		case <-time.After(barrierTimeout):
		}
	}
	b.placed = false
	return false
}

// notice reports whether the event is the barrier's own.
func (b *barrier) notice(event fsnotify.Event) bool {
	if event.Name != b.path {
		return false
	}
	select {
	case b.touched <- struct{}{}:
	default:
	}
	return true
}

func (b *barrier) remove() { _ = os.Remove(b.path) }
