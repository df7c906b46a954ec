package sessions

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
)

// qwenDaemon is a `qwen serve`.
type qwenDaemon struct {
	remote
	memo memo
}

// qwenRecord is the part of daemon-PORT.json that we use.
type qwenRecord struct {
	PID        int      `json:"pid"`
	Port       int      `json:"port"`
	URL        string   `json:"url"`
	Auth       string   `json:"auth"`
	Workspaces []string `json:"workspaces"`
	Namespace  string   `json:"pidNamespace"`
}

func qwenDaemonDir(env settingsstore.Env) string {
	return filepath.Join(env.QwenRuntimeDir(), "daemon")
}

func qwenDaemons(workspace Workspace) []Holder {
	var daemons []Holder
	dir := qwenDaemonDir(workspace.Env)
	for _, record := range readRecords[qwenRecord](dir, "") {
		serves := slices.ContainsFunc(record.Workspaces, workspace.isAt)
		address, local := localAddress(record.URL)
		if !serves || !local || !isRunning(record.PID, "") || !inOurNamespace(record.Namespace) {
			continue
		}
		r := remote{workspace: workspace, name: fmt.Sprintf("qwen serve on port %d", record.Port), url: record.URL, network: "tcp", address: address}
		if record.Auth != "none" {
			saved := readToken(filepath.Join(dir, fmt.Sprintf("daemon-%d-%d.token", record.Port, record.PID)))
			r.token = cmp.Or(saved, workspace.Env.Get(TokenVariable))
		}
		daemons = append(daemons, &qwenDaemon{r, memo{workspace, fmt.Sprint("qwen-", record.Port), fmt.Sprint(record.PID)}})
	}
	return daemons
}

// inOurNamespace is false for a container that shares the home folder, whose pids mean nothing here.
func inOurNamespace(recorded string) bool {
	ours, _ := os.Readlink("/proc/self/ns/pid") // only Linux has one
	return recorded == "" || recorded == ours
}

// localAddress returns where to connect for a URL, if that is this machine.
func localAddress(rawURL string) (address string, local bool) {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return "", false
	}
	ip := net.ParseIP(parsed.Hostname())
	if client.IsLoopback(parsed.Hostname()) || ip.IsUnspecified() {
		return dialable(parsed.Host), true
	}
	own, _ := net.InterfaceAddrs() // none, if they cannot be listed
	return parsed.Host, slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip)
	})
}

func (d *qwenDaemon) List(ctx context.Context) (model.SessionReport, error) {
	return unlessGone(d.call(func(c *client.Client) (model.SessionReport, error) {
		open, err := c.Sessions(ctx)
		if err != nil || len(open.Sessions) == 0 {
			return model.SessionReport{}, err
		}
		report := model.SessionReport{Agents: 1, Sessions: make([]model.LiveSession, len(open.Sessions))}
		view := d.workspace.View()
		asked := d.memo.has(view.revision())
		var wg sync.WaitGroup
		for i, session := range open.Sessions {
			wg.Go(func() {
				var offered *offer
				if commands, err := c.SessionCommands(ctx, session.SessionID); err == nil {
					offered = readOffer(gjson.ParseBytes(commands.AvailableCommands), commands.AvailableSkills)
				}
				report.Sessions[i] = judge(model.LiveSession{ID: session.SessionID, Holder: d.Kind(), Where: d.name}, offered, view, nil, asked)
			})
		}
		wg.Wait()
		return report, nil
	}))
}

func (d *qwenDaemon) Refresh(ctx context.Context) (model.SessionReport, error) {
	report, err := unlessGone(d.memo.once(ctx, func() (model.SessionReport, error) {
		return d.call(func(c *client.Client) (model.SessionReport, error) { return c.RefreshOwnSessions(ctx) })
	}))
	if err != nil || report.SessionsRefreshed+report.SessionsFailed == 0 {
		return model.SessionReport{}, err // it keeps an agent warm, which is no session to reach
	}
	listed, _ := d.List(ctx) // the counts stand without the details
	report.Agents, report.Sessions = 1, listed.Sessions
	return report, nil
}
