//go:build unix && !linux

package safefile

import "os"

func swapIn(temp, target string, _, _ Contents) error { return os.Rename(temp, target) }

// keepLateSave has nothing to do: the rename has destroyed the replaced file.
func keepLateSave(_, _ string, _, _ Contents) error { return nil }
