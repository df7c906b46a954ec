package catalog_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/catalog"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

// summary gives each skill's level, state and badges.
func summary(list *model.SkillList) map[string]string {
	rows := map[string]string{}
	for _, row := range list.Skills {
		rows[row.Name] = strings.Join(append([]string{string(row.Level), string(row.Status)}, row.Badges()...), ", ")
	}
	return rows
}

func TestOddSkillsAndSettingsListAsInQwenCode(t *testing.T) {
	p := daemontest.NewProject(t)
	p.AddOddities()
	s := p.Serve()
	require.Equal(t, map[string]string{
		"技能:a.b": "project, ok", "12306": "project, ok", "agents": "project, ok", "fence": "project, ok", "marked": "project, ok",
		"linked-file": "project, ok", "linked-folder": "project, ok", "shadow": "project, ok",
		"booleans": "project, ok, manual only", "colon": "project, ok, model only", "folded": "project, ok, model only",
		"escaped": "project, ok", "İx": "project, ok", "by-dotenv": "user, disabled",
		"Twin": "project, disabled", "twin": "project, disabled", "by-system": "project, disabled, locked: system",
		"by-defaults": "user, disabled, locked: systemDefaults", "by-user": "user, disabled, locked: user", "by-variable": "user, disabled",
		"opt-in": "user, disabled, opt-in", "opted-in": "user, ok", "shared": "user, ok",
		"kit:pdf": "extension, disabled, locked: user", "kit:zip": "extension, ok", "kit:extra": "extension, disabled, opt-in",
		"kit:wanted": "extension, ok", "kit:bare": "extension, disabled, opt-in",
		"idle:zip": "extension, disabled, extension off", "dev:tool": "extension, ok", "plug:socket": "extension, ok",
	}, summary(s.List()))
	require.Equal(t, "技能:a.b", s.List().Skills[0].Name, "priority comes before name")
	require.Equal(t, "From "+sandbox.Skills, s.Row("shadow").Description)

	require.Equal(t, "a/b 😀", s.Row("escaped").Description)

	var skipped []string
	for _, problem := range s.List().Errors {
		skipped = append(skipped, problem.Name)
	}
	require.Equal(t, []string{"dangling", "group", "spaced", "undescribed", "unfenced"}, skipped)
}

func TestTheExtensionStoreDecidesWhatIsActive(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Extension(sandbox.Extensions+"/kit", "kit", "", "pdf")
	s := p.Serve()
	for policy, want := range map[string]model.DisabledReason{
		`"defaultActivation": "disabled"`:                                            model.OffInactiveExtension,
		`"defaultActivation": "disabled", "workspaceOverrides": {"WS": "enabled"}`:   "",
		`"legacyPathRules": ["!/*", "WS/"]`:                                          "",
		`"legacyPathRules": ["WS/", "!/*"]`:                                          model.OffInactiveExtension,
		`"legacyPathRules": ["!/*"], "workspaceOverrides": {"WS": "inherit"}`:        "",
		`"skillWorkspaceOverrides": {"WS": {"pdf": false}, "/other": {"pdf": true}}`: model.OffByDefault,
	} {
		p.Save("home/.qwen/extension-store/state.json",
			`{"extensions": {"id": {"name": "kit", `+strings.ReplaceAll(policy, "WS", p.Workspace)+`}}}`)
		require.Equal(t, want, s.Row("kit:pdf").DisabledReason, policy)
	}
}

func TestAPinnedVersionReplacesTheGeneralCopy(t *testing.T) {
	p := daemontest.NewProject(t)
	p.Extension(sandbox.Extensions+"/kit", "kit", "", "old")
	p.Extension("home/.qwen/extension-versions/kit/2", "kit", "", "new")
	p.Write("home/.qwen/extension-versions/kit/2/.qwen-extension-install.json", `{"versionKey": "two"}`)
	s := p.Serve()
	require.Equal(t, []string{"kit:old"}, s.On())
	p.Save("home/shop/.qwen/extensions.json", `{"version": 1, "extensions": {"kit": {"versionKey": "two"}}}`)
	require.Equal(t, []string{"kit:new"}, s.On())
}

func TestBundledSkillsAreFoundThroughTheLinkOnPath(t *testing.T) {
	p := daemontest.NewProject(t, "mine")
	p.Write("npm/package/cli.js", "")
	require.NoError(t, os.Chmod(p.Path("npm/package/cli.js"), 0o700))
	p.Link("bin/qwen", "npm/package/cli.js")
	p.Extra = []string{"PATH=" + p.Path("bin")}
	require.Contains(t, p.Serve().List().Errors[0].Cause, "bundled skills were not found")

	p.Skill("npm/package/bundled", "shipped", "Comes with Qwen Code")
	s := p.Serve()
	require.Equal(t, map[string]string{"mine": "project, ok", "shipped": "bundled, ok"}, summary(s.List()))
	p.Declare(sandbox.UserSettings, `"disabledLevels": ["project"]`)
	require.Equal(t, []string{"shipped"}, s.On())
}

func TestOneEditedSkillIsTheOnlyOneReadAgain(t *testing.T) {
	p := daemontest.NewProject(t, "a", "b")
	for _, name := range []string{"a", "b"} {
		require.NoError(t, os.Chtimes(p.Path(fmt.Sprintf("%s/%s/SKILL.md", sandbox.Skills, name)), time.Time{}, time.Unix(1, 0)))
	}
	store := daemontest.Must(settingsstore.Open(p.Env(), p.Workspace))
	scanner := catalog.NewScanner(p.Env(), store, nil)
	before := scanner.Current(store.Read())
	require.Same(t, before, scanner.Current(store.Read()))

	p.Skill(sandbox.Skills, "b", "Edited")
	after := scanner.Current(store.Read())
	require.Same(t, before.Find("a"), after.Find("a"))
	require.Equal(t, "Edited", after.Find("b").Description)
}
