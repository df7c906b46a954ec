package sessions_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fsnotify/fsnotify"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

// deadPID is above the highest pid of any system.
const deadPID = 1<<31 - 1

// announceQwenServe stands in for a `qwen serve` with one session, and counts its refreshes.
func announceQwenServe(p *daemontest.Project, port, pid int, workspace string) *atomic.Int32 {
	var refreshes atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(p.T, "Bearer its-token", r.Header.Get("Authorization"))
		if strings.HasSuffix(r.URL.Path, "/skills/refresh") {
			refreshes.Add(1)
		}
		fmt.Fprint(w, `{"sessionsRefreshed": 1, "sessionsFailed": 0, "sessions": [{"sessionId": "s"}], "availableCommands": []}`)
	}))
	p.T.Cleanup(server.Close)
	p.Write(fmt.Sprintf("home/.qwen/daemon/daemon-%d-%d.token", port, pid), "its-token\n")
	p.Save(fmt.Sprintf("home/.qwen/daemon/daemon-%d.json", port),
		fmt.Sprintf(`{"pid": %d, "port": %d, "url": %q, "auth": "token", "workspaces": [%q]}`, pid, port, server.URL, workspace))
	return &refreshes
}

func TestABatchRefreshesEachHolderOnceWithTwoPanelsOpen(t *testing.T) {
	p := daemontest.NewProject(t)
	names := p.Generate(100)
	qwen := announceQwenServe(p, 1, os.Getpid(), p.Workspace)
	owner, panel, otherPanel := p.Serve(), p.Serve(), p.Serve()
	owner.Open()
	feeds := []*daemontest.Feed{owner.Follow(), otherPanel.Follow()}

	require.Equal(t, model.Reach{Activation: model.Applied, SessionsRefreshed: 2}, panel.Toggle(false, names...).Reach)
	require.Equal(t, model.Reach{Activation: model.Applied}, otherPanel.Toggle(false, names...).Reach)
	for _, feed := range feeds {
		require.Equal(t, names, feed.NextChange().Value)
	}
	for _, s := range []*daemontest.Server{owner, panel, otherPanel} {
		require.Equal(t, 2, daemontest.Must(s.RefreshLiveSessions(t.Context())).SessionsRefreshed, "each has the same counts")
	}
	require.Equal(t, []int{1, 1}, []int{p.RefreshCount(), int(qwen.Load())})
}

func TestAfterAnOutsideEditOneProcessRefreshesQwenServe(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	qwen := announceQwenServe(p, 1, os.Getpid(), p.Workspace)
	panels := []*daemontest.Server{p.Serve(), p.Serve()}
	p.Declare(sandbox.Settings, `"disabled": ["a"]`)
	daemontest.Await(t, true, func() bool { return qwen.Load() > 0 })
	for _, panel := range panels {
		daemontest.Must(panel.RefreshLiveSessions(t.Context()))
	}
	require.EqualValues(t, 1, qwen.Load())
}

func TestIdlePanelsDeadDaemonsAndOtherProjectsGiveDeferred(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	other, dead := announceQwenServe(p, 1, os.Getpid(), p.Path("other")), announceQwenServe(p, 2, deadPID, p.Workspace)
	announceTerminal(p, deadPID)
	p.Serve()
	require.Equal(t, model.Reach{Activation: model.Deferred}, p.Serve().Toggle(false, "a").Reach)
	require.Zero(t, other.Load()+dead.Load())
}

func announceTerminal(p *daemontest.Project, pid int) {
	p.Save(fmt.Sprintf("home/.qwen/sessions/%d.json", pid), fmt.Sprintf(`{"kind": "tui", "pid": %d, "cwd": %q, "sessionId": "t"}`, pid, p.Workspace))
}

func TestATerminalSessionIsNudgedOnceAndCausesNoLoop(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	p.Skill(sandbox.UserSkills, "mine", "A user skill")
	announceTerminal(p, os.Getpid())
	terminal := daemontest.Must(fsnotify.NewWatcher())
	defer terminal.Close()
	require.NoError(t, terminal.Add(p.Path(sandbox.UserSkills)))
	panel, otherPanel := p.Serve(), p.Serve()

	require.Equal(t, model.Reach{Activation: model.Deferred, SessionsNotified: 1}, panel.Toggle(false, "a").Reach)
	daemontest.Await(t, states(model.SessionNotified), otherPanel.States)
	require.Equal(t, []fsnotify.Op{fsnotify.Create, fsnotify.Remove}, []fsnotify.Op{(<-terminal.Events).Op, (<-terminal.Events).Op})

	for _, s := range []*daemontest.Server{panel, otherPanel} {
		daemontest.Must(s.RefreshLiveSessions(t.Context()))
		s.Stop() // which waits for any nudge that is due
	}
	p.Write(sandbox.UserSkills+"/end", "")
	require.Equal(t, p.Path(sandbox.UserSkills+"/end"), (<-terminal.Events).Name)
	require.Equal(t, []string{"end", "mine"}, p.Entries(sandbox.UserSkills))
}
