//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

func TestTheTerminalIsAskedNothingAndEarlyKeysCount(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a", "b")
	questions := regexp.MustCompile(`\x1b\]1[01];\?|\x1b\[6n|\x1b\[0?c`)
	require.NotRegexp(t, questions, p.panel(80, 24).press("j ").see("› [ ] b").written())
	require.NotRegexp(t, questions, p.panel(80, 60, "--help").see("Usage:").written())
}

func TestTheTerminalIsRestoredOnEveryExit(t *testing.T) {
	t.Parallel()
	signal := func(signal syscall.Signal) func(*terminal) {
		return func(s *terminal) { require.NoError(t, s.cmd.Process.Signal(signal)) }
	}
	p := newProject(t, "a")
	cooked := daemontest.Must(term.GetState(p.panel(80, 24, "watch").pty.Fd()))
	for _, leave := range []func(*terminal){
		func(s *terminal) { s.press("q") }, func(s *terminal) { s.press("/", ctrlC) },
		signal(syscall.SIGTERM), signal(syscall.SIGINT), signal(syscall.SIGHUP),
	} {
		s := p.panel(80, 24).see("● live")
		require.NotEqual(t, cooked, daemontest.Must(term.GetState(s.pty.Fd())))
		leave(s)
		require.Zero(t, s.exitCode())
		require.Equal(t, cooked, daemontest.Must(term.GetState(s.pty.Fd())))
		require.False(t, s.emulator.IsAltScreen() || s.emulator.CursorHidden())
	}
}

func TestQuittingWaitsForAChangeToBeSaved(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a", "b")
	require.Zero(t, p.panel(80, 24).press(" j q").exitCode())
	require.Equal(t, []string{"a", "b"}, p.Disabled())
}

func TestNoColorLosesNoMeaning(t *testing.T) {
	t.Parallel()
	p := newSample(t)
	colour := regexp.MustCompile(`\x1b\[(\d+;)*[349]\d(;\d+)*m`)
	ready := []string{"● live", "On: nothing"}
	coloured := p.panel(100, 30).see(ready...)
	p.Extra = append(p.Extra, "NO_COLOR=1")
	plain := p.panel(100, 30).see(ready...)
	require.Regexp(t, colour, coloured.written())
	require.NotRegexp(t, colour, plain.written())
	require.Equal(t, coloured.screen(), plain.screen())
}

func TestTheLayoutAdaptsToEverySize(t *testing.T) {
	t.Parallel()
	s := newSample(t).panel(80, 24).pick("scrape").press(esc).see("─ Skills")
	for _, size := range [][2]int{{40, 10}, {250, 70}, {60, 15}, {109, 18}, {110, 17}, {160, 45}} {
		s.resize(size[0], size[1])
		s.until(fmt.Sprint("a frame of ", size), func(screen string) bool {
			lines := strings.Split(screen, "\n")
			return ansi.StringWidth(lines[1]) == size[0] && strings.HasSuffix(lines[1], "─") && strings.Contains(lines[size[1]-1], "q quit") &&
				shows("› [ ] scrape", "locked: user", "● live")(screen)
		})
	}
	s.resize(10, 3)
	s.see("Too small")
}

func TestALongDescriptionTakesOneRowAndWideNamesKeepTheColumnsStraight(t *testing.T) {
	t.Parallel()
	p := newProject(t, "z")
	p.Skill(sandbox.Skills, "long", strings.Repeat("word ", 200))
	p.Skill(sandbox.Skills, "many", "|\n  one\n  two\n  three")
	p.Skill(sandbox.Skills, "中文技能", "宽字符 🙂 "+strings.Repeat("很长", 100))
	p.Skill(sandbox.Skills, strings.Repeat("名", 40), "Cut in the middle of a character")
	p.Skill(sandbox.Skills, "🚀ship", "Qwen Code does not load this name")
	lines := strings.Split(p.panel(200, 24).see("one two three", "🚀ship").screen(), "\n")[2:8]
	column := func(line, text string) int {
		before, _, found := strings.Cut(line, text)
		require.True(t, found, line)
		return ansi.StringWidth(before)
	}
	for _, line := range lines {
		require.Equal(t, column(lines[0], " project "), column(line, " project "), line)
		require.Equal(t, column(lines[0], "│"), column(line, "│"), line)
	}
}

func TestSixtyLockedRowsAreAllReachableInFifteenLines(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var names []string
	for i := range 60 {
		names = append(names, fmt.Sprintf("skill-%02d", i))
		p.Skill(sandbox.Skills, names[i], "Locked")
	}
	p.Declare(sandbox.UserSettings, `"disabled": ["`+strings.Join(names, `", "`)+`"]`)
	s := p.panel(80, 15)
	for _, name := range names {
		s.see("› [ ] " + name + " project ≈4 locked: user").press(down)
	}
}

func TestEscapeCodesAreShownAsTextEverywhere(t *testing.T) {
	t.Parallel()
	const code, inJSON = "\x1b]0;pwned\a\u009b2J\u202e", `\u001b]0;pwned\u0007\u009b2J\u202e`
	p := newProject(t)
	p.Write("shop"+code+"/.qwen/skills/path"+code+"/SKILL.md", "---\nname: a\ndescription: \"text"+code+"\"\n---\nbody"+code+"\n")
	p.Skill("shop"+code+"/.qwen/skills", "name"+code, "Will not load")
	p.Declare("shop"+code+"/.qwen/settings.json", `"disabled": ["entry`+inJSON+`"]`)
	p.Write("shop"+code+"/.qwen/skill-profiles.json", `{"version": 1, "profiles": {"profile`+inJSON+`": {"off": ["gone`+inJSON+`"]}}}`)
	p.Workspace = p.Path("shop" + code)

	s := p.panel(200, 40).see(`shop\x1b]0;pwned`, `text\x1b]0;pwned`, `path\x1b]0;pwned`, `body\x1b]0;pwned`, `name\x1b`, `entry\x1b`)
	s.press("Gx").see(`removed the entries for entry\x1b`)
	for key, text := range map[string]string{"D": "─ Doctor", "H": "─ History", "R": "─ Last result", "p": `skipped gone\x1b`, "g" + enter: "!─ Skills"} {
		s.press(key).see(text).press(esc).see("─ Skills")
	}
	written := s.written()
	for _, args := range []string{"list", "why a", "doctor", "history", "profile list", "undo -n", "profile use profile" + code, "why x" + code} {
		for _, format := range []string{"--json", "--json=false"} {
			out, _ := p.command(binary, append(strings.Split(args, " "), format)...).CombinedOutput() // some are meant to fail
			require.Contains(t, string(out), "pwned", args)
			written += string(out)
		}
	}
	for _, obeyed := range []string{"\x1b]", "\a", "\u009b", "\u202e"} {
		require.NotContains(t, written, obeyed)
	}
}

func TestHoldingSpaceEndsWithScreenAndFileAgreeing(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a", "b")
	s := p.panel(80, 24).see("● live")
	for range 301 {
		s.press(" ")
	}
	s.press("j").see("[ ] a", "› [x] b", "1 of 2 on")
	require.Equal(t, []string{"a"}, p.Disabled())
}

func TestCursorAndMarksFollowTheSkillThroughLiveUpdates(t *testing.T) {
	t.Parallel()
	p := newProject(t, "b", "c", "d")
	s := p.panel(80, 24).see("● live").press(tab, tab, "k").see("› ◆ [x] c", "2 marked")
	p.Skill(sandbox.Skills, "a", "Sorts first")
	s.see("[x] a", "◆ [x] b", "› ◆ [x] c")
	p.Remove(sandbox.Skills + "/c")
	s.see("› [x] d", "1 marked", "!] c").press("d").see("disabled b")
	require.Equal(t, []string{"b"}, p.Disabled())
}

func TestNoKeyHitsASkillThatWasNotChosen(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a", "b", "c")
	s := p.panel(80, 24).pick("is:on")
	s.press(" ").see("› [ ] a").press(" ").see("› [x] a", "3 of 3 on")

	s.press("/").see("keep filter").press(" b", esc+"b", esc+"d", "'").see("/ is:on 'b ─", "keep filter").press(enter).see("!keep filter")
	s.press(esc+"d").see("─ Skills").press("g", enter).see("o edit", "![x] c")
	p.Remove(sandbox.Skills + "/a")
	s.see("─ Skills", "› [x] b", "2 of 2 on")
	require.Len(t, runJSON[model.History](p, "history").Changes, 2)
}

func TestCtrlCInTheEditorAndCtrlZLeaveThePanelRunning(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	p.Write("editor.sh", `echo editing; read -r line`)
	p.Extra = []string{"EDITOR=/bin/sh " + p.Path("editor.sh")}
	s := p.terminal(p.command("/bin/sh", "-mc", binary+"; echo stopped; read -r line; fg"), 80, 24, false).see("● live")
	s.press("o").see("editing").press(ctrlC).see("the editor failed", "[x] a")
	s.press("\x1a").see("stopped", "![x] a").press(enter).see("[x] a").press(" ").see("[ ] a")
}

func TestRandomKeysAtRandomSizesNeverEndThePanel(t *testing.T) {
	t.Parallel()
	keys := slices.Concat(strings.Split("jkgGvadeE!x/usJKDHRSrmpny? '中:", ""), []string{
		enter, tab, down, ctrlU, "\x17", "\x7f", "\x01", "\x0b", "\x1b[D", "\x1b[3~", "\x1b[6~", "\x1b[3;3~", "is:",
		esc + "j", esc + "/", esc + "d", esc + "b", esc + "f", esc + "\x7f", "\x1b[<0;6;4M", "\x1b[<65;90;4M", "\x1b[200~a\nb\x1b[201~",
	})
	s, random := newSample(t).panel(80, 24).see("● live"), rand.New(rand.NewPCG(1, 2))
	for range daemontest.Scale(30, 1000) {
		s.resize(1+random.IntN(140), 1+random.IntN(30))
		for range 50 {
			s.press(keys[random.IntN(len(keys))])
		}
	}
	require.Zero(t, s.press(ctrlC).exitCode(), s.screen())
}
