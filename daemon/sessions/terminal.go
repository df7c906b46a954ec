package sessions

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/daemon/watch"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// terminalRecord is the part of a file in Qwen Code's session registry that we use.
type terminalRecord struct {
	PID       int    `json:"pid"`
	ProcStart string `json:"procStart"`
	SessionID string `json:"sessionId"`
	Cwd       string `json:"cwd"`
	Name      string `json:"name"`
	Kind      string `json:"kind"`
}

func qwenSessionDir(env settingsstore.Env) string { return filepath.Join(env.QwenHome(), "sessions") }

// terminalHolder is all of a workspace's terminal sessions, since one nudge wakes them all.
type terminalHolder struct {
	records []terminalRecord
	nudger  *nudger
	memo    memo
}

func terminals(workspace Workspace, nudger *nudger) []Holder {
	var live []terminalRecord
	for _, record := range readRecords[terminalRecord](qwenSessionDir(workspace.Env), "") {
		if record.Kind == "tui" && workspace.isAt(record.Cwd) && isRunning(record.PID, record.ProcStart) {
			live = append(live, record)
		}
	}
	if len(live) == 0 {
		return nil
	}
	return []Holder{&terminalHolder{live, nudger, memo{workspace: workspace, key: "terminal"}}}
}

func (*terminalHolder) Name() string           { return "terminal" }
func (*terminalHolder) Kind() model.HolderKind { return model.HolderTerminal }

func (t *terminalHolder) report(state model.SessionState) model.SessionReport {
	var report model.SessionReport
	for _, record := range t.records {
		report.Sessions = append(report.Sessions, model.LiveSession{
			ID: record.SessionID, Holder: t.Kind(), Where: "terminal " + cmp.Or(record.Name, strconv.Itoa(record.PID)), State: state,
		})
	}
	return report
}

func (t *terminalHolder) List(context.Context) (model.SessionReport, error) {
	if t.memo.has(t.memo.workspace.View().revision()) {
		return t.report(model.SessionNotified), nil
	}
	return t.report(model.SessionUnreported), nil
}

func (t *terminalHolder) Refresh(ctx context.Context) (model.SessionReport, error) {
	if _, err := t.memo.once(ctx, func() (model.SessionReport, error) { return model.SessionReport{}, t.nudger.schedule() }); err != nil {
		return model.SessionReport{}, err
	}
	report := t.report(model.SessionNotified)
	report.SessionsNotified = len(t.records)
	return report, nil
}

// A terminal session re-reads its settings a moment after they change, but rebuilds
// its commands only when a skills folder does. Both waits are needed.
const (
	nudgeDelay = 600 * time.Millisecond
	nudgeStay  = 300 * time.Millisecond
)

// nudger makes an empty folder appear briefly in the user's skills folder. Every
// session creates and watches that one, while a project's may be missing or newer
// than the session.
type nudger struct {
	skillsDir string
	running   sync.WaitGroup

	mu  sync.Mutex
	due time.Time // zero when no nudge is waiting
}

func newNudger(env settingsstore.Env) *nudger {
	return &nudger{skillsDir: filepath.Join(env.QwenHome(), "skills")}
}

// schedule asks for a nudge. A run of toggles gets one, after the last.
func (n *nudger) schedule() error {
	if err := safefile.CheckWritable(n.skillsDir); err != nil {
		return fmt.Errorf("cannot wake it through %s: %s", n.skillsDir, safefile.Cause(err))
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.due.IsZero() {
		n.running.Go(n.nudge)
	}
	n.due = time.Now().Add(nudgeDelay)
	return nil
}

func (n *nudger) nudge() {
	for wait := nudgeDelay; wait > 0; {
		time.Sleep(wait)
		n.mu.Lock()
		if wait = time.Until(n.due); wait <= 0 {
			n.due = time.Time{}
		}
		n.mu.Unlock()
	}
	n.sweep()
	if dir, err := os.MkdirTemp(n.skillsDir, watch.IgnoredPrefix); err == nil {
		time.Sleep(nudgeStay)
		_ = os.Remove(dir) // or else the next nudge sweeps it up
	}
}

// sweep removes the empty folders of processes that were killed in mid-nudge.
func (n *nudger) sweep() {
	entries, _ := os.ReadDir(n.skillsDir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), watch.IgnoredPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.IsDir() && time.Since(info.ModTime()) > 10*nudgeStay {
			_ = os.Remove(filepath.Join(n.skillsDir, entry.Name()))
		}
	}
}

func (n *nudger) wait() { n.running.Wait() }
