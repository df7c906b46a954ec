package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

// folderLock uses a side file, because Windows cannot lock a folder.
func folderLock(folder string) *flock.Flock {
	return flock.New(filepath.Join(folder, ".skillpanel.lock"))
}

// deniesWriting leaves access lists to the rename, which honours them.
// On a folder, the read-only attribute means nothing.
func deniesWriting(_ string, info fs.FileInfo) bool {
	return !info.IsDir() && info.Mode().Perm()&0o222 == 0
}

// copyAccess has nothing to do: the new file inherits its folder's access list.
func copyAccess(*os.File, string, fs.FileInfo) error { return nil }

// syncFolder has nothing to do: Windows cannot flush a folder.
func syncFolder(string) error { return nil }

// swapIn starts over while a reader has the file open, which makes Windows refuse the rename.
func swapIn(temp, target string, _, _ Contents) error {
	err := os.Rename(temp, target)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return ErrChanged
	}
	return err
}

// keepLateSave has nothing to do: the rename has destroyed the replaced file.
func keepLateSave(_, _ string, _, _ Contents) error { return nil }
