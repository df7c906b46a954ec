package model

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// settingsOf reads lines such as "user disabled a b".
func settingsOf(lines ...string) Settings {
	var settings Settings
	for i, scope := range []Scope{ScopeSystemDefaults, ScopeUser, ScopeWorkspace, ScopeSystem} {
		lists := map[List][]Entry{}
		for _, line := range lines {
			words := strings.Fields(line)
			for _, text := range words[2:] {
				if list := List(words[1]); Scope(words[0]) == scope {
					n := len(lists[list])
					lists[list] = append(lists[list], Entry{Scope: scope, List: list, Text: text, Key: Key(text), Path: string(scope), Line: n + 1, Index: n})
				}
			}
		}
		settings[i] = NewDeclarations(scope, string(scope), lists)
	}
	return settings
}

// applied returns the lines that an edit leaves.
func applied(settings Settings, edit Edit) (lines []string) {
	for _, scope := range settings {
		for _, list := range Lists {
			texts := scope.Texts(list)
			if change := edit[list]; scope.Scope == ScopeWorkspace {
				for i, text := range change.Respell {
					texts[i] = text
				}
				for _, i := range change.Remove {
					texts[i] = ""
				}
				texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
				for _, entry := range change.Insert {
					texts = slices.Insert(texts, min(entry.Index, len(texts)), entry.Text)
				}
			}
			if len(texts) > 0 {
				lines = append(lines, fmt.Sprint(scope.Scope, " ", list, " ", strings.Join(texts, " ")))
			}
		}
	}
	return lines
}

func skill(name string) *Skill {
	return &Skill{Name: name, Level: LevelProject, UserInvocable: true, ModelInvocable: true}
}

func inExtension(name string, link ExtensionLink) *Skill {
	s := skill(name)
	link.Name, link.BareName, _ = strings.Cut(name, ":")
	s.Level, s.Extension = LevelExtension, &link
	return s
}

var catalog = NewCatalog([]*Skill{
	skill("Audit"), skill("deploy"), skill("pdf"), skill("team:lint"), {Name: "style", Level: LevelProject, ModelInvocable: true},
	inExtension("rust:pdf", ExtensionLink{Active: true}), inExtension("rust:fmt", ExtensionLink{Active: true, DefaultOff: true}),
	inExtension("old:zip", ExtensionLink{}),
}, nil, 0)

func TestStateOf(t *testing.T) {
	for name, c := range map[string]struct {
		skill    string
		settings []string
		off      DisabledReason
		lock     Scope
	}{
		"nothing disables it":                   {"deploy", nil, "", ""},
		"entries match in any case":             {"Audit", []string{"workspace disabled AUDIT"}, OffHard, ""},
		"system defaults lock":                  {"deploy", []string{"systemDefaults disabled deploy"}, OffHard, ScopeSystemDefaults},
		"the last lock is the one named":        {"deploy", []string{"user disabled deploy", "system disabled deploy"}, OffHard, ScopeSystem},
		"an opt-in does not beat a lock":        {"deploy", []string{"user disabled deploy", "workspace enabled deploy"}, OffHard, ScopeUser},
		"off by default":                        {"deploy", []string{"user defaultDisabled deploy"}, OffByDefault, ""},
		"an opt-in from any scope cancels that": {"deploy", []string{"system defaultDisabled deploy", "user enabled deploy"}, "", ""},
		"a bare name restricts an extension's":  {"rust:pdf", []string{"user disabled pdf"}, OffHard, ScopeUser},
		"an opt-in needs the same spelling":     {"rust:pdf", []string{"user defaultDisabled pdf", "workspace enabled rust:pdf"}, OffByDefault, ""},
		"a colon does not make an extension":    {"team:lint", []string{"workspace disabled lint"}, "", ""},
		"an extension's default":                {"rust:fmt", nil, OffByDefault, ""},
		"a bare opt-in does not change that":    {"rust:fmt", []string{"workspace enabled fmt"}, OffByDefault, ""},
		"the registered name does":              {"rust:fmt", []string{"workspace enabled rust:fmt"}, "", ""},
		"an inactive extension comes first":     {"old:zip", []string{"user disabled zip"}, OffInactiveExtension, ""},
	} {
		t.Run(name, func(t *testing.T) {
			state := settingsOf(c.settings...).StateOf(catalog.Find(c.skill))
			require.Equal(t, c.off, state.Off)
			require.Equal(t, c.lock, state.LockedScope)
		})
	}
}

func validated(r ApplyRequest) ApplyRequest {
	r.Validate, r.Globs = true, true
	return r
}

func TestPlan(t *testing.T) {
	type lines = []string
	for name, c := range map[string]struct {
		request       ApplyRequest
		before, after lines
	}{
		"disabling drops the opt-in":      {Toggling(false, "a"), lines{"workspace enabled a b"}, lines{"workspace disabled a", "workspace enabled b"}},
		"variants collapse to the first":  {Toggling(false, "a"), lines{"workspace disabled x A y a"}, lines{"workspace disabled x a y"}},
		"orphans stay":                    {Toggling(true, "a"), lines{"workspace disabled gone A Gone"}, lines{"workspace disabled gone Gone"}},
		"a needless enable is a no-op":    {Toggling(true, "a"), nil, nil},
		"an existing opt-in is tidied":    {Toggling(true, "a"), lines{"workspace enabled A a"}, lines{"workspace enabled a"}},
		"a default needs an opt-in":       {Toggling(true, "a"), lines{"user defaultDisabled a"}, lines{"user defaultDisabled a", "workspace enabled a"}},
		"a cancelled default does not":    {Toggling(true, "a"), lines{"user defaultDisabled a", "user enabled a"}, lines{"user defaultDisabled a", "user enabled a"}},
		"a lock stops no declaration":     {Toggling(false, "a"), lines{"user disabled a"}, lines{"user disabled a", "workspace disabled a"}},
		"the canonical name is stored":    {validated(Toggling(false, " AUDIT ")), nil, lines{"workspace disabled Audit"}},
		"an extension's default is met":   {validated(Toggling(true, "rust:fmt")), nil, lines{"workspace enabled rust:fmt"}},
		"a glob skips what it cannot do":  {validated(Toggling(false, "*L*")), nil, lines{"workspace disabled deploy team:lint"}},
		"enabling both names clears both": {validated(Toggling(true, "rust:pdf", "pdf")), lines{"workspace disabled pdf"}, nil},
		"forget clears every list":        {ApplyRequest{Forget: lines{"A"}}, lines{"workspace disabled a b", "workspace enabled a"}, lines{"workspace disabled b"}},
		"only spares a name that it would hit": {
			validated(ApplyRequest{Enable: lines{"rust:pdf"}, Only: true}), nil, lines{"workspace disabled Audit deploy team:lint"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			settings := settingsOf(c.before...)
			plan, err := PlanApply(c.request, settings, catalog)
			require.NoError(t, err)
			require.Equal(t, c.after, applied(settings, plan.Edit))
			require.Equal(t, !slices.Equal(c.before, c.after), len(plan.Changed()) > 0)
		})
	}
}

func TestValidatedRefusalsNameTheWayOut(t *testing.T) {
	settings := settingsOf("user disabled deploy", "workspace disabled pdf")
	for name, want := range map[string]string{
		"deploy":   `remove "deploy" in skills.disabled at user:1`,
		"rust:pdf": `"pdf" in skills.disabled at workspace:1`,
		"style":    "user-invocable: false",
		"old:zip":  "qwen extensions enable old",
		"audti":    `did you mean "Audit"`,
		"fmt":      `did you mean "rust:fmt"`,
		"zz*":      "no skill matches",
	} {
		_, err := PlanApply(validated(Toggling(true, "Audit", name)), settings, catalog)
		require.ErrorContains(t, err, want)
	}
}

var names = []string{"Audit", "audit", "deploy", "pdf", "rust:pdf", "rust:fmt", "fmt", "old:zip", "style", "gone"}

func drawSettings(t *rapid.T) Settings {
	line := rapid.Custom(func(t *rapid.T) string {
		scope := rapid.SampledFrom([]string{"workspace", "workspace", "user", "system"}).Draw(t, "scope")
		return fmt.Sprint(scope, " ", rapid.SampledFrom(Lists).Draw(t, "list"), " ", rapid.SampledFrom(names).Draw(t, "name"))
	})
	return settingsOf(rapid.SliceOfN(line, 0, 8).Draw(t, "settings")...)
}

func TestAValidatedPlanReachesTheStateAndRepeatsAsANoOp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := drawSettings(t)
		chosen := rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, 6, Key).Draw(t, "names")
		cut := rapid.IntRange(0, len(chosen)).Draw(t, "cut")
		request := ApplyRequest{Enable: chosen[:cut], Disable: chosen[cut:], Validate: true, SkipRefused: true}
		plan, err := PlanApply(request, before, catalog)
		require.NoError(t, err)
		require.Len(t, chosen, len(plan.Results)+len(plan.Skipped))

		after := settingsOf(applied(before, plan.Edit)...)
		for _, result := range plan.Results {
			require.Equal(t, result.Enabled, after.StateOf(catalog.Find(result.SkillName)).On(), result.SkillName)
		}
		again, err := PlanApply(request, after, catalog)
		require.NoError(t, err)
		require.Empty(t, again.Edit)
	})
}

func TestUndoRestoresEveryEntryInItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := drawSettings(t)
		request := Toggling(rapid.Bool().Draw(t, "enabled"), rapid.SliceOfN(rapid.SampledFrom(names), 1, 4).Draw(t, "names")...)
		plan, err := PlanApply(request, before, nil)
		require.NoError(t, err)
		after := settingsOf(applied(before, plan.Edit)...)
		var change Change
		plan.Record(&change, before, after)
		undo := PlanUndo(change, after)
		undone := settingsOf(applied(after, undo.Edit)...)
		for _, list := range Lists {
			// Exact repeats of a name are not brought back.
			unique := func(s Settings) (texts []string) {
				for _, text := range s.Scope(ScopeWorkspace).Texts(list) {
					if !slices.Contains(texts, text) {
						texts = append(texts, text)
					}
				}
				return texts
			}
			require.ElementsMatch(t, unique(before), unique(undone))
			if original := before.Scope(ScopeWorkspace).Texts(list); len(original) == len(unique(before)) {
				require.Equal(t, original, undone.Scope(ScopeWorkspace).Texts(list))
			}
		}
	})
}

func TestUsingAProfileJustSavedChangesNothing(t *testing.T) {
	settings := settingsOf("user defaultDisabled deploy", "workspace disabled Audit")
	profile, err := CaptureProfile("now", settings, catalog)
	require.NoError(t, err)
	plan, err := profile.Plan(settings, catalog)
	require.NoError(t, err)
	require.Empty(t, plan.Edit)
	require.Equal(t, []string{"Audit", "deploy", "rust:fmt"}, profile.Off)
}

func TestNamesThatDifferInCaseAreTwoSkillsWithOneEntry(t *testing.T) {
	user := skill("foo")
	user.Level, user.Path = LevelUser, "second"
	c := NewCatalog([]*Skill{skill("Foo"), skill("foo"), user}, nil, 0)
	require.Len(t, c.Skills, 2)
	require.Equal(t, []Shadowed{{Name: "foo", Level: LevelUser, Path: "second"}}, c.Shadowed)
	for _, s := range c.Skills {
		require.False(t, settingsOf("workspace disabled FOO").StateOf(s).On())
	}
}

func TestASessionThatStillOffersTheSkillHasFailed(t *testing.T) {
	session := LiveSession{Where: "zed"}
	offer := Offer{Skills: map[string]bool{"Audit": true, "deploy": true, "pdf": true, "team:lint": true, "rust:pdf": true}}
	session.Judge(offer, settingsOf("system disabled deploy"), catalog, nil)
	require.Equal(t, []string{"deploy"}, session.Disagrees)

	report := SessionReport{Agents: 1, SessionsRefreshed: 1, Sessions: []LiveSession{session}}
	require.Equal(t, Partial, report.Reach([]SkillChange{{Name: "DEPLOY"}}).Activation)
	require.Equal(t, Applied, report.Reach([]SkillChange{{Name: "pdf"}}).Activation)
}

func TestPrintable(t *testing.T) {
	require.Equal(t, `\x1b[2Ja b\r\u009b\u202e`+"\ufffd中", Printable("\x1b[2Ja\nb\r\u009b\u202e\xff中"))
}
