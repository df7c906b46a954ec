//go:build unix && qwen

package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

// requireReached turns zebra off and on from another process.
func (p qwenProject) requireReached(want model.Reach, offered func() bool) {
	p.T.Helper()
	daemontest.Await(p.T, true, offered)
	for _, command := range []string{"disable", "enable"} {
		require.Equal(p.T, want, runJSON[model.BatchReply](p.project, command, "zebra").Reach)
		daemontest.Await(p.T, command == "enable", offered)
	}
}

func offersZebra(t *testing.T, remote *daemontest.Remote) func() bool {
	remote.Open()
	id := remote.Open().SessionID
	return func() bool {
		commands := daemontest.Must(remote.SessionCommands(t.Context(), id)).AvailableCommands
		return gjson.GetBytes(commands, `#(name=="zebra")`).Exists()
	}
}

func TestQwenAsOurChildIsReached(t *testing.T) {
	p := withQwen(newProject(t, "zebra"))
	p.requireReached(model.Reach{Activation: model.Applied, SessionsRefreshed: 2}, offersZebra(t, p.serve().Remote))
	require.Equal(t, model.SessionConfirmed, p.liveSessions()[0].State)
}

func TestQwenBehindTheTapIsReached(t *testing.T) {
	p := withQwen(newProject(t, "zebra"))
	_, offered := p.editor(p.qwen, "--acp").open(p.Workspace, "zebra")
	p.requireReached(model.Reach{Activation: model.Applied, SessionsRefreshed: 1}, offered)
}

func TestQwenServeIsReached(t *testing.T) {
	p := withQwen(newProject(t, "zebra"))
	p.requireReached(model.Reach{Activation: model.Applied, SessionsRefreshed: 2}, offersZebra(t, p.qwenServe()))
}

func TestQwenServeWithoutASessionHereIsDeferred(t *testing.T) {
	p := withQwen(newProject(t, "zebra"))
	qwen := p.qwenServe()
	require.Equal(t, model.Reach{Activation: model.Deferred}, runJSON[model.BatchReply](p.project, "disable", "zebra").Reach)
	require.Equal(t, model.StatusOff, qwen.Row("zebra").Status)

	qwen.Open()
	p.Write("other/README", "")
	p.panel(80, 24, "-w", p.Path("other")).see("● live")
	p.panel(80, 24, "-w", p.Path("other")).see("● live")
	require.Equal(t, model.Reach{Activation: model.Deferred}, runJSON[model.BatchReply](p.project, "disable", "-f", "zebra", "-w", p.Path("other")).Reach)
}

func TestQwenIsShownToNeedARestartAfterASystemFileChanges(t *testing.T) {
	p := withQwen(newProject(t, "zebra"))
	d := p.serve()
	d.Open()
	p.Declare(sandbox.SystemSettings, `"disabled": ["zebra"]`)
	daemontest.Await(t, []model.SessionState{model.SessionNeedsRestart}, d.States)
}

const qwenPrompt = "Type your message"

func TestQwenInATerminalIsNotified(t *testing.T) {
	for name, folder := range map[string]string{"with a project skills folder": sandbox.Skills, "without": sandbox.UserSkills} {
		t.Run(name, func(t *testing.T) {
			p := withQwen(newProject(t))
			p.Skill(folder, "zebra", "Has stripes")
			p.Skill(folder, "zebu", "Has a hump")
			tmux := []string{"-S", p.Path("tmux"), "-f", "/dev/null"}
			s := p.terminal(p.command("tmux", append(tmux, "new-session", p.qwen)...), 120, 40, true)
			defer func() {
				p.output(p.command("tmux", append(tmux, "kill-server")...))
				daemontest.Await(t, 0, func() int { return len(p.liveSessions()) })
			}()
			daemontest.Await(t, 1, func() int { return len(p.liveSessions()) })
			s.see(qwenPrompt).press("/zeb").see("Has a hump")

			p.requireReached(model.Reach{Activation: model.Deferred, SessionsNotified: 1}, func() bool {
				return shows("Has stripes")(s.see("Has a hump").screen())
			})
			require.ElementsMatch(t, []string{"zebra", "zebu"}, slices.Concat(p.Entries(sandbox.Skills), p.Entries(sandbox.UserSkills)))
			require.Equal(t, folder == sandbox.Skills, slices.Contains(p.Entries("home/shop/.qwen"), "skills"))
		})
	}
}
