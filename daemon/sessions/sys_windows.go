package sessions

import (
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

// tieToParent relies on the agent's exiting when its input closes.
func tieToParent(*exec.Cmd) {}

func killGroup(cmd *exec.Cmd) { _ = cmd.Process.Kill() }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

func startToken(int) string { return "" }

// isRunning reports whether a process that this user may inspect has the pid.
func isRunning(pid int, _ string) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing to do about it
	event, err := windows.WaitForSingleObject(process, 0)
	return err == nil && event == uint32(windows.WAIT_TIMEOUT)
}
