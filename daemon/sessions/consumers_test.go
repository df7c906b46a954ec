package sessions_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

// say runs one turn and returns the agent's text, or why it stopped without any.
// If the agent asks for permission, busy runs first, and then it is given.
func say(t *testing.T, s *daemontest.Server, session model.SessionInfo, text string, busy ...func()) (reply string) {
	t.Helper()
	after := daemontest.Must(s.Prompt(t.Context(), session.SessionID, text)).LastEventID
	for event, err := range s.SessionEvents(t.Context(), session.SessionID, after) {
		require.NoError(t, err)
		switch data := gjson.ParseBytes(event.Data); event.Type {
		case model.EventPermissionRequest:
			for _, meanwhile := range busy {
				meanwhile()
			}
			// After a cancel there is nothing left to answer.
			_ = s.AnswerPermission(t.Context(), session.SessionID, data.Get("requestId").Str, model.PermissionOutcome{Outcome: "selected", OptionID: "allow"})
		case model.EventTurnComplete:
			return reply + " [" + data.Get("stopReason").Str + "]"
		default:
			reply += data.Get("update.content.text").Str
		}
	}
	return reply
}

func TestADisabledSkillLeavesCommandsModelListingAndUse(t *testing.T) {
	s := daemontest.NewProject(t, "deploy").Serve()
	session := s.Open()
	require.Contains(t, say(t, s, session, "hello"), "- deploy: Does deploy")
	require.Regexp(t, `(?s)^# deploy.*staging \[end_turn]$`, say(t, s, session, "/deploy staging"))

	s.Toggle(false, "DEPLOY")
	require.Empty(t, s.Offered(session))
	require.NotContains(t, say(t, s, session, "hello"), "deploy")
	require.Equal(t, "Refused: the skill deploy is disabled. [refusal]", say(t, s, session, "/deploy"))
}

func TestInvocabilityHidesASkillFromOneSideOnly(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Skill(sandbox.Skills, "manual", "For the user", "disable-model-invocation: true")
	p.Skill(sandbox.Skills, "hidden", "For the model", "user-invocable: false")
	s := p.Serve()
	session := s.Open()

	commands := daemontest.Must(s.SessionCommands(t.Context(), session.SessionID)).AvailableCommands
	require.Equal(t, `["manual"]`, gjson.GetBytes(commands, "#.name").Raw)
	require.Regexp(t, `skills:\n- hidden: For the model\n \[end_turn]$`, say(t, s, session, "hello"))
	for prompt, outcome := range map[string]string{"/manual": "[end_turn]", "use manual": "[refusal]", "/hidden": "[refusal]", "use hidden": "[end_turn]"} {
		require.Contains(t, say(t, s, session, prompt), outcome, prompt)
	}
}

func TestABusySessionIsRefreshedAndItsNextUseIsRefused(t *testing.T) {
	s := daemontest.NewProject(t, "deploy").Serve()
	session := s.Open()
	require.Equal(t, "Refused: the skill deploy is disabled. [refusal]", say(t, s, session, "use deploy", func() {
		require.True(t, daemontest.Must(s.Sessions(t.Context())).Sessions[0].HasActivePrompt)
		require.Equal(t, model.Reach{Activation: model.Applied, SessionsRefreshed: 1}, s.Toggle(false, "deploy").Reach)
	}))
}

func TestACancelEndsATurnThatWaitsForPermission(t *testing.T) {
	s := daemontest.NewProject(t, "deploy").Serve()
	session := s.Open()
	require.Equal(t, " [cancelled]", say(t, s, session, "use deploy", func() { require.NoError(t, s.Cancel(t.Context(), session.SessionID)) }))
}
