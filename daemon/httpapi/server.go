// Package httpapi puts the daemon on HTTP: its routes, the websocket and the
// sessions' event streams. Every request passes the same gates, in one place.
package httpapi

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"github.com/skillpanel/skillpanel/daemon"
)

// Limits.
const (
	MaxBodySize = 8 << 20
	// MaxRequests is how many requests and streams may be open at once.
	MaxRequests = 2048
	// maxConnections leaves room to tell those past MaxRequests why they are refused.
	maxConnections = 2 * MaxRequests
	maxHeaderSize  = 32 << 10
)

// Timeouts. Writing has one for each write instead, because streams stay open.
const (
	readHeaderTimeout = 10 * time.Second
	readBodyTimeout   = 30 * time.Second
	writeTimeout      = 30 * time.Second
	idleTimeout       = 2 * time.Minute
	// shutdownTimeout covers a wait for the settings lock and a refresh.
	shutdownTimeout = 20 * time.Second
)

// Config says who may use a Server.
type Config struct {
	// Token is the bearer token. Only a private socket may go without.
	Token string
	// Hosts are names that clients may use besides localhost and loopback addresses.
	Hosts []string
	// AnyAddress lets clients name the server by any IP address.
	AnyAddress bool
	Logger     *slog.Logger
}

// Server serves one daemon on any number of listeners.
type Server struct {
	daemon  *daemon.Daemon
	config  Config
	routes  *http.ServeMux
	http    *http.Server
	closing context.Context
	close   context.CancelFunc
	open    atomic.Int64
	sockets sync.WaitGroup
}

// New makes a server, which does nothing until Serve.
func New(d *daemon.Daemon, config Config) *Server {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	s := &Server{daemon: d, config: config, routes: http.NewServeMux()}
	s.closing, s.close = context.WithCancel(context.Background())
	s.http = &http.Server{
		Handler: http.HandlerFunc(s.serveHTTP), ErrorLog: slog.NewLogLogger(config.Logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderSize,
	}
	s.addRoutes()
	return s
}

// Serve answers on a listener until Shutdown.
func (s *Server) Serve(listener net.Listener) error {
	if s.config.Token == "" && listener.Addr().Network() == "tcp" {
		return errors.Join(errors.New("a TCP listener needs a token"), listener.Close())
	}
	if err := s.http.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Shutdown ends the streams, and waits for the requests in flight.
func (s *Server) Shutdown() {
	s.close()
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // there is nobody left to tell
	}
	s.sockets.Wait()
}
