package sessions

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// memo remembers, for all skillpanel processes, the last refresh of a holder that
// is not one of them. Its lock elects the process that makes the next.
type memo struct {
	workspace Workspace
	key       string
	instance  string // differs when another process has taken the holder's place
}

type memoRecord struct {
	Instance string              `json:"instance"`
	Revision revision            `json:"revision"`
	Counts   model.SessionReport `json:"counts"`
}

func (m memo) path() string {
	return filepath.Join(m.workspace.Env.StateDir(), "refreshed", m.workspace.ID+"-"+m.key)
}

func (m memo) recall(wanted revision) (counts model.SessionReport, found bool) {
	var record memoRecord
	file, err := safefile.Read(m.path(), maxRecordSize)
	found = err == nil && json.Unmarshal(file.Data, &record) == nil && record.Instance == m.instance && record.Revision == wanted
	return record.Counts, found
}

func (m memo) has(wanted revision) bool {
	_, found := m.recall(wanted)
	return found
}

// once runs refresh unless some process has done so for the present revision.
// Without a usable state folder it always does: twice is better than never.
func (m memo) once(ctx context.Context, refresh func() (model.SessionReport, error)) (model.SessionReport, error) {
	lock := flock.New(m.path() + ".lock")
	if os.MkdirAll(filepath.Dir(m.path()), 0o700) == nil && safefile.Acquire(ctx, lock) == nil {
		defer lock.Close()
	}
	view := m.workspace.View()
	if counts, found := m.recall(view.revision()); found {
		counts.Reused = true
		return counts, nil
	}
	if !view.Snapshot.QwenCanRead() {
		return model.SessionReport{}, errUnreadableSettings
	}
	counts, err := refresh()
	if err == nil && counts.SessionsFailed == 0 {
		if data, err := json.Marshal(memoRecord{m.instance, view.revision(), counts}); err == nil {
			_ = os.WriteFile(m.path(), data, 0o600)
		}
	}
	return counts, err
}
