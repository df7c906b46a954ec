package settingsstore

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Env is the environment that says where Qwen Code's files and our own are.
// Passing it around keeps tests and the demo away from the real home folder.
type Env struct {
	environ []string
	vars    map[string]string
}

// NewEnv reads "NAME=value" pairs, as from os.Environ. Like Qwen Code, it fills
// in unset variables from the .env files in the home folder.
func NewEnv(environ []string) Env {
	e := bareEnv(environ)
	homeIsSet := e.Get("QWEN_HOME") != ""
	e.fillFrom(e.QwenHome())
	if !homeIsSet {
		e.fillFrom(e.Home())
		if e.Get("QWEN_HOME") != "" {
			e.fillFrom(e.QwenHome())
		}
	}
	return e
}

func bareEnv(environ []string) Env {
	e := Env{environ, make(map[string]string, len(environ))}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		e.vars[variableKey(name)] = value
	}
	return e
}

func variableKey(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// Environ returns the pairs that the Env was made from, for child processes.
func (e Env) Environ() []string { return e.environ }

// Get returns a variable, or "".
func (e Env) Get(name string) string { return e.vars[variableKey(name)] }

// Home is the user's home folder.
func (e Env) Home() string {
	if runtime.GOOS == "windows" {
		return e.Get("USERPROFILE")
	}
	return e.Get("HOME")
}

// Path makes a path absolute: "~" is the home folder, and a relative path starts
// at base, or at the current folder if base is "".
func (e Env) Path(path, base string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		path = filepath.Join(e.Home(), path[min(2, len(path)):])
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	absolute, _ := filepath.Abs(path) // fails only when there is no current folder
	return cmp.Or(absolute, path)
}

func (e Env) pathFrom(name string, fallback ...string) string {
	return e.Path(cmp.Or(e.Get(name), filepath.Join(fallback...)), "")
}

// QwenHome is Qwen Code's folder for the user.
func (e Env) QwenHome() string { return e.pathFrom("QWEN_HOME", e.Home(), ".qwen") }

// QwenRuntimeDir is where Qwen Code's daemons announce themselves.
func (e Env) QwenRuntimeDir() string { return e.pathFrom("QWEN_RUNTIME_DIR", e.QwenHome()) }

// StateDir is skillpanel's private folder. It depends on the home folder alone,
// not on XDG variables, which often differ between a shell and an editor.
func (e Env) StateDir() string {
	if runtime.GOOS == "windows" {
		return e.pathFrom("SKILLPANEL_STATE_DIR", e.Home(), "AppData", "Local", "skillpanel")
	}
	return e.pathFrom("SKILLPANEL_STATE_DIR", e.Home(), ".local", "state", "skillpanel")
}

func (e Env) systemSettingsPath() string {
	path := "/etc/qwen-code/settings.json"
	switch runtime.GOOS {
	case "darwin":
		path = "/Library/Application Support/QwenCode/settings.json"
	case "windows":
		path = `C:\ProgramData\qwen-code\settings.json`
	}
	return e.pathFrom("QWEN_CODE_SYSTEM_SETTINGS_PATH", path)
}

func (e Env) systemDefaultsPath() string {
	return e.pathFrom("QWEN_CODE_SYSTEM_DEFAULTS_PATH", filepath.Dir(e.systemSettingsPath()), "system-defaults.json")
}

func (e Env) trustedFoldersPath() string {
	return e.pathFrom("QWEN_CODE_TRUSTED_FOLDERS_PATH", e.QwenHome(), "trustedFolders.json")
}

// LookPath finds a program on this environment's PATH, or returns "". Relative
// entries are skipped, so that a project cannot supply the program.
func (e Env) LookPath(name string) string {
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}
