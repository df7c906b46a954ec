package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrChanged means that the file is no longer what was read, and nothing was
// written. Unlock, and start over.
var ErrChanged = errors.New("another program keeps changing the file")

// Step is one step of a write.
type Step string

// The steps, in order.
const (
	StepCreate     Step = "create a temporary file"
	StepWrite      Step = "write"
	StepSync       Step = "flush to disk"
	StepRename     Step = "rename into place"
	StepSyncFolder Step = "flush the folder"
)

// Replace puts data in the place of what was read under this lock, and returns
// the new file. If it fails, the file is as it was.
func (g *Guard) Replace(old Contents, data []byte) (Contents, error) {
	if g.lock == nil {
		return Contents{}, g.makeFolder()
	}
	if old.Info != nil {
		// Mode and owner may be newer than the read.
		current, err := os.Stat(g.target)
		if err != nil || !os.SameFile(current, old.Info) {
			return Contents{}, ErrChanged
		}
		old.Info = current
		if errors.Is(CheckWritable(g.target), fs.ErrPermission) {
			return Contents{}, errors.New("the file is read-only for this user; check its mode and owner") // a rename would replace it regardless
		}
	}
	if err := CheckWritable(filepath.Dir(g.target)); errors.Is(err, fs.ErrPermission) {
		return Contents{}, errors.New("its folder is read-only for this user; check its mode and owner")
	}
	written, err := g.put(old, data)
	if err != nil {
		return Contents{}, err
	}
	defer os.Remove(g.tempPath())
	if err := g.step(StepSyncFolder, func() error { return syncFolder(filepath.Dir(g.target)) }); err != nil {
		// The caller will report a failure, so the change must not stand.
		if old.Info == nil {
			return Contents{}, errors.Join(err, os.Remove(g.target))
		}
		_ = os.Remove(g.tempPath()) // the replaced file, if it was kept
		_, undoErr := g.put(written, old.Data)
		return Contents{}, errors.Join(err, undoErr)
	}
	return written, keepLateSave(g.tempPath(), g.target, old, written)
}

// makeFolder makes the path's own folder, never the missing folder that a link
// points into, which may be a disk that is not mounted.
func (g *Guard) makeFolder() error {
	folder := filepath.Dir(g.path)
	if err := os.Mkdir(folder, 0o777); err == nil { //nolint:gosec // the umask decides, as for any project folder
		return errors.Join(ErrChanged, syncFolder(filepath.Dir(folder)))
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := os.Stat(filepath.Dir(g.target)); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is missing or is not a folder", filepath.Dir(g.target))
	}
	return ErrChanged
}

// put may leave the replaced file at the temporary path, but only if it succeeds.
func (g *Guard) put(old Contents, data []byte) (Contents, error) {
	info, err := g.writeTemp(old, data)
	if errors.Is(err, fs.ErrExist) || IsMissing(err) {
		return Contents{}, ErrChanged // the folder was replaced under the lock
	}
	written := Contents{data, info}
	if err == nil {
		err = g.step(StepRename, func() error {
			if !g.stillGuards() || !holds(g.target, old) {
				return ErrChanged
			}
			return swapIn(g.tempPath(), g.target, old, written)
		})
	}
	if err != nil {
		_ = os.Remove(g.tempPath())
	}
	return written, err
}

func (g *Guard) writeTemp(old Contents, data []byte) (info fs.FileInfo, err error) {
	mode := fs.FileMode(0o666)
	if old.Info != nil {
		mode = 0o600 // private until it has the old file's owner and mode
	}
	var temp *os.File
	if err := g.step(StepCreate, func() (err error) {
		temp, err = os.OpenFile(g.tempPath(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		return err
	}); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, temp.Close()) }()
	if old.Info != nil {
		if err := copyAccess(temp, g.target, old.Info); err != nil {
			return nil, err
		}
	}
	if err := g.step(StepWrite, func() error { _, err := temp.Write(data); return err }); err != nil {
		return nil, err
	}
	if err := g.step(StepSync, temp.Sync); err != nil {
		return nil, err
	}
	return temp.Stat()
}

func (g *Guard) step(step Step, do func() error) (err error) {
	if g.BeforeStep != nil {
		err = g.BeforeStep(step)
	}
	if err == nil {
		err = do()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	return nil
}

// stillGuards reports whether the path still leads into the folder that is locked.
func (g *Guard) stillGuards() bool {
	locked, lockErr := g.lock.Stat()
	current, err := os.Stat(g.lock.Path())
	return lockErr == nil && err == nil && os.SameFile(locked, current) && Real(g.path) == g.target
}

// holds reports whether the path has the very file that was read, unchanged.
func holds(path string, want Contents) bool {
	got, err := Read(path, int64(len(want.Data)))
	if err != nil || got.Info == nil || want.Info == nil {
		return err == nil && got.Info == nil && want.Info == nil
	}
	return os.SameFile(got.Info, want.Info) && bytes.Equal(got.Data, want.Data)
}

// CheckWritable fails for a file or folder that is missing or read-only, even for root.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	if err == nil && deniesWriting(path, info) {
		return fs.ErrPermission
	}
	return err
}
