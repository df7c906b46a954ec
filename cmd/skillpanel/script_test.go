//go:build unix

package main

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillpanel/skillpanel/daemon/sandbox"
)

// TestCommands runs each story in testdata in the demo's project. There,
// "exits N ARGS" runs skillpanel and checks its exit status.
func TestCommands(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			sample := sandbox.New(env.WorkDir)
			sample.AddSample()
			env.Cd, env.Vars = sample.Workspace, append(env.Vars, sample.Environ()...)
			env.Setenv("PATH", filepath.Dir(binary))
			return sample.Err()
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status := "0"
				if exit, failed := ts.Exec("skillpanel", args[1:]...).(interface{ ExitCode() int }); failed {
					status = strconv.Itoa(exit.ExitCode())
				}
				if status != args[0] {
					ts.Fatalf("exit status %s, not %s", status, args[0])
				}
			},
		},
	})
}
