package safefile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// swapIn exchanges the two files instead of renaming one over the other, so that
// a save which slipped in after the last check is still there to be put back.
func swapIn(temp, target string, old, written Contents) error {
	if openForWriting(target) {
		return ErrChanged
	}
	flags := uint(unix.RENAME_EXCHANGE)
	if old.Info == nil {
		flags = unix.RENAME_NOREPLACE
	}
	switch err := unix.Renameat2(unix.AT_FDCWD, temp, unix.AT_FDCWD, target, flags); {
	case errors.Is(err, unix.EEXIST), errors.Is(err, unix.ENOENT):
		return ErrChanged
	case errors.Is(err, unix.EINVAL), errors.Is(err, errors.ErrUnsupported):
		return os.Rename(temp, target) // this file system has only the plain rename
	case err != nil || old.Info == nil:
		return err
	}
	return putBackIfSaved(temp, target, old, written)
}

// keepLateSave looks at the replaced file once more, for a program that had found
// it before the exchange but was held up in opening it.
func keepLateSave(temp, target string, old, written Contents) error {
	if replaced, err := os.Lstat(temp); err == nil && os.SameFile(replaced, old.Info) {
		return putBackIfSaved(temp, target, old, written)
	}
	return nil
}

func putBackIfSaved(temp, target string, old, written Contents) error {
	if untouched(temp, old) {
		return nil
	}
	err := unix.Renameat2(unix.AT_FDCWD, temp, unix.AT_FDCWD, target, unix.RENAME_EXCHANGE)
	// A second save that landed between the two exchanges is the newer one.
	if err != nil || !untouched(temp, written) {
		return errors.Join(ErrChanged, os.Rename(temp, target))
	}
	return ErrChanged
}

func untouched(path string, want Contents) bool { return !openForWriting(path) && holds(path, want) }

// openForWriting reports whether some program is in the middle of saving the
// file in place. The kernel refuses a read lease on such a file.
func openForWriting(path string) bool {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd) // which ends the lease
	if _, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); !errors.Is(err, unix.EAGAIN) {
		return false
	}
	// Network file systems refuse leases for reasons of their own.
	var fs unix.Statfs_t
	if unix.Fstatfs(fd, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) { //nolint:gosec // the field is signed on some processors; the numbers have 32 bits
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}
