//go:build unix

package daemon_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

func modeOf(path string) fs.FileMode { return daemontest.Must(os.Lstat(path)).Mode() }

func TestAChainOfLinksIsWrittenThrough(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	p.Write("dotfiles/real.json", handWritten)
	p.Link("middle/link.json", "dotfiles/real.json")
	p.Link(sandbox.Settings, "middle/link.json")
	s := p.Serve()
	feed := s.Follow()
	p.Declare("dotfiles/real.json", `"disabled": ["edited"]`)
	require.Equal(t, []string{"edited"}, feed.NextChange().Value, "the target is watched")

	s.Toggle(false, "a")
	require.Contains(t, p.Read("dotfiles/real.json"), `["edited", "a"]`)
	require.Equal(t, fs.ModeSymlink, modeOf(p.Path(sandbox.Settings)).Type())
	require.Equal(t, fs.ModeSymlink, modeOf(p.Path("middle/link.json")).Type())
}

func TestADanglingLinkGetsItsTargetButNeverAFolder(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Link(sandbox.Settings, "unmounted/settings.json")
	s := p.Serve()
	require.ErrorContains(t, tryToggle(t, s, "a"), "unmounted is missing")
	require.NoDirExists(t, p.Path("unmounted"))

	p.Write("unmounted/other", "")
	require.NoError(t, tryToggle(t, s, "a"))
	require.Contains(t, p.Read("unmounted/settings.json"), `"a"`)
}

func TestAPipeOrDeviceInAFilesPlaceIsRefusedAtOnce(t *testing.T) {
	for kind, create := range map[string]func(string) error{
		"pipe":   func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"device": func(path string) error { return os.Symlink("/dev/zero", path) },
		"folder": func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		t.Run(kind, func(t *testing.T) {
			p := daemontest.NewProject(t, "a", "b")
			p.Remove(sandbox.Skills + "/b/SKILL.md")
			require.NoError(t, create(p.Path(sandbox.Settings)))
			require.NoError(t, create(p.Path(sandbox.Skills+"/b/SKILL.md")))
			s := p.Serve()
			require.ErrorContains(t, tryToggle(t, s, "a"), "not a regular file")
			require.Equal(t, []string{"a"}, s.On())
			require.Equal(t, "not a regular file", s.List().Errors[1].Cause)
		})
	}
}

func TestModeAndOwnerSurvive(t *testing.T) {
	for _, mode := range []fs.FileMode{0o600, 0o664} {
		p := daemontest.NewProject(t)
		p.Write(sandbox.Settings, handWritten)
		path, owner := p.Path(sandbox.Settings), os.Getuid()
		if owner == 0 {
			owner = 1234
		}
		require.NoError(t, os.Chown(path, owner, -1))
		require.NoError(t, os.Chmod(path, mode))
		p.Serve().Toggle(false, "a")
		require.Equal(t, mode, modeOf(path))
		require.EqualValues(t, owner, daemontest.Must(os.Stat(path)).Sys().(*syscall.Stat_t).Uid)
	}
}

func TestAReadOnlyFileOrFolderIsNotWritten(t *testing.T) {
	for path, want := range map[string]string{sandbox.Settings: "the file is read-only", "home/shop/.qwen": "its folder is read-only"} {
		p := daemontest.NewProject(t, "a")
		p.Write(sandbox.Settings, handWritten)
		s := p.Serve()
		s.Open()
		feed, mode := s.Follow(), modeOf(p.Path(path))
		require.NoError(t, os.Chmod(p.Path(path), mode&^0o222))
		err := tryToggle(t, s, "a")
		require.NoError(t, os.Chmod(p.Path(path), mode))
		require.ErrorContains(t, err, want)
		require.Equal(t, handWritten, p.Read(sandbox.Settings))
		require.Zero(t, p.RefreshCount())
		feed.RequireQuiet(s.Remote)
	}
}

func TestTheHomeFolderHasNoWorkspaceScope(t *testing.T) {
	p := daemontest.NewSample(t)
	p.Workspace = p.Home
	s, before := p.Serve(), p.Read(sandbox.UserSettings)
	require.Equal(t, model.LevelUser, s.Row("review").Level)
	require.Equal(t, model.ScopeUser, s.Row("scrape").LockedScope)
	require.ErrorContains(t, tryToggle(t, s, "review"), "This is the home folder")
	require.Equal(t, before, p.Read(sandbox.UserSettings))
}

func TestALinkToAnotherScopesFileIsNotWritten(t *testing.T) {
	for link, target := range map[string]string{sandbox.Settings: sandbox.UserSettings, "home/shop/.qwen": "home/.qwen"} {
		p := daemontest.NewProject(t)
		p.Write(sandbox.UserSettings, handWritten)
		p.Link(link, target)
		require.ErrorContains(t, tryToggle(t, p.Serve(), "a"), "the same file as the user settings")
		require.Equal(t, handWritten, p.Read(sandbox.UserSettings))
	}
}

func TestAWorkspaceReachedThroughALinkIsTheSameWorkspace(t *testing.T) {
	p := daemontest.NewProject(t)
	direct := p.Serve()
	p.Link("shortcut", "home/shop")
	p.Workspace = p.Path("shortcut")
	linked := p.Serve()
	linked.Toggle(false, "a")
	require.Equal(t, daemontest.Must(direct.Capabilities(t.Context())), daemontest.Must(linked.Capabilities(t.Context())))
	daemontest.Must(direct.Undo(t.Context(), false))
	require.Empty(t, p.Disabled())
}

func TestTheDeepestTrustRuleDecides(t *testing.T) {
	p := daemontest.NewProject(t)
	p.SetTrust("TRUST_FOLDER")
	p.Link("shortcut", "home/shop")
	p.Save(sandbox.Settings, `{"security": {"folderTrust": {"enabled": false}}}`) // it has no say in this
	s := p.Serve()
	for rules, want := range map[string]bool{
		`"%[1]s/elsewhere": "TRUST_FOLDER"`:                                  false,
		`"%[1]s/home/sho": "TRUST_FOLDER"`:                                   false,
		`"%[1]s": "TRUST_FOLDER"`:                                            true,
		`"%[1]s/shortcut": "TRUST_FOLDER"`:                                   true,
		`"%[1]s/home/sibling": "TRUST_PARENT"`:                               true,
		`"%[1]s": "TRUST_FOLDER", "%[1]s/home": "DO_NOT_TRUST"`:              false,
		`"%[1]s": "DO_NOT_TRUST", "%[1]s/home/shop/": "TRUST_FOLDER"`:        true,
		`"%[1]s/home": "DO_NOT_TRUST", "%[1]s/home/sibling": "TRUST_PARENT"`: false,
		`"%[1]s": "TRUST_FOLDER", "cut off`:                                  false,
	} {
		saveEarlier(p, sandbox.TrustedFolders, fmt.Sprintf("{"+rules+"}", p.Root))
		require.Equal(t, want, s.List().Trusted, rules)
	}
}

func TestAWronglyTypedListDoesNotSwitchTrustOff(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Save(sandbox.UserSettings, `{"security": {"folderTrust": {"enabled": true}}, "skills": {"enabled": "x"}}`)
	require.False(t, p.Serve().List().Trusted)
}

func TestASkillLinkedIntoACheckoutFollowsItsReplacement(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Skill("repo/skills", "a", "Old")
	p.Link(sandbox.Skills+"/a", "repo/skills/a")
	s := p.Serve()
	require.Equal(t, "Old", s.Row("a").Description)
	require.NoError(t, os.Rename(p.Path("repo"), p.Path("repo.old")))
	p.Skill("repo/skills", "a", "New")
	require.Equal(t, "New", s.Row("a").Description)
}

func TestASkillsFolderThatMovesIsStillWatched(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	const moved = "home/shop/.agents/skills"
	p.Write("home/shop/.agents/README", "")
	s := p.Serve()
	s.List()
	require.NoError(t, os.Rename(p.Path(sandbox.Skills), p.Path(moved)))
	s.List()
	p.Skill(sandbox.Skills, "a", "In the old place")
	s.List()
	p.Remove(sandbox.Skills + "/a")
	s.List()
	p.Skill(moved, "a", "Edited")
	require.Equal(t, "Edited", s.Row("a").Description)
}

func TestOurOwnStateIsPrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	s.Open()
	daemontest.Must(s.Daemon.Registry.SaveToken("127.0.0.1:1", "secret"))
	s.Toggle(false, "a")
	kinds := map[string]bool{}
	require.NoError(t, filepath.Walk(p.Env().StateDir(), func(path string, info fs.FileInfo, err error) error {
		if !safefile.IsMissing(err) {
			kinds[filepath.Ext(path)] = true
			require.Zero(t, info.Mode().Perm()&0o077, path)
		}
		return nil
	}))
	require.Subset(t, kinds, map[string]bool{".sock": true, ".token": true, ".jsonl": true, ".json": true})
}
