package settingsstore

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// assignment is one line of a .env file as Qwen Code reads it: a value is never
// expanded, and a line that is something else is skipped. Go's libraries do neither.
var assignment = regexp.MustCompile(`(?m)^[ \t\x{feff}]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*(?:'([^']*)'|"((?:\\"|[^"])*)"|([^#\r\n]*))`)

// fillFrom sets unset variables from a folder's .env file, and reports whether it has one.
func (e Env) fillFrom(dir string) (found bool) {
	file, _ := safefile.Read(filepath.Join(dir, ".env"), MaxFileSize) // what cannot be read sets nothing
	for _, match := range slices.Backward(assignment.FindAllStringSubmatch(string(file.Data), -1)) {
		e.fill(variableKey(match[1]), match[2]+match[3]+strings.TrimSpace(match[4]))
	}
	return file.Info != nil
}

func (e Env) fill(key, value string) {
	if _, set := e.vars[key]; !set {
		e.vars[key] = value
	}
}

// startedIn adds the project's nearest .env file, as Qwen Code does when it starts
// there. It is only for expanding entries: a project must not move any of our paths.
func (e Env) startedIn(dir string) Env {
	project := bareEnv(e.environ)
	for dir != e.Home() && !project.fillFrom(filepath.Join(dir, ".qwen")) && !project.fillFrom(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	for key, value := range e.vars {
		project.fill(key, value)
	}
	return project
}

var variable = regexp.MustCompile(`\$(\w+|\{[^}]+\})`)

// expand replaces $VAR and ${VAR}. An unset variable stays as written.
func (e Env) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		if value, set := e.vars[variableKey(strings.Trim(reference, "${}"))]; set {
			return value
		}
		return reference
	})
}
