// Package catalog finds and parses a workspace's skills at all four levels. The
// result holds what Qwen Code lists, and names the cause for
// everything that it would skip. It only reads.
package catalog

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/skillpanel/skillpanel/daemon/watch"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// Scanner keeps one workspace's catalog current. It is not safe for concurrent use.
type Scanner struct {
	env     settingsstore.Env
	store   *settingsstore.Store
	watcher *watch.Watcher

	known   map[string]*loaded
	sources sources
	catalog *model.Catalog
}

// sources is all that the settings have to say about where skills come from.
type sources struct {
	trusted        bool
	directories    []string
	disabledLevels []model.Level
}

func (s sources) omitted() string {
	switch {
	case !s.trusted:
		return "this folder is not trusted, so its own skills are ignored"
	case len(s.disabledLevels) > 0:
		return fmt.Sprint("skills.disabledLevels leaves out ", s.disabledLevels)
	}
	return ""
}

// NewScanner makes a scanner. Without a watcher it looks at every file each time.
func NewScanner(env settingsstore.Env, store *settingsstore.Store, watcher *watch.Watcher) *Scanner {
	return &Scanner{env: env, store: store, watcher: watcher}
}

// Current returns the catalog as it is on disk now, re-reading only the files
// that changed. If none did, it returns the last catalog itself.
func (s *Scanner) Current(snapshot *settingsstore.Snapshot) *model.Catalog {
	from := sources{trusted: snapshot.Trusted}
	for _, scope := range snapshot.Settings.Effective() {
		from.directories = append(from.directories, scope.Directories...)
		from.disabledLevels = append(from.disabledLevels, scope.DisabledLevels...)
	}
	if s.watcher.Take(watch.Skills) || s.catalog == nil || from.trusted != s.sources.trusted ||
		!slices.Equal(from.directories, s.sources.directories) || !slices.Equal(from.disabledLevels, s.sources.disabledLevels) {
		s.sources = from
		(&scan{Scanner: s, started: time.Now()}).run()
	}
	return s.catalog
}

// scan is one pass over the disk.
type scan struct {
	*Scanner
	started  time.Time
	problems []model.Problem
}

func (s *scan) report(kind model.ProblemKind, path, cause, remedy string) {
	s.problems = append(s.problems, model.Problem{Kind: kind, Severity: model.Broken, Path: path, Cause: cause, Remedy: remedy})
}

func (s *scan) run() {
	type identity struct {
		name  string
		stamp stamp
	}
	var (
		skills []*model.Skill
		known  = make(map[string]*loaded, len(s.known))
		seen   = make(map[identity]bool, len(s.known))
		hash   = fnv.New64a()
		buffer []byte
	)
	for _, r := range s.roots() {
		for _, entry := range s.loadRoot(r) {
			known[entry.path] = entry
			if entry.problem != nil {
				s.problems = append(s.problems, *entry.problem)
				continue
			}
			skill := r.extension.register(entry.skill)
			// The same file by another link shadows nothing.
			if id := (identity{skill.Name, entry.stamp}); !seen[id] {
				seen[id] = true
				skills = append(skills, skill)
				buffer = fingerprint(buffer[:0], skill, entry.stamp)
				_, _ = hash.Write(buffer) // a hash never fails
			}
		}
	}
	s.known = known
	if s.catalog == nil || s.catalog.Revision != hash.Sum64() || !slices.Equal(s.catalog.Problems, s.problems) || s.catalog.Omitted != s.sources.omitted() {
		s.catalog = model.NewCatalog(skills, s.problems, hash.Sum64())
		s.catalog.Omitted = s.sources.omitted()
	}
}

// fingerprint does not rest on the stamp alone, which two quick saves can share.
func fingerprint(buffer []byte, skill *model.Skill, stamp stamp) []byte {
	for _, n := range []int64{stamp.Size, stamp.Modified, stamp.Changed, int64(skill.Priority)} {
		buffer = binary.AppendVarint(buffer, n)
	}
	for _, text := range []string{skill.Path, skill.Name, skill.Description, string(skill.Level), skill.ArgumentHint, skill.Model} {
		buffer = append(append(buffer, text...), 0)
	}
	buffer = strconv.AppendBool(strconv.AppendBool(buffer, skill.UserInvocable), skill.ModelInvocable)
	if skill.Extension != nil {
		buffer = fmt.Append(buffer, *skill.Extension)
	}
	return buffer
}

// roots lists the skills folders in order of precedence.
func (s *scan) roots() []root {
	var roots []root
	wanted := func(level model.Level) bool { return !slices.Contains(s.sources.disabledLevels, level) }
	add := func(level model.Level, path string) {
		if wanted(level) && !slices.ContainsFunc(roots, func(r root) bool { return r.path == path }) {
			roots = append(roots, root{path: path, level: level})
		}
	}
	workspace := s.store.Root()
	if s.sources.trusted && !s.store.IsHome() {
		add(model.LevelProject, filepath.Join(workspace, ".qwen", "skills"))
		add(model.LevelProject, filepath.Join(workspace, ".agents", "skills"))
	}
	add(model.LevelUser, filepath.Join(s.env.QwenHome(), "skills"))
	add(model.LevelUser, s.env.Path("~/.agents/skills", ""))
	for _, directory := range s.sources.directories {
		add(model.LevelUser, s.env.Path(directory, workspace))
	}
	for _, e := range s.extensions() {
		if wanted(model.LevelExtension) || !e.active {
			roots = append(roots, root{filepath.Join(e.dir, "skills"), model.LevelExtension, e})
		}
	}
	if wanted(model.LevelBundled) {
		if dir := s.bundledDir(); dir != "" {
			add(model.LevelBundled, dir)
		}
	}
	return roots
}

// bundledDir finds the skills that ship with Qwen Code, without running it.
func (s *scan) bundledDir() string {
	const npmPackage = "@qwen-code/qwen-code"
	var from string
	var packages []string
	if dir := s.env.Get("SKILLPANEL_QWEN_DIR"); dir != "" {
		from = s.env.Path(dir, "")
		packages = []string{from}
	} else if from = s.env.LookPath("qwen"); from != "" {
		dir := filepath.Dir(s.watcher.File(from, watch.Skills))
		packages = []string{
			dir,                             // npm's link leads into the package
			filepath.Join(dir, "..", "lib"), // the standalone archive
			filepath.Join(dir, "node_modules", npmPackage), // npm's shim on Windows
			filepath.Join(dir, "..", npmPackage),           // a shim in node_modules/.bin
		}
	} else {
		return ""
	}
	for _, dir := range packages {
		if info, err := os.Stat(filepath.Join(dir, "bundled")); err == nil && info.IsDir() {
			return safefile.Real(filepath.Join(dir, "bundled"))
		}
	}
	s.problems = append(s.problems, model.Problem{
		Kind: model.ProblemFolder, Severity: model.Odd, Path: from, Level: model.LevelBundled,
		Cause:  "Qwen Code's bundled skills were not found from here, so they are not listed",
		Remedy: "Set SKILLPANEL_QWEN_DIR to the folder that holds its bundled folder",
	})
	return ""
}
