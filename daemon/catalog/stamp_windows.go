package catalog

import (
	"io/fs"
	"os"
)

func stampOf(path string, onLink func()) (stamp, error) {
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		onLink()
		info, err = os.Stat(path)
	}
	if err != nil {
		return stamp{}, err
	}
	return stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}
