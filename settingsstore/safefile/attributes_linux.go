package safefile

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// copyAttributes carries extended attributes over, access lists among them. One
// that this user may not set is the system's to assign.
func copyAttributes(file *os.File, oldPath string) {
	if size, err := unix.Listxattr(oldPath, nil); err != nil || size == 0 {
		return
	}
	buffer := make([]byte, 64<<10) // the kernel's limit for a list and for a value
	size, err := unix.Listxattr(oldPath, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		if size, err := unix.Getxattr(oldPath, name, buffer); err == nil {
			_ = unix.Fsetxattr(int(file.Fd()), name, buffer[:size], 0)
		}
	}
}
