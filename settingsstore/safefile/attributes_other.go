//go:build unix && !linux

package safefile

import "os"

func copyAttributes(*os.File, string) {}
