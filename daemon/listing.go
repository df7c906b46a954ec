package daemon

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skillpanel/skillpanel/daemon/events"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

// listing keeps the list encoded. A toggle re-encodes only the rows that it
// changes, and a client that has an earlier revision is sent only those.
type listing struct {
	run      int64 // tells this daemon's revisions from another's
	revision int64
	// catalogSince is the revision since which the same skills have been listed.
	catalogSince int64

	snapshot *settingsstore.Snapshot
	catalog  *model.Catalog
	notice   error
	envelope model.SkillList
	rows     []listedRow
	encoded  []byte // the rows, each followed by a comma; never changed once made
}

type listedRow struct {
	state      model.State
	start, end int
	changedAt  int64
}

// EncodedList is a model.SkillList as JSON, in parts that must not be changed.
type EncodedList struct {
	Revision string
	Parts    [][]byte
}

// List returns the skills as they are on disk now. Given a revision that it
// knows, it returns only the rows that have changed since.
func (a Access) List(since string) EncodedList {
	w := a.w
	w.mu.Lock()
	defer w.mu.Unlock()
	snapshot := w.readSettings()
	catalog, notice, l := w.readCatalog(snapshot), w.watcher.Failure(), &w.listing
	if snapshot != l.snapshot || catalog != l.catalog || notice != l.notice { //nolint:errorlint // the very same failure
		l.update(snapshot, catalog)
		l.notice = notice
		l.envelope = model.SkillList{
			V: 1, WorkspaceCwd: w.store.Root(), Initialized: true, Trusted: snapshot.Trusted,
			Revision: fmt.Sprintf("%d-%d", l.run, l.revision), Errors: w.problems(snapshot, catalog),
			Orphans: catalog.Orphans(snapshot.Settings.Scope(model.ScopeWorkspace)), Skills: []model.SkillRow{},
		}
	}
	return l.encode(since)
}

// problems is everything met in reading the workspace.
func (w *Workspace) problems(snapshot *settingsstore.Snapshot, catalog *model.Catalog) []model.Problem {
	problems := slices.Concat(snapshot.Problems, catalog.Problems)
	if err := w.watcher.Failure(); err != nil {
		problems = append(problems, model.Problem{
			Kind: model.ProblemWorkspace, Severity: model.Odd, Cause: err.Error(),
			Remedy: "On Linux, raise fs.inotify.max_user_watches and max_user_instances",
		})
	}
	return problems
}

func (l *listing) update(snapshot *settingsstore.Snapshot, catalog *model.Catalog) {
	l.revision++
	size := len(l.encoded) + 1<<10
	if catalog != l.catalog {
		l.catalogSince, l.rows, size = l.revision, make([]listedRow, len(catalog.Skills)), 0
		for _, skill := range catalog.Skills {
			size += len(skill.Name) + len(skill.Description) + len(skill.Path) + 200
		}
	}
	encoded := make([]byte, 0, size)
	for i, skill := range catalog.Skills {
		row, state, start := &l.rows[i], snapshot.Settings.StateOf(skill), len(encoded)
		if row.changedAt != 0 && state.Equal(row.state) {
			encoded = append(encoded, l.encoded[row.start:row.end]...)
		} else {
			encoded = append(append(encoded, events.Encode(model.NewSkillRow(skill, state))...), ',')
			row.changedAt = l.revision
		}
		row.state, row.start, row.end = state, start, len(encoded)
	}
	l.snapshot, l.catalog, l.encoded = snapshot, catalog, encoded
}

func (l *listing) encode(since string) EncodedList {
	envelope, rows := l.envelope, l.encoded
	run, number, _ := strings.Cut(since, "-")
	if known, _ := strconv.ParseInt(number, 10, 64); run == strconv.FormatInt(l.run, 10) && known >= l.catalogSince && known <= l.revision {
		envelope.Partial, rows = true, nil
		for _, row := range l.rows {
			if row.changedAt > known {
				rows = append(rows, l.encoded[row.start:row.end]...)
			}
		}
	}
	// Skills is the envelope's last field, so the rows go just before its closing "]}".
	shell := events.Encode(envelope)
	cut := len(shell) - len("]}")
	return EncodedList{envelope.Revision, [][]byte{shell[:cut], rows[:max(len(rows)-1, 0)], shell[cut:]}}
}
