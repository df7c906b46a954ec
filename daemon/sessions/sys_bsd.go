//go:build unix && !linux

package sessions

import (
	"os/exec"
	"syscall"
)

// tieToParent relies on the agent's exiting when its input closes.
func tieToParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func startToken(int) string { return "" }

// isRunning reports whether a process that this user may signal has the pid.
func isRunning(pid int, _ string) bool { return pid > 0 && syscall.Kill(pid, 0) == nil }
