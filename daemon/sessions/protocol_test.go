package sessions_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/agent"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

func TestTheAgentIsToldWhoItsClientIs(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Serve().Open()
	require.Equal(t, "skillpanel", gjson.Get(p.Received("initialize")[0], "clientInfo.name").Str)
}

func TestOnlyAnAgentThatOffersToCloseSessionsIsAskedTo(t *testing.T) {
	for cue, requests := range map[daemontest.Cue]int{daemontest.Behave: 1, daemontest.CannotClose: 0} {
		p := daemontest.NewProject(t, "a")
		p.Cue(cue)
		s := p.Serve()
		s.Open()
		require.NoError(t, s.CloseSession(t.Context(), s.Open().SessionID))
		require.Len(t, p.Received("session/close"), requests)
		require.Equal(t, 1, s.Toggle(false, "a").SessionsRefreshed, "a closed session is not counted")
	}
}

func TestARequestForPermissionThatCrossesACancelIsAnswered(t *testing.T) {
	p := daemontest.NewProject(t, "deploy")
	s := p.Serve()
	id := s.Open().SessionID
	p.Cue(daemontest.AskSlowly)
	after := daemontest.Must(s.Prompt(t.Context(), id, "use deploy")).LastEventID
	daemontest.Await(t, true, p.HasHeld)
	require.NoError(t, s.Cancel(t.Context(), id))
	p.Cue(daemontest.Behave)

	for event, err := range s.SessionEvents(t.Context(), id, after) {
		require.NoError(t, err)
		require.NotEqual(t, model.EventPermissionRequest, event.Type)
		if event.Type == model.EventTurnComplete {
			break
		}
	}
	daemontest.Await(t, `{"outcome":{"outcome":"cancelled"}}`, func() string { return strings.Join(p.Received(""), "") })
}

func TestTheBuiltInAgentAnswersAnUnknownSessionWithNotFound(t *testing.T) {
	request := `{"jsonrpc": "2.0", "id": 1, "method": "session/prompt", "params": {"sessionId": "none", "prompt": []}}`
	var reply bytes.Buffer
	require.NoError(t, agent.Run(t.Context(), settingsstore.NewEnv(nil), strings.NewReader(request), &reply))
	require.EqualValues(t, -32002, gjson.Get(reply.String(), "error.code").Int())
}
