package daemon_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

func TestAnOutsideEditToAnyScopeIsAnnouncedOnce(t *testing.T) {
	p := daemontest.NewProject(t) // none of the files or their folders exist yet
	s := p.Serve()
	feed := s.Follow()
	for file, scope := range map[string]model.Scope{
		sandbox.SystemDefaults: model.ScopeSystemDefaults, sandbox.UserSettings: model.ScopeUser,
		sandbox.Settings: model.ScopeWorkspace, sandbox.SystemSettings: model.ScopeSystem,
	} {
		p.Declare(file, `"defaultDisabled": ["a"]`)
		require.Equal(t, model.SettingsChange{Key: "skills.defaultDisabled", Value: []string{"a"}, Scope: scope}, feed.NextChange())
	}
	feed.RequireQuiet(s.Remote)
}

func TestOurOwnWriteHasNoEcho(t *testing.T) {
	p := daemontest.NewProject(t)
	s := p.Serve()
	feed := s.Follow()
	feed.RequireQuiet(s.Remote)
	p.Declare(sandbox.UserSettings, `"disabled": ["a"]`) // the watcher sees this after our write
	require.Equal(t, model.ScopeUser, feed.NextChange().Scope)
}

func TestASkillInAFolderThatDidNotExistShowsUp(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Declare(sandbox.UserSettings, `"directories": ["~/more/skills"]`)
	p.Write(sandbox.Extensions+"/kit/qwen-extension.json", `{"name": "kit"}`)
	for i, folder := range []string{
		sandbox.Skills, "home/shop/.agents/skills", sandbox.UserSkills, "home/.agents/skills", "home/more/skills", sandbox.Extensions + "/kit/skills",
	} {
		s := p.Serve()
		require.Len(t, s.On(), i)
		feed := s.Follow()
		p.Skill("staging", fmt.Sprint("new", i), "Moved into place whole")
		p.Write(folder+"/../parent", "")
		require.NoError(t, os.Rename(p.Path("staging"), p.Path(folder)))
		feed.Next(model.EventSkillsChanged)
		require.Len(t, s.On(), i+1)
		s.Stop()
	}
}

func TestTheListIsNeverStale(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	for i := range 100 {
		description := fmt.Sprintf("Edit %03d", i) // the same size, within one tick of the file's clock
		p.Skill(sandbox.Skills, "a", description)
		require.Equal(t, description, s.Row("a").Description)
	}
}

func TestABranchSwitchThatReplacesTheFolderIsFollowed(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	feed := s.Follow()
	for round := range 5 {
		first, second := fmt.Sprint("first", round), fmt.Sprint("second", round)
		p.Remove("home/shop/.qwen")
		p.Skill(sandbox.Skills, first, "On this branch")
		for _, name := range []string{first, second} { // the second needs the watch to have been set again
			p.Declare(sandbox.Settings, `"disabled": ["`+name+`"]`)
			daemontest.Await(t, []string{name}, func() []string { return feed.NextChange().Value })
		}
		require.Equal(t, []string{first}, s.On())
	}
}

func TestAHalfWrittenFileIsNeverTakenForTheWhole(t *testing.T) {
	const whole = `{"model": "mine", "skills": {"disabled": ["x"]}}`
	for _, cut := range []int{0, len(whole) / 2} {
		p := daemontest.NewProject(t)
		p.Save(sandbox.Settings, whole)
		s := p.Serve()
		feed := s.Follow()
		editor := daemontest.Must(os.Create(p.Path(sandbox.Settings)))
		daemontest.Must(editor.WriteString(whole[:cut]))
		toggled := make(chan error)
		go func() { toggled <- tryToggle(t, s, "a") }()
		awaitFrame(t, "settingsstore.readSource")
		daemontest.Must(editor.WriteString(whole[cut:]))
		require.NoError(t, editor.Close())

		require.NoError(t, <-toggled)
		require.JSONEq(t, `{"model": "mine", "skills": {"disabled": ["x", "a"]}}`, p.Read(sandbox.Settings))
		require.NotNil(t, feed.NextChange().Mutation, "the list was never announced as empty")
	}
}
