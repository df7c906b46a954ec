package sessions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skillpanel/skillpanel/daemon/acp"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// attachWait is the longest that skillpanel's own work may delay a new session.
const attachWait = 500 * time.Millisecond

// Tap sits between an editor and its agent. It passes every byte on, and learns
// enough to slip in refreshes.
type Tap struct {
	// Attach returns the hub of the workspace in a folder. It may fail or hang
	// without harm to the editor.
	Attach func(dir string) (*Hub, error)

	roster  *roster
	toAgent lineWriter

	mu       sync.Mutex
	editor   string
	requests map[string]tapRequest // by id, while the agent works on them
	folders  map[string]*tapFolder
}

// tapRequest is an editor's request that opens or closes a session.
type tapRequest struct {
	sessionID string
	sent      time.Time
	folder    *tapFolder // nil when closing
}

type tapFolder struct {
	root     string
	attached chan struct{}
	holder   *owned // set before attached closes; nil if that failed
}

// lineWriter keeps our messages out of the middle of the editor's.
type lineWriter struct {
	mu sync.Mutex
	to io.WriteCloser
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(line)
}

// Run runs the agent until it exits, and returns its exit status. The end of the
// context is passed on as a request to terminate.
func (t *Tap) Run(ctx context.Context, command []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // the user chose the command
	cmd.Stderr, cmd.WaitDelay = stderr, stopGrace
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	agentIn, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	agentOut, agentOutEnd, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer agentOut.Close()
	cmd.Stdout = agentOutEnd
	runtime.LockOSThread() // the death signal is tied to the thread that started the child
	defer runtime.UnlockOSThread()
	tieToParent(cmd)
	if err := errors.Join(cmd.Start(), agentOutEnd.Close()); err != nil {
		return 0, err
	}

	t.toAgent.to, t.requests, t.folders, t.editor = agentIn, map[string]tapRequest{}, map[string]*tapFolder{}, "editor"
	t.roster = newRoster(acp.NewConn(&t.toAgent))
	go t.passToAgent(stdin)
	passed := make(chan struct{})
	output := &drainingReader{file: agentOut}
	go func() {
		defer close(passed)
		defer t.roster.conn.Close()
		if t.passToEditor(output, stdout) != nil {
			_ = agentOut.Close() // the editor has gone, and the agent should find that out
		}
	}()
	_ = cmd.Wait() // ProcessState has the outcome
	output.finish()
	<-passed
	return exitStatus(cmd.ProcessState), nil
}

// drainingReader ends an agent's output once the agent has exited and nothing more
// comes, even if something that it started still holds the pipe open.
type drainingReader struct {
	file     *os.File
	finished atomic.Bool
}

func (r *drainingReader) finish() {
	r.finished.Store(true)
	_ = r.file.SetReadDeadline(time.Now().Add(attachWait)) // without deadlines, we wait for the pipe
}

func (r *drainingReader) Read(p []byte) (int, error) {
	if r.finished.Load() {
		r.finish()
	}
	n, err := r.file.Read(p)
	if os.IsTimeout(err) {
		err = io.EOF
	}
	return n, err
}

func (t *Tap) passToAgent(input io.Reader) {
	defer t.toAgent.to.Close()
	midLine := false
	_ = acp.ReadLines(input, func(line []byte, whole bool) error { // either end has gone, which the agent's exit tells
		if whole {
			t.noteRequest(acp.Parse(line))
		}
		if !midLine {
			t.toAgent.mu.Lock()
		}
		_, err := t.toAgent.to.Write(line)
		if midLine = line[len(line)-1] != '\n' && err == nil; !midLine {
			t.toAgent.mu.Unlock()
		}
		return err
	})
}

func (t *Tap) passToEditor(input io.Reader, output io.Writer) error {
	return acp.ReadLines(input, func(line []byte, whole bool) error {
		if whole {
			m := acp.Parse(line)
			if t.roster.conn.Claim(m) {
				return nil
			}
			t.changed(t.roster.observe(m))
			t.noteResponse(m)
		}
		_, err := output.Write(line)
		return err
	})
}

// requestKey is the same for an id however its two senders escape it.
func requestKey(m acp.Message) string { return m.ID.Type.String() + m.ID.String() }

func (t *Tap) noteRequest(m acp.Message) {
	request := tapRequest{sent: time.Now()}
	switch m.Method {
	case acp.MethodInitialize:
		t.mu.Lock()
		defer t.mu.Unlock()
		t.editor = cmp.Or(m.Params.Get("clientInfo.name").Str, t.editor)
		return
	case acp.MethodNew, acp.MethodLoad, acp.MethodResume, acp.MethodFork:
		cwd := m.Params.Get("cwd").Str
		if !filepath.IsAbs(cwd) {
			return
		}
		request.folder = t.folder(safefile.Real(cwd))
	case acp.MethodClose, acp.MethodDelete:
	default:
		return
	}
	request.sessionID = m.Params.Get("sessionId").Str
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests[requestKey(m)] = request
}

// folder begins to attach a workspace, while the agent opens the session.
func (t *Tap) folder(root string) *tapFolder {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.folders[root]; known != nil {
		return known
	}
	folder, name := &tapFolder{root: root, attached: make(chan struct{})}, fmt.Sprintf("%.40s (tap %d)", t.editor, os.Getpid())
	t.folders[root] = folder
	go func() {
		defer close(folder.attached)
		if hub, err := t.Attach(root); err == nil {
			folder.holder = newOwned(hub.workspace, t.roster, model.HolderEditor, name)
			hub.addTapped(folder.holder)
		}
	}()
	return folder
}

func (t *Tap) noteResponse(m acp.Message) {
	if m.Method != "" {
		return
	}
	t.mu.Lock()
	request, tracked := t.requests[requestKey(m)]
	delete(t.requests, requestKey(m))
	t.mu.Unlock()
	if !tracked || m.Error.IsObject() {
		return
	}
	if request.folder == nil {
		t.changed(t.roster.remove(request.sessionID))
		return
	}
	t.roster.add(cmp.Or(m.Result.Get("sessionId").Str, request.sessionID), request.folder.root)
	// A toggle made as soon as the editor has its session should find it.
	select {
	case <-request.folder.attached:
	case <-time.After(attachWait):
	}
	request.folder.whenAttached(func(holder *owned) { holder.opened(request.sent) })
}

func (t *Tap) changed(root string) {
	if root == "" {
		return
	}
	t.mu.Lock()
	folder := t.folders[root]
	t.mu.Unlock()
	folder.whenAttached(func(holder *owned) { holder.workspace.ownChanged() })
}

// whenAttached does skillpanel's own work away from the editor's messages.
func (f *tapFolder) whenAttached(do func(*owned)) {
	go func() {
		if <-f.attached; f.holder != nil {
			do(f.holder)
		}
	}()
}
