package sessions_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
)

const confirmed, failed = model.SessionConfirmed, model.SessionFailed

func states(all ...model.SessionState) []model.SessionState { return all }

func TestWithNoChildAToggleIsDeferredAndTheNextChildStartsWithIt(t *testing.T) {
	s := daemontest.NewProject(t, "a", "b").Serve()
	require.Equal(t, model.Reach{Activation: model.Deferred}, s.Toggle(false, "a").Reach)
	require.Empty(t, s.States(), "nothing starts an agent but a session")
	require.Equal(t, []string{"b"}, s.Offered(s.Open()))
}

func TestEverySessionIsRefreshedBeforeTheReply(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	s := p.Serve()
	first, second := s.Open(), s.Open()
	require.Equal(t, model.Reach{Activation: model.Applied, SessionsRefreshed: 2}, s.Toggle(false, "a").Reach)
	require.Equal(t, [][]string{{"b"}, {"b"}}, [][]string{s.Offered(first), s.Offered(second)})
	require.Equal(t, states(confirmed, confirmed), s.States())
	require.Equal(t, "settings", gjson.Get(p.Refreshes()[0], "reason").Str)
}

func TestOneSessionOfThreeFailingIsPartialAndTheWriteStands(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	s := p.Serve()
	oldest, other, _ := s.Open(), s.Open(), s.Open()
	p.Cue(daemontest.FailOne)
	require.Equal(t, model.Reach{Activation: model.Partial, SessionsRefreshed: 2, SessionsFailed: 1}, s.Toggle(false, "a").Reach)
	require.Equal(t, []string{"a"}, p.Disabled())
	require.Equal(t, [][]string{{"a", "b"}, {"b"}}, [][]string{s.Offered(oldest), s.Offered(other)})
	require.Equal(t, states(failed, confirmed, confirmed), s.States())

	p.Cue(daemontest.Behave)
	require.Equal(t, 3, daemontest.Must(s.RefreshLiveSessions(t.Context())).SessionsRefreshed)
	require.Equal(t, states(confirmed, confirmed, confirmed), s.States())
}

func TestAChildThatGoesAfterTheLivenessCheckIsDeferredAndReplaced(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	s := p.Serve()
	s.Open()
	p.Cue(daemontest.Crash)
	require.Equal(t, model.Reach{Activation: model.Deferred}, s.Toggle(false, "a").Reach)
	require.Equal(t, "the agent exited (exit status 3: out of memory)", daemontest.Must(s.LiveSessions(t.Context())).Sessions[0].Error)
	require.Equal(t, []string{"b"}, s.Offered(s.Open()))
	require.Equal(t, states(confirmed), s.States())
}

func TestAnyOtherRefreshFailureIsPartial(t *testing.T) {
	for cue, cause := range map[daemontest.Cue]string{daemontest.Refuse: "no can do", daemontest.Pretend: "needs a restart: it differs on a"} {
		p := daemontest.NewProject(t, "a")
		s := p.Serve()
		s.Open()
		p.Cue(cue)
		reach := s.Toggle(false, "a").Reach
		require.Equal(t, "partial · 1 failed", reach.String())
		require.Contains(t, reach.SessionErrors[0], cause)
		require.NotEqual(t, states(confirmed), s.States())
	}
}

func TestAChildThatNeverAnswersIsPartialAtTheDeadlineAndThenAtOnce(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b", "c")
	const deadline = time.Second
	s := p.Serve(func(o *daemon.Options) { o.RefreshDeadline = deadline })
	session := s.Open()
	p.Cue(daemontest.Hang)
	reach := s.Toggle(false, "a").Reach
	require.Equal(t, "partial · 1 failed", reach.String())
	require.Contains(t, reach.SessionErrors[0], "no answer within 1s")

	// If each of these waited again, they would outlast the test's patience.
	gaveUp := time.Now().Add(daemontest.Patience)
	for i := range int(daemontest.Patience/deadline)*2 + 1 {
		require.Equal(t, model.Partial, s.Toggle(i%2 == 1, "b").Activation)
		require.True(t, time.Now().Before(gaveUp))
	}

	p.Cue(daemontest.Behave)
	daemontest.Await(t, states(confirmed), s.States)
	require.Equal(t, []string{"c"}, s.Offered(session), "it is brought up to date by itself")
}

func TestASlowChildHoldsUpNeitherTheListNorTheLockAndEventsKeepTheirOrder(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	s := p.Serve()
	s.Open()
	feed := s.Follow()
	p.Cue(daemontest.Hang)
	done := make(chan error)
	for _, names := range [][]string{{"a"}, {"a", "b"}} {
		go func() {
			_, err := s.SetSkillsEnabled(t.Context(), names, false)
			done <- err
		}()
		daemontest.Await(t, names, p.Disabled)
		daemontest.Await(t, 1, p.RefreshCount)
	}
	require.Empty(t, s.On())
	require.Equal(t, states(model.SessionRefreshing), s.States())

	p.Cue(daemontest.Behave)
	require.Equal(t, []error{nil, nil}, []error{<-done, <-done})
	require.Equal(t, [][]string{{"a"}, {"a", "b"}}, [][]string{feed.NextChange().Value, feed.NextChange().Value})
}

func TestAnOutsideEditRefreshesOnceAndSaysWhatToReload(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	s := p.Serve()
	session := s.Open()
	offered := func() []string { return s.Offered(session) }

	p.Declare(sandbox.Settings, `"disabled": ["a"]`)
	daemontest.Await(t, []string{"b"}, offered)
	daemontest.Must(s.RefreshLiveSessions(t.Context())) // which finds nothing left to do
	p.Save(sandbox.Skills+"/b/SKILL.md", "---\nname: c\ndescription: Renamed\n---\n")
	daemontest.Await(t, []string{"c"}, offered)
	daemontest.Must(s.RefreshLiveSessions(t.Context()))
	p.Declare(sandbox.UserSettings, `"disabled": ["c"]`)
	daemontest.Await(t, []string{}, offered)

	var asked []string
	for _, params := range p.Refreshes() {
		asked = append(asked, gjson.Get(params, "[reason,includeUserSettings]").Raw)
	}
	require.Equal(t, []string{`["settings"]`, `["content"]`, `["settings",true]`}, asked)
}

func TestASessionFinishesOpeningAndIsKeptUpToDateAfterItsClientLeft(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	s := p.Serve()
	p.Cue(daemontest.OpenSlowly)
	ctx, leave := context.WithCancel(t.Context())
	go s.OpenSession(ctx, model.SessionRequest{}) //nolint:errcheck // it is cancelled
	daemontest.Await(t, true, p.HasHeld)
	leave()
	p.Declare(sandbox.Settings, `"disabled": ["a"]`)
	daemontest.Await(t, 1, p.RefreshCount)
	p.Cue(daemontest.Behave)
	daemontest.Await(t, states(confirmed), s.States)
	require.Equal(t, []string{"b"}, s.Offered(daemontest.Must(s.Sessions(t.Context())).Sessions[0]))
}

func TestASessionThatStillOffersARemovedSkillIsNotConfirmed(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	s.Open()
	p.Cue(daemontest.Pretend)
	p.Remove(sandbox.Skills)
	daemontest.Await(t, states(model.SessionNeedsRestart), s.States)
}

func TestSessionsPastTheLimitAreRefused(t *testing.T) {
	s := daemontest.NewProject(t).Serve()
	var last model.SessionInfo
	for range sessions.MaxSessions {
		last = s.Open()
	}
	_, err := s.OpenSession(t.Context(), model.SessionRequest{Scope: "thread"})
	require.ErrorIs(t, err, model.ErrLimitReached)
	require.True(t, daemontest.Must(s.OpenSession(t.Context(), model.SessionRequest{})).Attached, "joining needs no room")
	require.NoError(t, s.CloseSession(t.Context(), last.SessionID))
	s.Open()
}

func TestAnAgentThatCannotStartIsAClearError(t *testing.T) {
	s := daemontest.NewProject(t).Serve(func(o *daemon.Options) { o.Agent = []string{"/no/such/agent"} })
	_, err := s.OpenSession(t.Context(), model.SessionRequest{})
	require.ErrorIs(t, err, model.ErrAgentFailed)
	require.ErrorContains(t, err, "/no/such/agent")
}
