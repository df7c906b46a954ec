package settingsstore

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/jsonc"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

func init() { _ = flag.Set("rapid.seed", "1") }

type existing struct{ fs.FileInfo }

func (existing) ModTime() time.Time { return time.Time{} }

// toggled returns the text after a settings-only toggle, or false if it is refused.
func toggled(t require.TestingT, text string, enabled bool, names ...string) (string, bool) {
	file := &source{contents: safefile.Contents{Data: []byte(text), Info: existing{}}}
	file.doc, file.err = jsonc.Parse([]byte(text))
	scope := interpret(model.ScopeWorkspace, file, Env{vars: map[string]string{"SKILL": "held"}})
	if scope.broken != nil {
		return "", false
	}
	empty := func(s model.Scope) *model.Declarations { return model.NewDeclarations(s, "", nil) }
	settings := model.Settings{empty(model.ScopeSystemDefaults), empty(model.ScopeUser), scope.declarations, empty(model.ScopeSystem)}
	plan, err := model.PlanApply(model.Toggling(enabled, names...), settings, nil)
	require.NoError(t, err)
	doc, err := scope.edited(plan.Edit)
	require.NoError(t, err)
	return string(doc.Bytes()), true
}

func TestEditsLookHandMade(t *testing.T) {
	for name, c := range map[string]struct{ before, toggle, after string }{
		"inline":            {`{"skills": {"disabled": ["a"]}}`, "-b", `{"skills": {"disabled": ["a", "b"]}}`},
		"minified":          {`{"a":1}`, "-b", `{"a":1,"skills":{"disabled":["b"]}}`},
		"empty object":      {"{}\n", "-b", "{\n  \"skills\": {\n    \"disabled\": [\n      \"b\"\n    ]\n  }\n}\n"},
		"only a comment":    {"// mine", "-b", "// mine\n{\n  \"skills\": {\n    \"disabled\": [\n      \"b\"\n    ]\n  }\n}\n"},
		"tabs, CRLF, mark":  {"\ufeff{\r\n\t\"n\": 1.50\r\n}", "-b", "\ufeff{\r\n\t\"n\": 1.50,\r\n\t\"skills\": {\r\n\t\t\"disabled\": [\r\n\t\t\t\"b\"\r\n\t\t]\r\n\t}\r\n}"},
		"comment stays put": {"{\"skills\": {\"disabled\": [\n  \"a\" // why\n]}}", "-b", "{\"skills\": {\"disabled\": [\n  \"a\", // why\n  \"b\"\n]}}"},
		"comment outlives":  {"{\"skills\": {\"disabled\": [\n  \"a\", // why\n  \"b\"\n]}}", "+a", "{\"skills\": {\"disabled\": [\n  // why\n  \"b\"\n]}}"},
		"emptied list goes": {"{\n  \"skills\": {\n    \"disabled\": [\"a\"]\n  }\n}", "+a", "{\n  \"skills\": {}\n}"},
		"unless commented":  {`{"skills": {"disabled": ["a" /* x */]}}`, "+a", `{"skills": {"disabled": [/* x */]}}`},
		"or hiding a twin":  {`{"skills": {"disabled": ["a"], "disabled": ["a"]}}`, "+a", `{"skills": {"disabled": ["a"], "disabled": []}}`},
		"null skills":       {`{"skills": null}`, "-b", `{"skills": {"disabled":["b"]}}`},
		"trailing commas":   {`{"x": [1,], "skills": {"disabled": ["a", "b",],},}`, "+b", `{"x": [1], "skills": {"disabled": ["a"]}}`},
		"foreign entries":   {`{"skills": {"disabled": [7, "a", {"a": "a"}]}}`, "+a", `{"skills": {"disabled": [7, {"a": "a"}]}}`},
		"a variable stays":  {`{"skills": {"disabled": ["$SKILL", "$HOME"]}}`, "-HELD", `{"skills": {"disabled": ["$SKILL", "$HOME"]}}`},
		"a variable goes":   {`{"skills": {"disabled": ["${SKILL}", "a"]}}`, "+held", `{"skills": {"disabled": ["a"]}}`},
		"named as written":  {`{"skills": {"disabled": ["$SKILL"]}}`, "-$SKILL", `{"skills": {"disabled": ["$SKILL"]}}`},
		"Latin-1 comment":   {"{\"skills\": {\"disabled\": [\"a\", \"b\"]}} // caf\xe9", "+a", "{\"skills\": {\"disabled\": [\"b\"]}} // caf\xe9"},
	} {
		t.Run(name, func(t *testing.T) {
			after, ok := toggled(t, c.before, c.toggle[0] == '+', c.toggle[1:])
			require.True(t, ok)
			require.Equal(t, c.after, after)
		})
	}
}

var stringOrComment = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/`)

// readLikeQwen drops the comments and parses strictly, sharing no code with the editor.
func readLikeQwen(text string) (value map[string]any, comments []string, err error) {
	plain := stringOrComment.ReplaceAllStringFunc(strings.TrimPrefix(text, "\ufeff"), func(token string) string {
		if token[0] == '"' {
			return token
		}
		comments = append(comments, strings.TrimRight(token, " \t\r"))
		return " "
	})
	if !json.Valid([]byte(plain)) {
		return nil, comments, fmt.Errorf("not JSON: %q", plain)
	}
	decoder := json.NewDecoder(strings.NewReader(plain))
	decoder.UseNumber()
	return value, comments, decoder.Decode(&value)
}

// takeLists removes the two lists that a toggle may touch, and returns them.
func takeLists(value map[string]any) (disabled, enabled []any) {
	skills, _ := value["skills"].(map[string]any)
	disabled, _ = skills["disabled"].([]any)
	enabled, _ = skills["enabled"].([]any)
	delete(skills, "disabled")
	if delete(skills, "enabled"); len(skills) == 0 {
		delete(value, "skills")
	}
	return disabled, enabled
}

func checkToggle(t require.TestingT, before string, enabled bool, names ...string) {
	after, ok := toggled(t, before, enabled, names...)
	_, wantComments, _ := readLikeQwen(before)
	if !ok {
		return
	}
	got, gotComments, err := readLikeQwen(after)
	require.NoError(t, err, "Qwen Code could not read %q", after)
	require.Equal(t, wantComments, gotComments, after)

	// From here on, compare with the file as repaired, which a no-op gives.
	repaired, _ := toggled(t, before, true, "no such name")
	want, _, err := readLikeQwen(repaired)
	require.NoError(t, err)
	if _, _, err := readLikeQwen(before); err == nil {
		require.Equal(t, before, repaired)
	}
	wantDisabled, wantEnabled := takeLists(want)
	gotDisabled, gotEnabled := takeLists(got)
	require.Equal(t, want, got, "something else changed")
	others := func(list []any) (rest []any, targets int) {
		for _, entry := range list {
			if text, _ := entry.(string); slices.Contains(names, model.Key(text)) {
				targets++
			} else {
				rest = append(rest, entry)
			}
		}
		return rest, targets
	}
	for i, pair := range [][2][]any{{wantDisabled, gotDisabled}, {wantEnabled, gotEnabled}} {
		wantRest, _ := others(pair[0])
		gotRest, targets := others(pair[1])
		require.Equal(t, wantRest, gotRest, after)
		if i == 0 && !enabled {
			require.Equal(t, len(names), targets, after)
		} else if i == 0 || !enabled {
			require.Zero(t, targets, after)
		}
	}

	doc, _ := jsonc.Parse([]byte(repaired))
	if skills := doc.Root().Get("skills"); skills.Kind() == jsonc.Object {
		start := cap(doc.Bytes()) - cap(skills.Raw())
		require.True(t, strings.HasPrefix(after, repaired[:start]) && strings.HasSuffix(after, repaired[start+len(skills.Raw()):]), after)
	}
	if len(wantDisabled) > 0 && !strings.Contains(strings.ToLower(fmt.Sprint(wantDisabled, wantEnabled, got)), "fresh") {
		off, _ := toggled(t, repaired, false, "fresh", "fresher")
		on, _ := toggled(t, off, true, "fresh", "fresher")
		require.Equal(t, repaired, on, "off and on again")
	}
}

// drawFile makes a settings file in any layout that people or tools produce.
func drawFile(t *rapid.T) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "") }
	gap := func() string {
		return pick("", "", " ", "\n", "\n  ", "\r\n\t", " // c, ]\n", "/* \"b\" // */", "\n/* a\n */ ", " \n\n ", "// x\r\n") + pick("", "", " ", "\n  ")
	}
	sequence := func(open, end string, most int, item func() string) string {
		var items []string
		for range rapid.IntRange(0, most).Draw(t, "") {
			items = append(items, gap()+item()+gap())
		}
		if len(items) > 0 {
			end = pick("", "", "", ",") + gap() + end
		}
		return open + strings.Join(items, ",") + gap() + end
	}
	list := func() string {
		return sequence("[", "]", 5, func() string {
			return pick(`"a"`, `"A"`, `" b "`, `"\u0061"`, `"c"`, `"$HOME"`, `1e3`, `null`, `["a"]`)
		})
	}
	skills := func() string {
		return sequence("{", "}", 3, func() string {
			return pick(`"disabled"`, `"disabled"`, `"dis\u0061bled"`, `"enabled"`, `"other"`) + gap() + ":" + gap() + pick(list(), list(), "null")
		})
	}
	return pick("", "\ufeff") + gap() + sequence("{", "}", 3, func() string {
		return pick(`"skills"`, `"skills"`, `"\u0073kills"`, `"http://x"`) + ":" + gap() + pick(skills(), skills(), "null")
	}) + gap() + pick("", "// end")
}

func TestAnyFileKeepsEverythingButTheEntriesConcerned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			text := drawFile(t)
			_, ok := toggled(t, text, true, "a")
			require.True(t, ok, text)
			checkToggle(t, text, rapid.Bool().Draw(t, "enabled"), []string{"a", "b", "new"}[:rapid.IntRange(1, 3).Draw(t, "count")]...)
		}
	})
}

func FuzzEditor(f *testing.F) {
	for seed := range 30 {
		f.Add(rapid.Custom(drawFile).Example(seed), seed%2 == 0)
	}
	f.Fuzz(func(t *testing.T, text string, enabled bool) {
		if !strings.Contains(text, "SKILL") {
			checkToggle(t, text, enabled, "a", "b")
		}
	})
}
