package sessions

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/settingsstore"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

const maxRecordSize = 1 << 20

// Registry is this process's place in the private folder where skillpanel
// processes find each other. Each file there starts with its owner's pid.
type Registry struct {
	env  settingsstore.Env
	name string

	mu      sync.Mutex
	record  announcement
	cleanUp []string
}

// announcement is what a long-running skillpanel says about itself.
type announcement struct {
	PID       int    `json:"pid"`
	ProcStart string `json:"procStart,omitempty"`
	Socket    string `json:"socket"`
	// Agents lists the workspaces for which it runs an agent. Nobody calls on it for others.
	Agents []string `json:"agents"`
	// Address and TokenFile are set by serve.
	Address   string `json:"address,omitempty"`
	TokenFile string `json:"tokenFile,omitempty"`
}

// NewRegistry writes nothing until Listen.
func NewRegistry(env settingsstore.Env) *Registry {
	return &Registry{env: env, name: fmt.Sprintf("%d-%s", os.Getpid(), rand.Text()[:6])}
}

func runDir(env settingsstore.Env) string { return filepath.Join(env.StateDir(), "run") }

// Dirs lists the folders in which holders of sessions announce themselves.
func Dirs(env settingsstore.Env) []string {
	return []string{runDir(env), qwenDaemonDir(env), qwenSessionDir(env)}
}

// MarkerPath names a private file for a watcher, away from the watched folders.
func (r *Registry) MarkerPath() string {
	return filepath.Join(r.env.StateDir(), "watch", r.name+"-"+rand.Text()[:6])
}

func (r *Registry) path(extension string) string {
	return filepath.Join(runDir(r.env), r.name+extension)
}

// Listen opens this process's private socket.
func (r *Registry) Listen() (net.Listener, error) {
	r.sweep()
	socket := r.path(".sock")
	listener, err := net.Listener(nil), privateDir(runDir(r.env))
	if err == nil {
		listener, err = net.Listen("unix", socket)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		// A socket's path is limited to about 100 bytes, which a deep home folder exceeds.
		dir, tempErr := os.MkdirTemp("", "skillpanel")
		if tempErr != nil {
			return nil, errors.Join(err, tempErr)
		}
		socket, r.cleanUp = filepath.Join(dir, "socket"), append(r.cleanUp, dir)
		if listener, err = net.Listen("unix", socket); err != nil {
			return nil, err
		}
	}
	r.record = announcement{PID: os.Getpid(), ProcStart: startToken(os.Getpid()), Socket: socket}
	return listener, os.Chmod(socket, 0o600)
}

func privateDir(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return os.Chmod(path, 0o700) //nolint:gosec // a folder needs its x bit
}

// sweep removes what killed processes left behind.
func (r *Registry) sweep() {
	for _, dir := range []string{runDir(r.env), filepath.Dir(r.MarkerPath())} {
		entries, _ := os.ReadDir(dir) // no folder, no litter
		for _, entry := range entries {
			owner, _, _ := strings.Cut(entry.Name(), "-")
			if pid, err := strconv.Atoi(owner); err == nil && !isRunning(pid, "") {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

// announce says whether this process runs an agent for a workspace. Writing the
// record also tells other processes to look at its sessions again.
func (r *Registry) announce(root string, hasAgent func() bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.record.Socket == "" {
		return nil
	}
	r.record.Agents = slices.DeleteFunc(r.record.Agents, func(other string) bool { return other == root })
	if hasAgent() { // asked under the lock, so that the last word is the newest
		r.record.Agents = append(r.record.Agents, root)
	}
	return r.write()
}

func (r *Registry) write() error {
	data, err := json.Marshal(r.record)
	if err != nil {
		return err
	}
	path := r.path(".json")
	if old, _ := safefile.Read(path, maxRecordSize); bytes.Equal(old.Data, data) {
		return os.Chtimes(path, time.Now(), time.Now())
	}
	if err := errors.Join(privateDir(runDir(r.env)), os.WriteFile(r.path(".tmp"), data, 0o600)); err != nil {
		return err
	}
	return os.Rename(r.path(".tmp"), path)
}

// Close withdraws the announcement.
func (r *Registry) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.record.Socket != "" {
		for _, path := range append(r.cleanUp, r.path(".json"), r.path(".token")) {
			_ = os.RemoveAll(path) // the next process sweeps up what is left
		}
	}
	r.record = announcement{}
}

// readRecords decodes the JSON files of a folder, skipping any that it cannot.
func readRecords[T any](dir, except string) []T {
	entries, _ := os.ReadDir(dir) // no folder, no records
	var records []T
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" || entry.Name() == except {
			continue
		}
		var record T
		if file, err := safefile.Read(filepath.Join(dir, entry.Name()), maxRecordSize); err == nil && json.Unmarshal(file.Data, &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

func (r *Registry) peers(workspace Workspace) []Holder {
	var peers []Holder
	for _, record := range readRecords[announcement](runDir(r.env), r.name+".json") {
		if slices.Contains(record.Agents, workspace.Root) && isRunning(record.PID, record.ProcStart) {
			peers = append(peers, &peer{remote{
				workspace: workspace, name: fmt.Sprintf("skillpanel process %d", record.PID),
				url: "http://localhost", network: "unix", address: record.Socket,
			}})
		}
	}
	return peers
}
