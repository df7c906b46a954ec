package catalog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skillpanel/skillpanel/daemon/watch"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// MaxSkills is the most entries that one skills folder may have.
const MaxSkills = 100_000

// clockTick covers the coarsest clock of a common file system. A file read
// sooner than this after a change could change again and keep its stamp.
const clockTick = 20 * time.Millisecond

// stamp changes whenever a file does.
type stamp struct {
	Inode                   uint64
	Size, Modified, Changed int64
}

// root is one folder of skill folders.
type root struct {
	path      string
	level     model.Level
	extension *extension
}

// loaded is what one entry of a root turned out to be: a skill, a problem or nothing.
type loaded struct {
	path    string
	stamp   stamp
	settled bool // the stamp can be trusted
	skill   *model.Skill
	problem *model.Problem
}

// list returns a folder's entries in order of name.
func (s *scan) list(path string) (resolved string, entries []fs.DirEntry) {
	resolved = s.watcher.Dir(path, watch.Skills)
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		defer dir.Close()
		entries, err = dir.ReadDir(MaxSkills + 1)
	}
	if len(entries) > MaxSkills {
		entries, err = nil, fmt.Errorf("it has more entries than the limit of %d", MaxSkills)
	}
	if err != nil && !errors.Is(err, io.EOF) && !safefile.IsMissing(err) {
		s.report(model.ProblemFolder, path, "the folder cannot be listed: "+safefile.Cause(err), "None of its skills are shown")
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return resolved, entries
}

func (s *scan) loadRoot(r root) []*loaded {
	resolved, entries := s.list(r.path)
	results := make([]*loaded, len(entries))
	var wg sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), 8, len(entries))
	for worker := range workers {
		wg.Go(func() {
			for i := worker; i < len(entries); i += workers {
				results[i] = s.loadEntry(r, resolved, entries[i])
			}
		})
	}
	wg.Wait()
	return slices.DeleteFunc(results, func(l *loaded) bool { return l == nil })
}

var errDangling = &fault{cause: "the link leads nowhere", remedy: "Repair or remove it"}

// installLeftover matches the folders that Qwen Code keeps while it installs a skill.
var installLeftover = regexp.MustCompile(`\.(?:backup|installing)-\d+-\d+$`)

func (s *scan) loadEntry(r root, resolvedRoot string, entry fs.DirEntry) *loaded {
	const sep = string(filepath.Separator)
	name := entry.Name()
	folder, resolved := r.path+sep+name, resolvedRoot+sep+name
	switch {
	case strings.Contains(name, ".") && installLeftover.MatchString(name):
		return nil
	case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // the second is a Windows junction
		resolved = s.watcher.File(folder, watch.Skills)
		if info, err := os.Stat(folder); err != nil {
			return r.skipped(model.Broken, folder, name, errDangling)
		} else if !info.IsDir() {
			return r.looseFile(folder)
		}
	case !entry.IsDir():
		return r.looseFile(folder)
	case strings.HasPrefix(name, watch.IgnoredPrefix):
		return nil
	}

	s.watcher.Name(resolved, skillFileName, watch.Skills)
	path, linked := folder+sep+skillFileName, false
	stamp, err := stampOf(path, func() { s.watcher.File(path, watch.Skills); linked = true })
	switch {
	case safefile.IsMissing(err) && linked:
		return r.skipped(model.Broken, path, name, errDangling)
	case safefile.IsMissing(err):
		return r.folderWithoutSkill(folder)
	case err != nil:
		return r.skipped(model.Broken, path, name, err)
	}
	if known := s.known[path]; known != nil && known.settled && known.stamp == stamp && known.level() == r.level {
		return known
	}
	result := r.read(path, name, stamp.Size)
	result.stamp, result.settled = stamp, s.started.Sub(time.Unix(0, stamp.Modified)) > clockTick
	return result
}

func (l *loaded) level() model.Level {
	if l.skill != nil {
		return l.skill.Level
	}
	return l.problem.Level
}

func (r root) read(path, folderName string, size int64) *loaded {
	pluginFolder := ""
	if r.extension != nil && r.extension.plugin {
		pluginFolder = folderName
		if !strings.HasPrefix(safefile.Real(path), safefile.Real(r.extension.dir)+string(filepath.Separator)) {
			return r.skipped(model.Broken, path, folderName, &fault{cause: "it links to a file outside its plugin", remedy: "Copy the skill into the plugin"})
		}
	}
	frontmatter, err := readFrontmatter(path)
	var skill model.Skill
	if err == nil {
		skill, err = interpret(frontmatter, pluginFolder)
	}
	if err != nil {
		return r.skipped(model.Broken, path, folderName, err)
	}
	skill.Level, skill.Path, skill.Size = r.level, path, size
	return &loaded{path: path, skill: &skill}
}

func (r root) skipped(severity model.Severity, path, name string, err error) *loaded {
	problem := &model.Problem{Kind: model.ProblemSkill, Severity: severity, Path: path, Name: name, Level: r.level, Cause: safefile.Cause(err)}
	if f, ok := errors.AsType[*fault](err); ok {
		problem.Remedy, problem.Line = f.remedy, f.line
	}
	return &loaded{path: path, problem: problem}
}

func (r root) looseFile(path string) *loaded {
	name := filepath.Base(path)
	if !strings.EqualFold(filepath.Ext(name), ".md") || strings.EqualFold(name, "README.md") {
		return nil
	}
	return r.skipped(model.Odd, path, name, &fault{cause: "a skill must be a folder", remedy: "Move the file to NAME/" + skillFileName})
}

func (r root) folderWithoutSkill(folder string) *loaded {
	name := filepath.Base(folder)
	if strings.HasPrefix(name, ".") {
		return nil
	}
	entries, _ := os.ReadDir(folder) // only to sharpen the message
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), skillFileName) {
			return r.skipped(model.Broken, filepath.Join(folder, entry.Name()), name,
				&fault{cause: "the file is named " + entry.Name(), remedy: "Rename it to " + skillFileName})
		}
	}
	return r.skipped(model.Odd, folder, name,
		&fault{cause: "the folder has no " + skillFileName, remedy: "Add one; Qwen Code looks only one level deep"})
}
