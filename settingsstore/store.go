// Package settingsstore reads a workspace's four Qwen Code settings files and its
// trust, writes the workspace's own file, and keeps its history and profiles.
//
// Every read goes to disk, so it is never stale. A write changes only the entries
// concerned, and a file that cannot be understood is never overwritten.
package settingsstore

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/jsonc"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

var scopes = [4]model.Scope{model.ScopeSystemDefaults, model.ScopeUser, model.ScopeWorkspace, model.ScopeSystem}

// Places in scopes.
const (
	defaultsFile = iota
	userFile
	workspaceFile
	systemFile
)

// Store is the settings of one workspace. Read and Write share a cache of parsed
// files, so callers must not run them at the same time. All else is safe for concurrent use.
type Store struct {
	// BeforeWriteStep, if set, runs before each step of a write and can fail it.
	BeforeWriteStep func(safefile.Step) error

	env       Env
	variables Env // for entries
	root      string
	isHome    bool
	paths     [4]string
	trustPath string
	last      *Snapshot
}

// Open returns the store of the workspace in a folder.
func Open(env Env, dir string) (*Store, error) {
	if env.Home() == "" {
		return nil, model.Errorf(model.ErrInvalidRequest, "HOME is not set, so Qwen Code's settings cannot be found")
	}
	root, err := filepath.EvalSymlinks(env.Path(dir, ""))
	if err != nil {
		return nil, model.Errorf(model.ErrInvalidRequest, "cannot open the workspace %s: %s", dir, safefile.Cause(err))
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, model.Errorf(model.ErrInvalidRequest, "cannot open the workspace %s: not a folder", dir)
	}
	return &Store{
		env: env, variables: env.startedIn(root), root: root, isHome: root == safefile.Real(env.Path("~", "")), trustPath: env.trustedFoldersPath(),
		paths: [4]string{
			defaultsFile:  env.systemDefaultsPath(),
			userFile:      filepath.Join(env.QwenHome(), "settings.json"),
			workspaceFile: filepath.Join(root, ".qwen", "settings.json"),
			systemFile:    env.systemSettingsPath(),
		},
	}, nil
}

// Root is the workspace's real path.
func (s *Store) Root() string { return s.root }

// ID is the workspace's id, the same as Qwen Code gives it.
func (s *Store) ID() string {
	sum := sha256.Sum256([]byte(s.root))
	return hex.EncodeToString(sum[:8])
}

// IsHome reports whether the workspace is the home folder, where Qwen Code has no
// workspace settings and no project skills.
func (s *Store) IsHome() bool { return s.isHome }

// Paths lists the files on which a snapshot depends.
func (s *Store) Paths() []string { return append(slices.Clone(s.paths[:]), s.trustPath) }

// Read reads every scope. If nothing has changed, it returns the last snapshot itself.
func (s *Store) Read() *Snapshot {
	last := s.last
	if last == nil {
		last = &Snapshot{}
	}
	next := &Snapshot{Trusted: true}
	read := func(i int) {
		var previous *source
		if last.files[i] != nil && (last.files[i].doc != nil || last.files[i].err != nil) {
			previous = last.files[i].source
		}
		if file := readSource(s.paths[i], previous); file == previous {
			next.files[i] = last.files[i]
		} else {
			next.files[i] = interpret(scopes[i], file, s.variables)
		}
	}
	folderTrust := false
	for _, i := range []int{defaultsFile, userFile, systemFile} {
		if read(i); next.files[i].folderTrust != jsonc.Missing {
			folderTrust = next.files[i].folderTrust == jsonc.True
		}
	}
	if folderTrust {
		next.trust = readSource(s.trustPath, last.trust)
		next.Trusted = next.trust.err == nil && trusts(next.trust.doc, s.root)
	}
	switch {
	case next.Trusted && !s.isHome:
		read(workspaceFile)
	case s.last != nil && (!last.Trusted || s.isHome):
		next.files[workspaceFile] = last.files[workspaceFile]
	default:
		next.files[workspaceFile] = ignoredScope(model.ScopeWorkspace, s.paths[workspaceFile])
	}
	if next.files != last.files || next.trust != last.trust || next.Trusted != last.Trusted {
		s.last = s.complete(next)
	}
	return s.last
}

// complete derives a snapshot's public fields from its files.
func (s *Store) complete(snapshot *Snapshot) *Snapshot {
	report := func(problem *model.Problem) {
		if problem != nil {
			snapshot.Problems = append(snapshot.Problems, *problem)
		}
	}
	if snapshot.trust != nil && snapshot.trust.err != nil {
		report(new(problemAt(s.trustPath, snapshot.trust.err, "No folder is trusted until it is fixed")))
	}
	report(s.placeProblem(snapshot))
	for i, file := range snapshot.files {
		snapshot.Declared[i] = file.declarations
		report(file.broken)
		report(file.discarded)
		snapshot.Problems = append(snapshot.Problems, file.oddities...)
	}
	if snapshot.Settings = snapshot.Declared; snapshot.NeedsRepair() {
		snapshot.Settings[workspaceFile] = model.NewDeclarations(model.ScopeWorkspace, s.paths[workspaceFile], nil)
	}
	return snapshot
}

// placeProblem explains what is special about where the workspace is.
func (s *Store) placeProblem(snapshot *Snapshot) *model.Problem {
	problem := &model.Problem{Kind: model.ProblemWorkspace, Severity: model.Odd}
	switch {
	case s.isHome:
		problem.Cause = "This is the home folder, where Qwen Code has no workspace settings, so nothing can be toggled"
		problem.Remedy = "Run skillpanel in a project, or pass --workspace"
	case !snapshot.Trusted:
		problem.Cause = "This folder is not trusted, so its settings and skills are ignored and nothing can be toggled"
		problem.Remedy = "Trust it with /trust in Qwen Code, or in " + s.trustPath
	default:
		return s.Misplaced()
	}
	return problem
}

// Misplaced is the warning for a workspace that has no .qwen folder while a parent
// does, or nil.
func (s *Store) Misplaced() *model.Problem {
	for dir := s.root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".qwen")); err != nil {
			continue
		}
		if dir == s.root || dir == safefile.Real(s.env.Path("~", "")) {
			break
		}
		return &model.Problem{
			Kind: model.ProblemWorkspace, Severity: model.Odd,
			Cause:  fmt.Sprintf("The parent %s has the .qwen folder, but Qwen Code reads only the folder that it starts in", dir),
			Remedy: "Run skillpanel there, or pass --workspace, if that is the project you mean",
		}
	}
	return nil
}
