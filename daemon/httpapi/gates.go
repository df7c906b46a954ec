package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
)

// serveHTTP is the way in for every request.
func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	open := s.open.Add(1)
	defer s.open.Add(-1)
	err := s.checkCaller(r)
	if err == nil && open > MaxRequests {
		err = model.Errorf(model.ErrLimitReached, "the daemon has its limit of %d open requests and streams", MaxRequests)
	}
	if err != nil {
		w.Header().Set("Connection", "close")
		s.fail(w, r, err)
		return
	}
	limitBody(w, r)
	s.routes.ServeHTTP(w, r)
}

// checkCaller is the gates that do not depend on the workspace: Host, Origin and token.
func (s *Server) checkCaller(r *http.Request) error {
	// A web page can point a name of its own at this machine, but cannot choose the Host.
	host := (&url.URL{Host: r.Host}).Hostname()
	ip, sameName := net.ParseIP(host), func(name string) bool { return strings.EqualFold(name, host) }
	if !client.IsLoopback(host) && (ip == nil || !s.config.AnyAddress) && !slices.ContainsFunc(s.config.Hosts, sameName) {
		return model.Errorf(model.ErrForbiddenHost, "the daemon does not answer to the name %.100q; see --allow-host", host)
	}
	if origin, sent := r.Header["Origin"]; sent {
		if parsed, err := url.Parse(origin[0]); err != nil || !strings.EqualFold(parsed.Host, r.Host) {
			return model.Errorf(model.ErrForbiddenOrigin, "requests from other sites' pages are refused")
		}
	}
	if s.config.Token != "" {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		// Hashing first hides the token's length as well.
		got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.config.Token))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			return model.Errorf(model.ErrUnauthorized, "the bearer token is missing or wrong; set %s", sessions.TokenVariable)
		}
	}
	return nil
}

// trust says whether a route is closed in an untrusted workspace.
type trust bool

const (
	anyTrust    trust = false
	trustedOnly trust = true
)

// admit is the gates that depend on the workspace: client identity, trust and generation.
func admit(workspace *daemon.Workspace, r *http.Request, needs trust) (daemon.Access, error) {
	return workspace.Admit(r.Header.Get(model.HeaderClientID), bool(needs))
}

// route adds a route that belongs to no workspace.
func (s *Server) route(pattern string, handle func(http.ResponseWriter, *http.Request) error) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		if err := handle(w, r); err != nil {
			s.fail(w, r, err)
			return
		}
		s.config.Logger.LogAttrs(r.Context(), slog.LevelDebug, "request", slog.String("route", r.Pattern), slog.Duration("took", time.Since(began)))
	})
}

type workspaceHandler func(http.ResponseWriter, *http.Request, daemon.Access) error

// workspaceRoute adds a route for the primary workspace, and for any by id or path.
func (s *Server) workspaceRoute(method, path string, needs trust, handle workspaceHandler) {
	s.route(method+" /workspace"+path, s.inWorkspace(needs, handle))
	s.route(method+" /workspaces/{workspace}"+path, s.inWorkspace(needs, handle))
}

func (s *Server) inWorkspace(needs trust, handle workspaceHandler) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		workspace, err := s.daemon.Find(r.PathValue("workspace"))
		if err != nil {
			return err
		}
		access, err := admit(workspace, r, needs)
		if err != nil {
			return err
		}
		return handle(w, r, access)
	}
}

// sessionRoute adds a route for a session, named by its id or by one of its requests for permission.
func (s *Server) sessionRoute(pattern string, handle func(http.ResponseWriter, *http.Request, *sessions.Session) error) {
	s.route(pattern, func(w http.ResponseWriter, r *http.Request) error {
		id := r.PathValue("session")
		workspace, session := s.daemon.FindSession(func(session *sessions.Session) bool {
			return session.Info().SessionID == id || id == "" && session.Asks(r.PathValue("request"))
		})
		if session == nil {
			return model.Errorf(model.ErrSessionNotFound, "there is no such open session")
		}
		if _, err := admit(workspace, r, trustedOnly); err != nil {
			return err
		}
		return handle(w, r, session)
	})
}
