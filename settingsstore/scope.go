package settingsstore

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/jsonc"
)

// scopeFile is what one settings file means. It never changes once made.
type scopeFile struct {
	*source
	declarations *model.Declarations
	folderTrust  jsonc.Kind
	broken       *model.Problem // the file cannot be understood, and declares nothing
	discarded    *model.Problem // we understand the file, but Qwen Code does not
	oddities     []model.Problem
	revision     uint64
}

func ignoredScope(scope model.Scope, path string) *scopeFile {
	return &scopeFile{source: &source{path: path}, declarations: model.NewDeclarations(scope, path, nil)}
}

func interpret(scope model.Scope, file *source, env Env) *scopeFile {
	f := ignoredScope(scope, file.path)
	if f.source = file; file.doc != nil {
		f.folderTrust = file.doc.Root().Get("security", "folderTrust", "enabled").Kind() // whatever is wrong with the lists
	}
	if err := cmp.Or(file.err, checkShape(file.doc)); err != nil {
		f.broken = new(problemAt(file.path, err, "Fix the file; skillpanel leaves it untouched"))
		return f
	}
	f.discarded = discardedByQwen(scope, file)
	f.oddities = oddities(file)

	skills, hash := file.doc.Root().Get("skills"), fnv.New64a()
	lists := map[model.List][]model.Entry{}
	for _, list := range model.Lists {
		var entries []model.Entry
		for index, node := range skills.Get(string(list)).Strings() {
			text := node.Text()
			entries = append(entries, model.Entry{
				Scope: scope, List: list, Text: text, Path: file.path, Line: node.Line(),
				Key: model.Key(env.expand(text)), Index: index,
			})
		}
		lists[list] = entries
	}
	f.declarations = model.NewDeclarations(scope, file.path, lists)
	f.declarations.Null = skills.Kind() == jsonc.Null
	for _, directory := range skills.Get("directories").Texts() {
		if directory = strings.TrimSpace(env.expand(directory)); directory != "" {
			f.declarations.Directories = append(f.declarations.Directories, directory)
		}
	}
	for _, level := range skills.Get("disabledLevels").Texts() {
		f.declarations.DisabledLevels = append(f.declarations.DisabledLevels, model.Level(env.expand(level)))
	}
	// With the time in it, lists that change and change back are a new revision:
	// a session may have started in between.
	if info := file.contents.Info; info != nil {
		fmt.Fprintf(hash, "%d%s", info.ModTime().UnixNano(), skills.Raw())
		f.revision = hash.Sum64()
	}
	return f
}

// checkShape refuses lists of the wrong type, which Qwen Code honours or ignores
// depending on what the other scopes hold.
func checkShape(doc *jsonc.Document) error {
	if doc == nil {
		return nil
	}
	skills := doc.Root().Get("skills")
	if !unset(skills) && skills.Kind() != jsonc.Object {
		return skills.Error(`"skills" must be an object`)
	}
	for _, list := range model.Lists {
		if node := skills.Get(string(list)); !unset(node) && node.Kind() != jsonc.Array {
			return node.Error(list.Setting() + ` must be a list, such as ["review"]`)
		}
	}
	return nil
}

func discardedByQwen(scope model.Scope, file *source) *model.Problem {
	fault := file.doc.TrailingComma()
	if file.doc.Blank() && file.contents.Info != nil {
		fault = &jsonc.SyntaxError{Line: 1, Column: 1, Cause: "no JSON object"}
	}
	if fault == nil {
		return nil
	}
	if scope == model.ScopeWorkspace {
		fault.Cause += ": Qwen Code discards this file, so nothing in it takes effect"
		return new(problemAt(file.path, fault, "Any toggle repairs it"))
	}
	fault.Cause += ": Qwen Code cannot read this file"
	return new(problemAt(file.path, fault, "Make it plain JSON; comments are allowed"))
}

// oddities finds settings about skills that look as if they work, and do not.
func oddities(file *source) (found []model.Problem) {
	odd := func(node jsonc.Node, cause, remedy string) {
		if len(found) == maxOddities {
			return // finding a column takes as long as its line, and a file may be one line
		}
		problem := problemAt(file.path, node.Error(cause), remedy)
		problem.Severity = model.Odd
		found = append(found, problem)
	}
	root := file.doc.Root()
	for _, list := range model.Lists {
		if node := root.Get(list.Setting()); node.Kind() != jsonc.Missing {
			odd(node, fmt.Sprintf("the key %q does nothing", list.Setting()), fmt.Sprintf(`Write it as "skills": {%q: [...]}`, list))
		}
	}
	for _, key := range []string{"directories", "disabledLevels"} {
		if node := root.Get("skills", key); !unset(node) && node.Kind() != jsonc.Array {
			odd(node, "skills."+key+" is not a list", "Put its value in [ ]")
		}
	}
	for _, node := range root.Get("skills", "disabledLevels").Strings() {
		if model.Level(node.Text()).Rank() < 0 && !strings.Contains(node.Text(), "$") {
			odd(node, fmt.Sprintf("%.40q is not a level", node.Text()), "Use project, user, extension or bundled")
		}
	}
	return found
}

const maxOddities = 10

func unset(node jsonc.Node) bool { return node.Kind() == jsonc.Missing || node.Kind() == jsonc.Null }
