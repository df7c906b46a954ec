package sessions

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/model"
)

// remote is another daemon on this machine, ours or Qwen Code's.
type remote struct {
	workspace             Workspace
	name                  string
	url, network, address string
	token                 string
}

func (r remote) Name() string         { return r.name }
func (remote) Kind() model.HolderKind { return model.HolderDaemon }

// call makes requests to the daemon.
func (r remote) call(calls func(*client.Client) (model.SessionReport, error)) (model.SessionReport, error) {
	c, err := client.New(r.url, client.WithToken(r.token), client.WithDialer(func(ctx context.Context) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, r.network, r.address)
	}))
	if err != nil {
		return model.SessionReport{}, err
	}
	defer c.Close()
	return calls(c.Workspace(r.workspace.Root))
}

// unlessGone takes a daemon that has gone, or no longer serves the workspace, to hold nothing.
func unlessGone(report model.SessionReport, err error) (model.SessionReport, error) {
	if lost, ok := errors.AsType[*net.OpError](err); ok && !lost.Timeout() && !errors.Is(err, fs.ErrPermission) {
		return model.SessionReport{}, nil
	}
	for _, gone := range []error{
		io.EOF, model.ErrWorkspaceMismatch, model.ErrUntrustedWorkspace, model.ErrGenerationClosed, model.ErrSessionNotFound,
	} {
		if errors.Is(err, gone) {
			return model.SessionReport{}, nil
		}
	}
	if refused, ok := errors.AsType[*client.Error](err); ok && refused.Status == http.StatusUnauthorized {
		err = fmt.Errorf("it needs a token; set %s", TokenVariable)
	}
	return report, err
}

// peer is another skillpanel, which judges its own sessions and remembers its
// own last refresh.
type peer struct{ remote }

func (p *peer) List(ctx context.Context) (model.SessionReport, error) {
	return unlessGone(p.call(func(c *client.Client) (model.SessionReport, error) { return c.OwnSessions(ctx) }))
}

func (p *peer) Refresh(ctx context.Context) (model.SessionReport, error) {
	return unlessGone(p.call(func(c *client.Client) (model.SessionReport, error) { return c.RefreshOwnSessions(ctx) }))
}
