package main

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/httpapi"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// lifetime says whether a command follows the workspace or just asks once.
type lifetime bool

const (
	brief   lifetime = false
	lasting lifetime = true
)

type clientFunc func(ctx context.Context, c *client.Client, args []string) error

// withClient makes a command's body of a function that needs a daemon.
func (a *app) withClient(life lifetime, use clientFunc) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if len(a.workspaces) > 1 {
			return usagef("only serve takes more than one --workspace")
		}
		connect := a.embed
		if a.connect != "" {
			connect = a.dial
		}
		c, release, err := connect(command.Context(), life)
		if err != nil {
			return err
		}
		defer release()
		return use(command.Context(), c, args)
	}
}

func (a *app) workspace() string {
	if len(a.workspaces) == 0 {
		return "."
	}
	return a.workspaces[0]
}

// embed runs the daemon in this process.
func (a *app) embed(_ context.Context, life lifetime) (*client.Client, func(), error) {
	d := daemon.New(daemon.Options{Env: a.env, Watch: life == lasting, Agent: a.agent})
	workspace, err := d.Add(a.workspace())
	if err != nil {
		return nil, nil, err
	}
	if problem := workspace.Misplaced(); problem != nil && life == brief {
		a.warn(problem.String())
	}
	pipe := httpapi.NewPipe()
	listener, dial := net.Listener(pipe), pipe.Dial
	if life == lasting {
		if listener, err = d.Registry.Listen(); err != nil {
			d.Close()
			return nil, nil, fmt.Errorf("cannot open a private socket: %w", err)
		}
		dial = func(ctx context.Context) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, "unix", listener.Addr().String())
		}
	}
	stop := servePrivately(d, listener)
	c, err := client.New("http://localhost", client.WithDialer(dial))
	return c, func() {
		c.Close()
		stop()
		d.Close()
	}, err
}

// servePrivately answers on a listener that only this user can reach.
func servePrivately(d *daemon.Daemon, listener net.Listener) (stop func()) {
	server := httpapi.New(d, httpapi.Config{})
	go server.Serve(listener) //nolint:errcheck // its clients report it
	return func() {
		server.Shutdown()
		_ = listener.Close() // in case Serve had not begun
	}
}

// dial uses a running daemon.
func (a *app) dial(ctx context.Context, _ lifetime) (*client.Client, func(), error) {
	c, err := client.New(a.connect, client.WithTokenSource(func() string { return sessions.LocalToken(a.env, a.connect) }))
	if err != nil {
		return nil, nil, usagef("--connect: %v", err)
	}
	if address, _ := url.Parse(a.connect); address.Scheme == "http" && !client.IsLoopback(address.Hostname()) {
		return nil, nil, usagef("--connect: use https for another machine, or the token would travel in the clear")
	}
	folder := a.env.Path(a.workspace(), "")
	capabilities, err := c.Capabilities(ctx)
	if err != nil {
		return nil, nil, err
	}
	if !slices.Contains(capabilities.Features, model.FeatureApply) {
		return nil, nil, fmt.Errorf("%s is not a skillpanel serve. Leave --connect out: toggles reach a local qwen serve by themselves", a.connect)
	}
	served := slices.ContainsFunc(capabilities.Workspaces, func(w model.WorkspaceInfo) bool { return w.Cwd == safefile.Real(folder) })
	if !served && len(a.workspaces) == 0 {
		// Someone who stands in a project means that project, and must not change another.
		if _, err := os.Stat(filepath.Join(folder, ".qwen")); err == nil && safefile.Real(folder) != safefile.Real(a.env.Home()) {
			return nil, nil, fmt.Errorf("the daemon does not serve this project; name one that it does, such as -w %s", capabilities.WorkspaceCwd)
		}
		folder = capabilities.WorkspaceCwd
		a.warn("the daemon does not serve this folder; using " + folder)
	}
	return c.Workspace(folder), c.Close, nil
}

func builtInAgent() ([]string, error) {
	self, err := os.Executable()
	return []string{self, "agent"}, err
}
