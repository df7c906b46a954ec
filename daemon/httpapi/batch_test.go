package httpapi_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

func numbered(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("skill-", i)
	}
	return names
}

func encode[T any](value T) string { return string(daemontest.Must(json.Marshal(value))) }

func TestABatchTrimsAndDeduplicatesInFirstSeenOrder(t *testing.T) {
	p := daemontest.NewProject(t)
	got := call(t, p.Serve(), batch, `{"skillNames": [" b", "A", "B ", "a", "c"], "enabled": false}`)
	require.JSONEq(t, `{"enabled": false, "activation": "deferred", "sessionsRefreshed": 0, "sessionsFailed": 0, "errors": [],
		"mutationId": `+got.Get("mutationId").Raw+`, "results": [{"skillName": "b", "enabled": false, "changed": true},
		{"skillName": "A", "enabled": false, "changed": true}, {"skillName": "c", "enabled": false, "changed": true}]}`, got.Raw)
	require.Equal(t, []string{"b", "A", "c"}, p.Disabled())
}

func TestUnknownHiddenInactiveAndLockedNamesTakeTheSameSettingsPath(t *testing.T) {
	p := daemontest.NewSample(t)
	p.Remove(sandbox.Settings)
	names := []string{"nothing", "style", "rust:pdf", "scrape"}
	require.Empty(t, p.Serve().Toggle(false, names...).Errors)
	require.Equal(t, names, p.Disabled())
}

func TestADeclarationMadeBeforeInstallingApplies(t *testing.T) {
	p := daemontest.NewProject(t)
	s := p.Serve()
	s.Toggle(false, "later")
	p.Skill(sandbox.Skills, "later", "Installed afterwards")
	require.Equal(t, model.StatusOff, s.Row("later").Status)
}

func TestAHigherScopeStillDecidesAfterTheWorkspaceDeclares(t *testing.T) {
	p := daemontest.NewSample(t)
	p.Declare(sandbox.Settings, `"disabled": ["scrape"]`)
	s := p.Serve()
	require.True(t, s.Toggle(true, "scrape").Results[0].Changed)
	require.Empty(t, p.Disabled())
	require.Equal(t, model.ScopeUser, s.Row("scrape").LockedScope)
}

func TestEnabling(t *testing.T) {
	for behaviour, c := range map[string]struct {
		workspace, user string
		enabled         []string
		changed         bool
	}{
		"removes the disabled entry":               {`"disabled": ["X"]`, ``, nil, true},
		"keeps and normalises an opt-in":           {`"enabled": [" X ", "other", "x"]`, ``, []string{"x", "other"}, true},
		"opts in to an effective default-disabled": {``, `"defaultDisabled": ["X"]`, []string{"x"}, true},
		"needs no opt-in where another scope has":  {``, `"defaultDisabled": ["x"], "enabled": ["x"]`, nil, false},
		"is a no-op with nothing declared":         {``, ``, nil, false},
	} {
		t.Run(behaviour, func(t *testing.T) {
			p := daemontest.NewProject(t)
			p.Declare(sandbox.Settings, c.workspace)
			p.Declare(sandbox.UserSettings, c.user)
			require.Equal(t, c.changed, p.Serve().Toggle(true, "x").Results[0].Changed)
			require.Equal(t, c.enabled, p.Listed(model.ListEnabled))
			require.Empty(t, p.Disabled())
		})
	}
}

func TestDisablingWithdrawsTheOptInWithOneEventForEachList(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Declare(sandbox.Settings, `"enabled": ["x"]`)
	s := p.Serve()
	feed := s.Follow()
	s.Toggle(false, "x")
	first, second := feed.NextChange(), feed.NextChange()
	require.Equal(t, []string{"skills.disabled", "skills.enabled"}, []string{first.Key, second.Key})
	require.Equal(t, first.Mutation.ID, second.Mutation.ID)
	require.Empty(t, p.Listed(model.ListEnabled))
}

func TestABatchOfAHundredIsOneWriteAndOneRefresh(t *testing.T) {
	p := daemontest.NewProject(t, "skill-0")
	var writes atomic.Int32
	s := p.Serve(daemontest.At(safefile.StepRename, func() error {
		writes.Add(1)
		return nil
	}))
	s.Open()
	require.Equal(t, 1, s.Toggle(false, numbered(100)...).SessionsRefreshed)
	require.Equal(t, numbered(100), p.Disabled())
	require.Equal(t, []int{1, 1}, []int{int(writes.Load()), p.RefreshCount()})
}

func TestABatchOfNoOpsTellsLivenessAndRefreshesNothing(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	require.Equal(t, model.Reach{Activation: model.Deferred}, s.Toggle(true, "a", "b").Reach)
	s.Open()
	require.Equal(t, model.Reach{Activation: model.Applied}, s.Toggle(true, "a", "b").Reach)
	require.Zero(t, p.RefreshCount())
	require.NoFileExists(t, p.Path(sandbox.Settings))
}

func TestAValidatedBatchReportsRefusalsAndAppliesTheRest(t *testing.T) {
	p := daemontest.NewSample(t)
	p.Remove(sandbox.Settings)
	got := call(t, p.Serve(), batch, `{"skillNames": ["nothing", "DEPLOY", "scrape"], "enabled": false, "validate": true}`)
	require.Equal(t, `["skill_not_found","skill_not_toggleable"]`, got.Get("errors.#.code").Raw)
	require.Equal(t, []string{"deploy"}, p.Disabled())
}

func TestApplyIsAllOrNothing(t *testing.T) {
	p := daemontest.NewSample(t)
	s, before := p.Serve(), p.Read(sandbox.Settings)
	call(t, s, apply, `{"enable": ["translate"], "disable": ["deploy", "scrape"], "validate": true}`).requireError(t, 409, "skill_not_toggleable")
	require.Contains(t, call(t, s, apply, `{"disable": ["deploy"], "dryRun": true}`).Get("diff").Str, `+      "deploy"`)
	require.Equal(t, before, p.Read(sandbox.Settings))

	call(t, s, apply, encode(model.ApplyRequest{Enable: []string{"translate"}, Disable: numbered(model.MaxApplyNames - 1)}))
	require.Equal(t, append([]string{"old-linter"}, numbered(model.MaxApplyNames-1)...), p.Disabled())
}

func TestAMalformedRequestFailsWholeAndWritesNothing(t *testing.T) {
	p := daemontest.NewProject(t)
	s := p.Serve()
	names := func(list string) string { return `{"enabled": false, "skillNames": ` + list + `}` }
	for _, c := range []struct{ route, body, code string }{
		{single("a"), `{`, "invalid_request"},
		{single("a"), off + off, "invalid_request"},
		{single("a"), `[]`, "invalid_request"},
		{single("a"), ``, "invalid_enabled_flag"},
		{single("a"), `{"enabled": "false"}`, "invalid_enabled_flag"},
		{single("a"), `{"enabled": false, "validate": "yes"}`, "invalid_request"},
		{single("%09"), off, "invalid_skill_name"},
		{single("%FF"), off, "invalid_skill_name"},
		{single(strings.Repeat("x", 257)), off, "invalid_skill_name"},
		{batch, `{"skillNames": ["a"], "enabled": null}`, "invalid_enabled_flag"},
		{batch, names(`[]`), "invalid_skill_names"},
		{batch, names(`"a"`), "invalid_skill_names"},
		{batch, names(`["a", 1]`), "invalid_skill_names"},
		{batch, names(`["a", null]`), "invalid_skill_names"},
		{batch, names(`[` + strings.Repeat(`"a",`, 100) + `"a"]`), "invalid_skill_names"},
		{batch, names(`["a", ""]`), "invalid_skill_name"},
		{batch, names("[\"\xff\"]"), "invalid_request"},
		{apply, `{}`, "invalid_skill_names"},
		{apply, `{"enable": ["a"], "disable": ["A"]}`, "invalid_skill_names"},
		{apply, `{"disable": ["a"], "dry_run": true}`, "invalid_request"},
		{apply, `{"disable": ["a["], "globs": true}`, "invalid_skill_name"},
		{apply, encode(model.Toggling(false, numbered(model.MaxApplyNames+1)...)), "invalid_skill_names"},
	} {
		call(t, s, c.route, c.body).requireError(t, 400, c.code)
	}
	require.NoDirExists(t, p.Path("home/shop/.qwen"))
}

func TestTheSettingsTagsAreAdvertisedAndTheRetiredOnesAreNot(t *testing.T) {
	features := daemontest.Must(daemontest.NewProject(t).Serve().Capabilities(t.Context())).Features
	require.Subset(t, features, []string{"workspace_skill_settings_toggle", "workspace_skill_settings_batch_toggle"})
	require.NotContains(t, features, "workspace_skill_toggle")
	require.NotContains(t, features, "workspace_skill_batch_toggle")
}
