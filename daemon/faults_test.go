package daemon_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

const handWritten = "// mine\n{\"skills\": {\"disabled\": [\"x\"]}}\n"

// saveEarlier saves a file that nobody will take for a save in progress.
func saveEarlier(p *daemontest.Project, relative, content string) {
	p.Save(relative, content)
	require.NoError(p.T, os.Chtimes(p.Path(relative), time.Time{}, time.Now().Add(-time.Hour)))
}

func TestAFailedWriteChangesNothingRefreshesNothingAndPublishesNothing(t *testing.T) {
	for _, step := range []safefile.Step{safefile.StepCreate, safefile.StepWrite, safefile.StepSync, safefile.StepRename, safefile.StepSyncFolder} {
		for kind, before := range map[string]string{"existing": handWritten, "new": ""} {
			t.Run(string(step)+" "+kind, func(t *testing.T) {
				p := daemontest.NewProject(t, "a")
				if before != "" {
					p.Save(sandbox.Settings, before)
				}
				var repaired atomic.Bool
				s := p.Serve(daemontest.At(step, func() error {
					if repaired.Load() {
						return nil
					}
					return syscall.ENOSPC
				}))
				s.Open()
				feed, entries := s.Follow(), p.Entries("home/shop/.qwen")

				_, err := s.SetSkillsEnabled(t.Context(), []string{"a", "b"}, false)
				require.ErrorIs(t, err, model.ErrWriteFailed)
				require.ErrorContains(t, err, p.Path(sandbox.Settings)+": "+string(step)+": "+syscall.ENOSPC.Error())
				require.Equal(t, before, p.Read(sandbox.Settings))
				require.Equal(t, entries, p.Entries("home/shop/.qwen"))
				require.Equal(t, []string{"a"}, s.On())
				require.Empty(t, daemontest.Must(s.History(t.Context())).Changes)
				require.Zero(t, p.RefreshCount())
				repaired.Store(true)
				feed.RequireQuiet(s.Remote)
			})
		}
	}
}

func TestAFileThatCannotBeUnderstoodIsLeftAloneWithPlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"skills\": {\"disabled\": [\"a\"": "settings.json:2:",
		"{\n<<<<<<< HEAD\n}":                     "settings.json:2:1",
		"{// pasted\u2028text\n}":                "settings.json:1:2: a comment with a stray line break",
		"[]":                                     "settings.json:1:1",
		"{\n\"skills\": 3}":                      `settings.json:2:11: "skills" must be an object`,
		`{"skills": {"disabled": "a"}}`:          "skills.disabled must be a list",
		"\xff\xfe{\x00}\x00":                     "UTF-8",
		`{"a":` + strings.Repeat("[", 100_000):   "nested",
		"{}" + strings.Repeat(" ", 8<<20):        "larger than the limit",
	} {
		p := daemontest.NewProject(t, "a")
		saveEarlier(p, sandbox.Settings, text)
		s := p.Serve()
		err := tryToggle(t, s, "a")
		require.ErrorIs(t, err, model.ErrUnreadableFile)
		require.ErrorContains(t, err, want)
		require.Contains(t, s.List().Errors[0].String(), want)
		require.True(t, text == p.Read(sandbox.Settings), "the file changed") //nolint:testifylint // too long to print
	}
}

func TestABrokenFileInAnotherScopeStopsOnlyValidatedToggles(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	saveEarlier(p, sandbox.UserSettings, `{"skills": {"disabled": ["a"`)
	s := p.Serve()
	_, err := s.Validating().SetSkillEnabled(t.Context(), "a", false)
	require.ErrorContains(t, err, p.Path(sandbox.UserSettings))
	require.NoError(t, tryToggle(t, s, "a"))
}

func TestAFileThatQwenCodeDiscardsTurnsNothingOffUntilAToggleRepairsIt(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	p.Save(sandbox.Settings, `{"skills": {"disabled": ["a", "b",]}}`)
	s := p.Serve()
	require.Equal(t, []string{"a", "b"}, s.On())
	require.Contains(t, daemontest.Must(s.Why(t.Context(), "a")).Problems[0].Cause, "Qwen Code discards this file")

	reply := daemontest.Must(s.Validating().SetSkillEnabled(t.Context(), "a", false))
	require.True(t, reply.Changed)
	require.Equal(t, "this also repairs the settings file, which Qwen Code could not read; it also disabled b", reply.Warning)
	require.Equal(t, `{"skills": {"disabled": ["a", "b"]}}`, p.Read(sandbox.Settings)) //nolint:testifylint // the very bytes
	require.Empty(t, s.On())
	require.Empty(t, s.List().Errors)
}

func TestOnlyAFileThatWeCreateGetsAVersion(t *testing.T) {
	p := daemontest.NewProject(t)
	s := p.Serve()
	s.Toggle(false, "a")
	require.JSONEq(t, `{"$version": 4, "skills": {"disabled": ["a"]}}`, p.Read(sandbox.Settings))
	saveEarlier(p, sandbox.Settings, "")
	s.Toggle(false, "a")
	require.JSONEq(t, `{"skills": {"disabled": ["a"]}}`, p.Read(sandbox.Settings))
}

func historyFile(p *daemontest.Project) string {
	const dir = "home/.local/state/skillpanel/history"
	return dir + "/" + p.Entries(dir)[0]
}

func TestADamagedHistoryNeverBlocksAToggle(t *testing.T) {
	p := daemontest.NewProject(t)
	s := p.Serve()
	s.Toggle(false, "a")
	file := historyFile(p)
	p.Write(file, p.Read(file)+"\n\x00garbage\n{\"v\":1,\"id\":\"cut sh")
	require.Empty(t, s.Toggle(false, "b").Warning)
	require.Equal(t, 2, daemontest.Must(s.History(t.Context())).Damaged)
	daemontest.Must(s.Undo(t.Context(), false))
	require.Equal(t, []string{"a"}, p.Disabled())

	p.Remove(file)
	p.Write(filepath.Join(file, "a folder in its place"), "")
	require.Contains(t, s.Toggle(false, "c").Warning, "cannot be undone")
	require.Equal(t, []string{"a", "c"}, p.Disabled())
}

const profilesFile = "home/shop/.qwen/skill-profiles.json"

func TestADamagedOrNewerProfilesFileIsNeverOverwritten(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	for text, want := range map[string]string{
		`{"version": 2, "profiles": {}}`:                       "needs a newer skillpanel",
		`{"profiles": {}}`:                                     `"version" must be 1`,
		`{"version": 1, "profiles": {"x": {"on": "a"}}}`:       "a profile must be an object",
		`{"version": 1, "profiles": {"x": {"enable": ["a"]}}}`: `the lists "on" and "off"`,
		`{"version": 1, "prof`:                                 "skill-profiles.json:1:",
	} {
		saveEarlier(p, profilesFile, text)
		_, saveErr := s.SaveProfile(t.Context(), "x")
		_, deleteErr := s.DeleteProfile(t.Context(), "x")
		require.ErrorContains(t, saveErr, want)
		require.ErrorContains(t, deleteErr, want)
		require.Equal(t, 1, daemontest.Must(s.Doctor(t.Context())).Broken())
		require.Equal(t, text, p.Read(profilesFile))
	}
}

// These two texts are released formats. Add to them; never change them.
func TestVersion1ProfilesAndHistoryStillOpen(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	s := p.Serve()
	s.Toggle(false, "a")
	p.Write(historyFile(p), `{"v":1,"id":"1","time":"2027-01-05T10:00:00Z","skills":[{"name":"a","enabled":false},{"name":"b","enabled":true}],`+
		`"lists":[{"list":"disabled","added":["a"],"removed":[{"text":"b","index":0}]}],"profile":"web",`+
		`"kind":"declared","optIns":["b"],"reversal":{"written":"00","start":1,"end":2,"original":"Yg=="}}`)
	daemontest.Must(s.Undo(t.Context(), false))
	require.Equal(t, []string{"b"}, p.Disabled())

	const profiles = "{\"version\": 1, // shared\n\"profiles\": {\"web\": {\"on\": [\"b\"], \"off\": [\"a\"], \"note\": \"kept\"}}}"
	p.Save(profilesFile, profiles)
	daemontest.Must(s.UseProfile(t.Context(), "web", false))
	require.Equal(t, []string{"a"}, p.Disabled())
	daemontest.Must(s.SaveProfile(t.Context(), "other"))
	require.Contains(t, p.Read(profilesFile), "// shared\n")
	require.Contains(t, p.Read(profilesFile), `"note": "kept"`)
}
