package sessions

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// tieToParent has the kernel kill the agent if we are killed.
func tieToParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// startToken tells a process from a later one with its pid, in the form that Qwen
// Code records. It is "" unless the process is alive and this user's.
func startToken(pid int) string {
	path := "/proc/" + strconv.Itoa(pid)
	info, err := os.Stat(path)
	if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return ""
	}
	stat, _ := os.ReadFile(path + "/stat") // no fields, if it has just exited
	const state, startTime = 0, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTime || fields[state] == "Z" {
		return ""
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(boot)) + ":" + fields[startTime]
}

// isRunning reports whether a process of this user has the pid and, if one was
// recorded, the start token.
func isRunning(pid int, recordedToken string) bool {
	token := startToken(pid)
	return token != "" && (recordedToken == "" || token == recordedToken)
}
