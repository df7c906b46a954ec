//go:build unix

package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

func folderLock(folder string) *flock.Flock {
	return flock.New(folder, flock.SetFlag(os.O_RDONLY|unix.O_DIRECTORY))
}

func deniesWriting(path string, info fs.FileInfo) bool {
	return info.Mode().Perm()&0o222 == 0 || errors.Is(unix.Access(path, unix.W_OK), fs.ErrPermission)
}

// copyAccess gives the new file the old one's owner, attributes and mode.
func copyAccess(file *os.File, oldPath string, old fs.FileInfo) error {
	owner := old.Sys().(*syscall.Stat_t)
	if err := file.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
		return fmt.Errorf("cannot keep the file's owner (%d:%d): %s; make the file yours, or toggle as its owner", owner.Uid, owner.Gid, Cause(err))
	}
	copyAttributes(file, oldPath)
	return file.Chmod(old.Mode())
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	// Some network and virtual file systems cannot flush a folder at all.
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
