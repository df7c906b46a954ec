//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

func TestTheDemoShowsEveryBadgeAndItsSessionsFollowAToggle(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.panel(100, 32, "demo").see("● live", "locked: user", "opt-in", "model only", "manual only", "extension off", "will not load", "not installed")
	s.until("two sessions", func(screen string) bool { return strings.Count(screen, "✓ 14 skills") == 2 })
	s.press(" ").see("[ ] audit", "disabled audit · applied · 2 refreshed", "✓ 13 skills", "!14 skills")
	require.Zero(t, s.press("q").exitCode())
	require.Equal(t, []string{"home"}, p.Entries(""), "the demo leaves nothing behind")
	require.Equal(t, []string{"shop"}, p.Entries("home"))
}

func TestSpaceTogglesAndTheFileKeepsEverythingElse(t *testing.T) {
	t.Parallel()
	p := newSample(t)
	before := p.Read(sandbox.Settings)
	s := p.panel(80, 24).see("› [x] audit", "Sessions none running")
	s.press(" ").see("› [ ] audit", "disabled audit · deferred", "Off: this workspace disables it (.qwen/settings.json:8)")
	require.Equal(t, strings.Replace(before, `"old-linter"`, "\"old-linter\",\n      \"audit\"", 1), p.Read(sandbox.Settings))
	s.press(" ").see("› [x] audit")
	require.Equal(t, before, p.Read(sandbox.Settings))
}

func TestAFilteredBatchIsOneWriteThatASecondPanelFollows(t *testing.T) {
	t.Parallel()
	p := newProject(t, "other")
	for i := range 150 {
		p.Skill(sandbox.Skills, fmt.Sprint("azure-", i), "For the cloud")
	}
	first, second := p.panel(80, 24), p.panel(80, 24).see("151 of 151 on", "● live")
	first.pick("cloud").press("a").see("150 marked", "d disables 150, saves ≈")
	first.press("d").see("disabled 150 skills", "1 of 151 on", "!marked")
	second.see(" 1 of 151 on", "[ ] azure-0", "skills.disabled changed")
	require.Len(t, p.Disabled(), 150)
	require.Len(t, runJSON[model.History](p, "history").Changes, 1)
}

func TestMarksRangesAndWhatABatchSkips(t *testing.T) {
	t.Parallel()
	p := newSample(t)
	s := p.panel(100, 30).see("› [x] audit")
	s.press(tab, "v", "j", "j").see("range of 3").press("v").see("4 marked", "d disables 4, saves ≈68")
	s.pick("scrape").press(tab).see("5 marked (4 hidden)")
	s.press("d").see("disabled 4 skills", "skipped scrape (locked)")
	s.press("R").see("the user settings lock it off", "- fixtures").press(esc).see("!Last result")
	require.Equal(t, []string{"translate", "old-linter", "audit", "changelog", "deploy", "fixtures"}, p.Disabled())
}

func TestOnlyKeepsTheMarkedRows(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a", "b", "c")
	p.panel(80, 24).see("› [x] a").press(tab).see("E disables the other 2").press("E").see("1 of 3 on")
	require.Equal(t, []string{"b", "c"}, p.Disabled())
}

func TestARefusalSaysWhichFileToEditAndCanBeDeclaredAnyway(t *testing.T) {
	t.Parallel()
	p := newSample(t)
	s := p.panel(120, 30).pick("style").press(" ").see("only the model may use it", "(user-invocable: false in .qwen/skills/style/SKILL.md)")
	require.NotContains(t, p.Disabled(), "style")
	s.press("!").see("[ ] style", "declared off: style")
	s.pick("scrape").press(" ").see("scrape cannot be toggled", "~/.qwen/settings.json:4")
}

func TestTheFilter(t *testing.T) {
	t.Parallel()
	p := newSample(t)
	p.Skill(sandbox.Skills, "翻译", "把文档译成中文")
	p.Skill(sandbox.UserSkills, "staging-db", "Named after it")
	s := p.panel(80, 24)
	s.pick("stag").see("› [x] staging-db", "[x] deploy")
	s.pick("chglg").see("changelog", "1/1")
	s.pick("LICENCE").see("audit", "1/1")
	s.pick("文档").see("翻译", "1/1")
	s.pick("is:locked").see("scrape", "1/1")
	s.pick("is:off level:user").see("perf", "scrape", "/2 ")
	s.pick("is:on level:ext").see("docs:slides", "/2 ")
	s.pick("zzz").see("Nothing matches")
	s.press(esc).see("─ Skills", "/22 ").press(esc, esc).pick("xtur").see("› [x] fixtures")

	s.mu.Lock()
	defer s.mu.Unlock()
	underlined := ""
	for x := range 80 {
		if cell := s.emulator.CellAt(x, 2); cell.Style.Underline != 0 {
			underlined += cell.Content
		}
	}
	require.Equal(t, "xtur", underlined)
}

func TestSortingByCost(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	p.Skill(sandbox.Skills, "z", strings.Repeat("x", 399))
	p.panel(80, 24).see("› [x] a", "≈102 tokens").press("ss").see("by cost", "› [x] z project ≈100")
}

func TestTheDetailExplainsScrollsAndOpensTheEditor(t *testing.T) {
	t.Parallel()
	p := newSample(t)
	p.Write("editor.sh", `echo "editing $*"; read -r line`)
	p.Extra = append(p.Extra, "EDITOR=/bin/sh "+p.Path("editor.sh"))
	s := p.panel(80, 16).pick("review").press(enter).see("On: nothing disables it", "shadows the user skill ~/.qwen/skills/review/SKILL.md", "!3. Run")
	s.press("G").see("3. Run the tests").press(esc).see("/ review")
	s.press("o").see("editing +1 " + p.Path(sandbox.Skills+"/review/SKILL.md")).press(enter).see("/ review")
	s.pick("scrape").press("O").see("editing +4 " + p.Path(sandbox.UserSettings)).press(enter).see("/ scrape")
}

func TestProfilesPreviewSwitchAndUndo(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a", "b", "c")
	s := p.panel(100, 24).see("3 of 3 on")
	s.press("p").see("no profiles yet").press("n", "all", enter).see("saved profile all: 3 on, 0 off", "nothing would change")
	s.press(esc).see("› [x] a").press(tab, tab, "d").see("1 of 3 on")
	s.press("p").see("Would enable 2 and disable 0", "Enable: a, b", "Then 3 of 3 on").press(enter).see("profile all: enabled a, b", "3 of 3 on")
	s.press("u").see("undo: disabled a, b", "1 of 3 on")
	require.Equal(t, []string{"a", "b"}, p.Disabled())
	s.press("H").see("profile all: enabled a, b (undone)").press(esc).see("─ Skills")
	s.press("p").see("› all").press("x").see("Delete the profile all?").press("y").see("no profiles yet")
}

func TestTheDoctorAndEntriesThatMatchNothing(t *testing.T) {
	t.Parallel()
	p := newSample(t)
	s := p.panel(100, 30).see("1 will not load (D)").press("D").see(`error: the frontmatter has no "description"`, "review is shadowed by")
	s.press(esc).see("─ Skills").press("G").see("› [?] old-linter").press("x").see("removed the entries for old-linter", "![?]")
	require.Equal(t, []string{"translate"}, p.Disabled())
}

func TestTheHelp(t *testing.T) {
	t.Parallel()
	newProject(t).panel(80, 24).press("?").see("space Turn this skill on or off").press("G").see("[~] being saved")
}

func TestAnEmptyWorkspaceHelpsAndFillsByItself(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.panel(80, 24).see("No skills yet", "● live").press(" ", tab, "dEva", enter, "oOxG")
	p.Skill(sandbox.Skills, "first", "The first one")
	s.see("[x] first", "!No skills yet")
}

func TestBannersGiveTheRemedyAndGoWhenItIsApplied(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	p.SetTrust("DO_NOT_TRUST")
	s := p.panel(100, 24).see("○ untrusted", "Trust it with /trust")
	p.SetTrust("TRUST_FOLDER")
	s.see("● live", "[x] a", "!/trust")

	p.Save(sandbox.Settings, "{\n  oops")
	s.see(".qwen/settings.json:2:3", "Fix the file").press(" ").see("not changed:", "[x] a")
	require.Equal(t, "{\n  oops", p.Read(sandbox.Settings))
	p.Remove("home/shop/.qwen") // as a switch of branches does
	p.Skill(sandbox.Skills, "b", "On the other branch")
	p.Declare(sandbox.Settings, `"disabled": ["b"]`)
	s.see("[ ] b", "![x] a", "!! .qwen")
}

func TestTheSessionsAreaShowsARefreshAFailureAndARetry(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a", "b")
	p.serve("--agent", p.cuedAgent()).Open()
	s := p.panel(120, 24).see("✓ 2 skills · confirmed")
	p.Cue(daemontest.Hang)
	s.press(" ").see("[~] a", "↻ 2 skills · refreshing")
	p.Cue(daemontest.Refuse)
	s.see("[ ] a", "partial · 1 failed", "failed: no can do", "r retries")
	p.Cue(daemontest.Behave)
	s.press("r").see("✓ 1 skill · confirmed in")
	require.Contains(t, p.run("sessions"), "1 skill · confirmed in")
	require.NotContains(t, s.written(), "noise")
}

func TestTheMouseClicksScrollsAndCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	const mouseOn, mouseOff = "\x1b[?1000h", "\x1b[?1000l"
	p := newSample(t)
	s := p.panel(80, 24).see("› [x] audit")
	s.press("\x1b[<0;20;4M").see("› [x] changelog").press("\x1b[<65;20;4M").see("› [x] migrate").press("\x1b[<0;6;5M").see("› [ ] deploy")
	s.press("m").see("mouse off")
	require.Greater(t, strings.LastIndex(s.written(), mouseOff), strings.LastIndex(s.written(), mouseOn))
	require.NotContains(t, p.panel(80, 24, "--no-mouse").see("audit").written(), mouseOn)
}
