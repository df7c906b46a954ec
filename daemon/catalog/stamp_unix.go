//go:build unix

package catalog

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// stampOf includes the change time, which no program can set back.
func stampOf(path string, onLink func()) (stamp, error) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	if err == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		onLink()
		err = unix.Stat(path, &stat)
	}
	if err != nil {
		return stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return stamp{Inode: stat.Ino, Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano()}, nil
}
