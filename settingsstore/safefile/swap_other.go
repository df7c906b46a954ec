//go:build unix && !linux

package safefile

import "os"

func swapIn(temp, target string, _, _ Contents) error { return os.Rename(temp, target) }
