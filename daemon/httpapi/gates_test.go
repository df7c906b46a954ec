package httpapi_test

import (
	"bytes"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/httpapi"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

func TestSingleBatchApplyAndWebsocketShareEveryGate(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	p.SetTrust("TRUST_FOLDER")
	p.Write("untrusted/README", "")
	s := p.Serve()
	daemontest.Must(s.AddWorkspace(t.Context(), p.Path("untrusted")))

	for route, body := range map[string]string{
		single("a"): on, batch: `{"skillNames": ["a"], "enabled": true}`, apply: `{"enable": ["a"]}`, "GET /workspace/events": "",
	} {
		send := func(route string, headers ...string) answer {
			if body == "" {
				headers = append(headers, upgrade...)
			}
			return call(t, s, route, body, headers...)
		}
		in := func(dir string) string {
			return strings.Replace(route, "/workspace", "/workspaces/"+url.PathEscape(p.Path(dir)), 1)
		}
		require.Contains(t, []int{101, 200}, send(route, "Origin: "+s.URL).status)
		send(route, "Host: rebound.test").requireError(t, 403, "forbidden_host")
		send(route, "Origin: http://other.test").requireError(t, 403, "forbidden_origin")
		send(route, "Origin: http://127.0.0.1:1").requireError(t, 403, "forbidden_origin")
		send(route, "Origin: null").requireError(t, 403, "forbidden_origin")
		send(route, "Authorization: ").requireError(t, 401, "unauthorized")
		send(route, "Authorization: Bearer "+daemontest.Token[1:]).requireError(t, 401, "unauthorized")
		send(route, "Authorization: Basic "+daemontest.Token).requireError(t, 401, "unauthorized")
		send(route, "X-Qwen-Client-Id: nobody").requireError(t, 400, "invalid_client_id")
		send(in("untrusted")).requireError(t, 403, "untrusted_workspace")
		send(in("home")).requireError(t, 400, "workspace_mismatch")
	}
}

func TestAClientIDIsGoodOnlyInTheWorkspaceThatIssuedIt(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	p.Write("second/README", "")
	s := p.Serve()
	second := daemontest.Must(s.AddWorkspace(t.Context(), p.Path("second")))
	c := s.As(s.Open().ClientID)
	_, err := c.Workspace(second.ID).SetSkillEnabled(t.Context(), "a", false)
	require.ErrorIs(t, err, model.ErrInvalidClientID)
	require.True(t, daemontest.Must(c.SetSkillEnabled(t.Context(), "a", false)).Changed)
}

func TestWorkspacesHaveTheirOwnFilesSessionsAndEvents(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	p.Skill("second/.qwen/skills", "b", "In the second workspace")
	s := p.Serve()
	s.Open()
	feed, second := s.Follow(), s.Workspace(daemontest.Must(s.AddWorkspace(t.Context(), p.Path("second"))).ID)

	require.Equal(t, model.Deferred, daemontest.Must(second.Validating().SetSkillEnabled(t.Context(), "b", false)).Activation)
	require.Contains(t, p.Read("second/.qwen/settings.json"), `"b"`)
	require.NoFileExists(t, p.Path(sandbox.Settings))
	feed.RequireQuiet(s.Remote)

	call(t, s, "POST /workspaces", encode(model.WorkspaceRequest{Cwd: p.Path("second")})).requireError(t, 409, "workspace_exists")
	call(t, s, "POST /workspaces", `{"cwd": "relative"}`).requireError(t, 400, "invalid_request")
	require.ErrorIs(t, s.RemoveWorkspace(t.Context(), p.Workspace), model.ErrPrimaryWorkspace)
	require.NoError(t, s.RemoveWorkspace(t.Context(), p.Path("second")))
	_, err := second.Skills(t.Context())
	require.ErrorIs(t, err, model.ErrWorkspaceMismatch)
}

func TestTrustChangesWithoutARestart(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	p.Declare(sandbox.Settings, `"disabled": ["mine"]`)
	p.Skill(sandbox.UserSkills, "mine", "A user skill")
	p.SetTrust("DO_NOT_TRUST")
	s := p.Serve()
	require.Equal(t, []string{"mine"}, s.On(), "the workspace's settings and skills are ignored")
	call(t, s, "POST /session", "").requireError(t, 403, "untrusted_workspace")

	p.SetTrust("TRUST_FOLDER")
	require.Equal(t, []string{"a"}, s.On())
	s.Open()

	p.SetTrust("DO_NOT_TRUST")
	call(t, s, single("a"), off).requireError(t, 403, "untrusted_workspace")
	daemontest.Await(t, nil, s.States)
}

func TestTCPAlwaysNeedsAToken(t *testing.T) {
	d := daemon.New(daemon.Options{Env: daemontest.NewProject(t).Env()})
	require.ErrorContains(t, httpapi.New(d, httpapi.Config{}).Serve(daemontest.Must(net.Listen("tcp", "127.0.0.1:0"))), "needs a token")
}

func TestLogsNeverHoldAToken(t *testing.T) {
	var log bytes.Buffer
	s := daemontest.NewProject(t).Serve(func(o *daemon.Options) {
		o.Logger = slog.New(slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	call(t, s, single(daemontest.Token)+"?token="+daemontest.Token, off)
	call(t, s, "GET /"+daemontest.Token, "")
	call(t, s, "GET /health", "", "Authorization: Bearer "+daemontest.Token+"x")
	s.Stop()
	require.Contains(t, log.String(), `"code":"unauthorized"`)
	require.NotContains(t, log.String(), daemontest.Token)
}
