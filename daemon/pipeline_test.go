package daemon_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

func TestUndoRestoresTheVeryBytesOfAFileThatNobodyElseEdited(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	const original = "{\"key\": \"secret\", \"skills\": {\"disabled\": [\n  \"a\", // why a\n  // about b\n  \"b\" // why b\n]}}"
	p.Save(sandbox.Settings, original)
	s := p.Serve()
	s.Toggle(true, "a")
	s.Toggle(true, "b")
	daemontest.Must(s.Undo(t.Context(), false))
	daemontest.Must(s.Undo(t.Context(), false))
	require.Equal(t, original, p.Read(sandbox.Settings)) //nolint:testifylint // the very bytes
	for line := range strings.Lines(strings.TrimSpace(p.Read(historyFile(p)))) {
		require.NotContains(t, string(daemontest.Must(base64.StdEncoding.DecodeString(gjson.Get(line, "reversal.original").Str))), "secret")
	}
}

func TestUndoYieldsToAnOptInMadeSince(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	p.Declare(sandbox.Settings, `"disabled": ["a", "b"], "enabled": ["b"]`)
	s := p.Serve()
	s.Toggle(true, "a", "b")
	p.Declare(sandbox.Settings, `"enabled": ["b", "a"]`)
	require.Contains(t, daemontest.Must(s.Undo(t.Context(), false)).Errors[0].Message, "a stays on")
	require.Equal(t, []string{"b"}, p.Disabled())
}

func TestADryUndoTellsTheSameStatesAsTheRealOne(t *testing.T) {
	p := daemontest.NewSample(t)
	s := p.Serve()
	s.Toggle(false, "perf") // which is off by default anyway
	want := []model.SkillChange{{Name: "perf", Enabled: false}}
	require.Equal(t, want, daemontest.Must(s.Undo(t.Context(), true)).Changed())
	require.Equal(t, want, daemontest.Must(s.Undo(t.Context(), false)).Changed())
}

func TestTheHistoryClaimsNoStateForAnUncheckedChange(t *testing.T) {
	s := daemontest.NewSample(t).Serve()
	s.Toggle(true, "translate")
	daemontest.Must(s.Apply(t.Context(), model.ApplyRequest{Forget: []string{"old-linter"}}))
	changes := daemontest.Must(s.History(t.Context())).Changes
	require.Equal(t, []string{"removed the entries for old-linter", "declared on: translate"}, []string{changes[0].Summary(), changes[1].Summary()})
}

func TestAChangeNamesTheOtherSkillsThatItAffects(t *testing.T) {
	p := daemontest.NewProject(t, "a", "pdf")
	p.Extension(sandbox.Extensions+"/kit", "kit", "", "pdf")
	c := p.Serve().Validating()
	require.Equal(t, "it also disabled kit:pdf", daemontest.Must(c.SetSkillEnabled(t.Context(), "pdf", false)).Warning)

	p.Declare(sandbox.UserSettings, `"disabled": ["a"]`)
	p.Save(sandbox.Settings, `{"skills": null}`) // which hides the user's entries
	require.Equal(t, "it also disabled a", daemontest.Must(c.SetSkillEnabled(t.Context(), "kit:pdf", false)).Warning)
}

func TestAPatternLeavesAForgottenNameAlone(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	reply := daemontest.Must(p.Serve().Apply(t.Context(), model.ApplyRequest{Disable: []string{"*"}, Forget: []string{"a"}, Globs: true}))
	require.Len(t, reply.Results, 2)
	require.Equal(t, []string{"b"}, p.Disabled())
}

func TestSavingOverAProfileKeepsItsCommentsAndNamesFromOtherMachines(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b", "c")
	p.Save(profilesFile, `{"version": 1, "profiles": {"web": {"on": ["a", /* why */ "b"], "off": ["elsewhere"]}}}`)
	s := p.Serve()
	s.Toggle(false, "a")
	require.Equal(t, model.Profile{Name: "web", On: []string{"b", "c"}, Off: []string{"elsewhere", "a"}}, daemontest.Must(s.SaveProfile(t.Context(), "web")))
	require.Contains(t, p.Read(profilesFile), "/* why */")
}

func TestOnlyTheFirstTenOdditiesOfAFileAreReported(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Declare(sandbox.Settings, `"disabledLevels": ["first"`+strings.Repeat(`, "x"`, 1000)+"]")
	problems := p.Serve().List().Errors
	require.Len(t, problems, 10)
	require.Equal(t, `"first" is not a level`, problems[0].Cause)
}

func TestTheDoctorFindsSettingsThatDoNothing(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	for text, want := range map[string]string{
		`{"skills.disabled": ["a"]}`:                        `the key "skills.disabled" does nothing`,
		`{"skills": {"directories": "extra"}}`:              "skills.directories is not a list",
		`{"skills": {"disabledLevels": ["Project"]}}`:       `"Project" is not a level`,
		`{"skills": {"disabled": ["a"], "enabled": ["a"]}}`: "the opt-in to a has no effect",
	} {
		p.Save(sandbox.Settings, text)
		require.Contains(t, daemontest.Must(s.Doctor(t.Context())).Findings[0].Cause, want)
	}
	p.Declare(sandbox.Settings, `"disabledLevels": ["project"]`)
	_, err := s.Why(t.Context(), "a")
	require.ErrorContains(t, err, "skills.disabledLevels leaves out [project]")
}
