package safefile

import (
	"context"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Guard is the right to replace one file.
type Guard struct {
	// BeforeStep, if set, runs before each step of a write and can fail it.
	BeforeStep func(Step) error

	path   string
	target string       // path, with links followed
	lock   *flock.Flock // nil while the file's folder does not exist
}

// Lock waits for the right to replace the file at an absolute path. It locks the
// folder of the file that the path resolves to, because a lock on the file itself
// would be lost at the rename. It creates nothing.
func Lock(ctx context.Context, path string) (*Guard, error) {
	target, err := Resolve(path, nil)
	if err != nil {
		return nil, err
	}
	guard := &Guard{path: path, target: target}
	lock := folderLock(filepath.Dir(target))
	if err := Acquire(ctx, lock); IsMissing(err) {
		return guard, nil
	} else if err != nil {
		return nil, err
	}
	guard.lock = lock
	_ = os.Remove(guard.tempPath()) // left by a writer that was killed, if it is there
	return guard, nil
}

// Acquire takes an exclusive lock. It queues in the kernel instead of polling,
// so that a busy process cannot starve the others.
func Acquire(ctx context.Context, lock *flock.Flock) error {
	if locked, err := lock.TryLock(); locked || err != nil {
		return err
	}
	acquired := make(chan error)
	go func() {
		err := lock.Lock()
		select {
		case acquired <- err:
		case <-ctx.Done():
			_ = lock.Unlock()
		}
	}()
	select {
	case err := <-acquired:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Unlock gives the right up.
func (g *Guard) Unlock() {
	if g.lock != nil {
		_ = g.lock.Unlock() // closing the descriptor frees it in any case
	}
}

// tempPath can be fixed because only the lock's holder uses it.
func (g *Guard) tempPath() string {
	return filepath.Join(filepath.Dir(g.target), "."+filepath.Base(g.target)+".skillpanel-tmp")
}
