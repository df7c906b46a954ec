package httpapi_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

func TestAValidatedToggleFindsAnyCaseAndStoresTheCanonicalName(t *testing.T) {
	p := daemontest.NewProject(t, "Review")
	require.JSONEq(t,
		`{"skillName": "Review", "enabled": false, "changed": true, "activation": "deferred", "sessionsRefreshed": 0, "sessionsFailed": 0}`,
		call(t, p.Serve(), single("rEVIEW"), validatedOff).Raw)
	require.Equal(t, []string{"Review"}, p.Disabled())
}

func TestASettingsOnlyToggleRepliesWithTheTrimmedRequestName(t *testing.T) {
	p := daemontest.NewProject(t, "Review")
	require.Equal(t, "rEVIEW", call(t, p.Serve(), single("%20rEVIEW%20"), off).Get("skillName").Str)
	require.Equal(t, []string{"rEVIEW"}, p.Disabled())
}

func TestAToggleChangesOnlyTheWorkspaceList(t *testing.T) {
	p := daemontest.NewSample(t)
	const skill = sandbox.Skills + "/deploy/SKILL.md"
	user, text := p.Read(sandbox.UserSettings), p.Read(skill)
	call(t, p.Serve(), single("deploy"), validatedOff)
	require.Equal(t, []string{"translate", "old-linter", "deploy"}, p.Disabled())
	require.Equal(t, user, p.Read(sandbox.UserSettings))
	require.Equal(t, text, p.Read(skill), "disable-model-invocation is not the way to turn a skill off")
}

func TestAToggleRemovesTheTargetsVariantsAndKeepsOrphans(t *testing.T) {
	p := daemontest.NewProject(t, "review")
	p.Declare(sandbox.Settings, `"disabled": ["gone", "REVIEW", "Gone", " review ", "review"]`)
	s := p.Serve()
	call(t, s, single("review"), validatedOff)
	require.Equal(t, []string{"gone", "review", "Gone"}, p.Disabled())
	call(t, s, single("review"), validatedOn)
	require.Equal(t, []string{"gone", "Gone"}, p.Disabled())
}

func TestASecondIdenticalRequestIsANoOp(t *testing.T) {
	s := daemontest.NewProject(t, "review").Serve()
	require.True(t, call(t, s, single("review"), validatedOff).Get("changed").Bool())
	feed := s.Follow()
	require.Equal(t, "false", call(t, s, single("review"), validatedOff).Get("changed").Raw)
	feed.RequireQuiet(s.Remote)
}

func TestAValidatedToggleRefusesWhatThePanelCannotToggle(t *testing.T) {
	p := daemontest.NewSample(t)
	p.Declare(sandbox.SystemDefaults, `"disabled": ["AUDIT"]`)
	p.Declare(sandbox.SystemSettings, `"disabled": ["deploy"]`)
	s, before := p.Serve(), p.Read(sandbox.Settings)
	for behaviour, c := range map[string]struct {
		skill, code, reason, scope string
		status                     int
	}{
		"unknown":                   {"nothing", "skill_not_found", "", "", 404},
		"not user invocable":        {"style", "skill_not_toggleable", "not_user_invocable", "", 409},
		"inactive extension":        {"rust:pdf", "skill_not_toggleable", "inactive_extension", "", 409},
		"locked by system defaults": {"audit", "skill_not_toggleable", "locked", "systemDefaults", 409},
		"locked by user":            {"scrape", "skill_not_toggleable", "locked", "user", 409},
		"locked by system":          {"deploy", "skill_not_toggleable", "locked", "system", 409},
	} {
		t.Run(behaviour, func(t *testing.T) {
			for _, body := range []string{validatedOn, validatedOff} {
				got := call(t, s, single(c.skill), body)
				got.requireError(t, c.status, c.code)
				require.Equal(t, []string{c.reason, c.scope}, []string{got.Get("reason").Str, got.Get("lockedScope").Str})
			}
			require.Equal(t, before, p.Read(sandbox.Settings))
		})
	}
}

func TestTheFourScopesMergeAsACaseInsensitiveUnion(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b", "c", "d", "e")
	for file, name := range map[string]string{sandbox.SystemDefaults: "A", sandbox.UserSettings: " b ", sandbox.Settings: "C", sandbox.SystemSettings: "d"} {
		p.Declare(file, `"disabled": ["`+name+`"]`)
	}
	require.Equal(t, []string{"e"}, p.Serve().On())
}

func TestTheListShowsUserInvocableOnlyWhenFalse(t *testing.T) {
	list := call(t, daemontest.NewSample(t).Serve(), "GET /workspace/skills", "")
	require.Equal(t, "false", list.Get(`skills.#(name=="style").userInvocable`).Raw)
	require.Len(t, list.Get("skills.#.userInvocable").Array(), 1)
}

func TestTheVeryNextListShowsAToggle(t *testing.T) {
	s := daemontest.NewProject(t, "review", "other").Serve()
	before := s.List()
	etag := `If-None-Match: "` + before.Revision + `"`
	require.Equal(t, 304, call(t, s, "GET /workspace/skills", "", etag).status)

	call(t, s, single("review"), off)
	require.Equal(t, "disabled", call(t, s, "GET /workspace/skills", "", etag).Get(`skills.#(name=="review").status`).Str)
	require.Equal(t, `["review"]`, call(t, s, "GET /workspace/skills?since="+before.Revision, "").Get("skills.#.name").Raw)
	require.Equal(t, s.List(), daemontest.Must(s.SkillsSince(t.Context(), before)))
}

func TestTheEventCarriesTheCommittedListAndItsOriginator(t *testing.T) {
	p := daemontest.NewProject(t, "review")
	s := p.Serve()
	session, feed := s.Open(), s.Follow()
	call(t, s, single("review"), off, "X-Qwen-Client-Id: "+session.ClientID)

	event := feed.Next(model.EventSettingsChanged)
	change, _ := event.SettingsChange()
	require.Equal(t, session.ClientID, event.OriginatorClientID)
	require.JSONEq(t, `{"key": "skills.disabled", "value": ["review"], "scope": "workspace", "mutation": {"id": "`+change.Mutation.ID+`",
		"kind": "skill_toggle", "skills": [{"name": "review", "enabled": false}],
		"activation": "applied", "sessionsRefreshed": 1, "sessionsFailed": 0}}`, string(event.Data))

	call(t, s, single("review"), on)
	require.NotContains(t, string(feed.Next(model.EventSettingsChanged).Data), `"value"`, "an emptied list has none")
}

func TestPrimaryAndQualifiedRoutesShareRepliesAndErrors(t *testing.T) {
	p := daemontest.NewSample(t)
	s := p.Serve()
	id := daemontest.Must(s.Capabilities(t.Context())).Workspaces[0].ID
	p.Link("shortcut", "home/shop")
	for _, selector := range []string{id, url.PathEscape(p.Workspace), url.PathEscape(p.Path("shortcut"))} {
		for _, skill := range []string{"translate", "scrape", "nothing"} {
			want, got := call(t, s, single(skill), validatedOff), call(t, s, "POST /workspaces/"+selector+"/skills/"+skill+"/enable", validatedOff)
			require.Equal(t, want.status, got.status)
			require.Equal(t, want.Raw, got.Raw)
		}
	}
}
