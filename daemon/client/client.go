// Package client is the Go SDK for a skillpanel daemon. Listing skills and the
// single and batch toggles also work against `qwen serve`.
//
// A refusal by the daemon is an [*Error]; test its kind with errors.Is and a
// [model.Code]. A Client is safe for concurrent use.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/segmentio/encoding/json" // decodes a long list several times faster

	"github.com/skillpanel/skillpanel/model"
)

// ErrUnsupported means that the daemon does not advertise what a call needs.
var ErrUnsupported = errors.New("the daemon does not support this")

// Error is a reply with a failure status.
type Error struct {
	Status int
	Body   *model.Error
}

func (e *Error) Error() string { return e.Body.Message }

// Unwrap exposes the body to errors.As, and its code to errors.Is.
func (e *Error) Unwrap() error { return e.Body }

// Client talks to one workspace of a daemon: the primary one, unless it came
// from [Client.Workspace].
type Client struct {
	*connection
	prefix   string
	clientID string
	validate bool
}

// connection is what the clients of one daemon share.
type connection struct {
	base      string
	token     func() string
	transport *http.Transport
	features  atomic.Pointer[[]string]
}

// Option configures a Client.
type Option func(*connection)

// WithToken sets the bearer token.
func WithToken(token string) Option { return WithTokenSource(func() string { return token }) }

// WithTokenSource asks for the token at each request, so that it can change when
// the daemon restarts.
func WithTokenSource(source func() string) Option { return func(c *connection) { c.token = source } }

// WithTLSConfig sets how an https daemon is verified.
func WithTLSConfig(config *tls.Config) Option {
	return func(c *connection) { c.transport.TLSClientConfig = config }
}

// WithDialer makes every connection with dial, and through no proxy.
func WithDialer(dial func(context.Context) (net.Conn, error)) Option {
	return func(c *connection) {
		c.transport.Proxy = nil
		c.transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) }
	}
}

// New makes a client for the daemon at an http or https URL.
func New(baseURL string, options ...Option) (*Client, error) {
	base, err := url.Parse(baseURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil || base.RawQuery != "" {
		return nil, errors.New("a daemon's address looks like http://127.0.0.1:4270")
	}
	c := &connection{
		base:  strings.TrimRight(baseURL, "/"),
		token: func() string { return "" },
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: 10 * time.Second,
		},
	}
	for _, option := range options {
		option(c)
	}
	return &Client{connection: c, prefix: "/workspace"}, nil
}

// IsLoopback reports whether a host is this machine, so that plain http exposes no token.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Workspace returns a client for the workspace with this absolute path or id.
func (c Client) Workspace(pathOrID string) *Client {
	c.prefix = "/workspaces/" + segment(pathOrID)
	return &c
}

// As returns a client whose changes are credited to a client id from a session.
func (c Client) As(clientID string) *Client {
	c.clientID = clientID
	return &c
}

// Validating returns a client whose single and batch toggles are checked against
// the installed skills and the locks.
func (c Client) Validating() *Client {
	c.validate = true
	return &c
}

// Close drops idle connections. The client stays usable.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// segment escapes one part of a path, even one that is all dots.
func segment(text string) string {
	if text == "." || text == ".." {
		return strings.Repeat("%2E", len(text))
	}
	return url.PathEscape(text)
}

func (c *Client) headers() http.Header {
	header := http.Header{}
	if token := c.token(); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	if c.clientID != "" {
		header.Set(model.HeaderClientID, c.clientID)
	}
	return header
}

// send makes one request. It follows no redirect, so a token goes nowhere else.
func (c *Client) send(ctx context.Context, method, path string, body []byte, extra http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = c.headers()
	maps.Copy(request.Header, extra)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, c.unreachable(err)
	}
	if response.StatusCode >= 300 && response.StatusCode != http.StatusNotModified {
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response, nil
}

func (c *Client) unreachable(err error) error {
	c.features.Store(nil) // whatever answers next may be another program
	return fmt.Errorf("cannot reach the daemon at %s: %w", c.base, err)
}

func refusal(response *http.Response) *Error {
	body := &model.Error{}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(body) != nil || body.Message == "" {
		body.Message = "the daemon answered " + response.Status
	}
	return &Error{response.StatusCode, body}
}

func decode[R any](response *http.Response) (reply R, err error) {
	defer response.Body.Close()
	var body bytes.Buffer
	body.Grow(int(min(max(response.ContentLength, 0), 64<<20)) + bytes.MinRead)
	if _, err = body.ReadFrom(response.Body); err == nil && response.StatusCode != http.StatusNoContent {
		err = json.Unmarshal(body.Bytes(), &reply)
	}
	if err != nil {
		err = fmt.Errorf("cannot read the daemon's reply: %w", err)
	}
	return reply, err
}

func do[R any](ctx context.Context, c *Client, method, path string, body []byte) (reply R, err error) {
	response, err := c.send(ctx, method, path, body, nil) //nolint:bodyclose // decode closes it
	if err != nil {
		return reply, err
	}
	return decode[R](response)
}

func get[R any](ctx context.Context, c *Client, path string) (R, error) {
	return do[R](ctx, c, http.MethodGet, path, nil)
}

func post[R, B any](ctx context.Context, c *Client, path string, body B) (reply R, err error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	return do[R](ctx, c, http.MethodPost, path, encoded)
}

// Capabilities returns what the daemon supports, and its workspaces.
func (c *Client) Capabilities(ctx context.Context) (model.Capabilities, error) {
	capabilities, err := get[model.Capabilities](ctx, c, "/capabilities")
	if err == nil {
		c.features.Store(new(slices.Clone(capabilities.Features)))
	}
	return capabilities, err
}

// require is the pre-flight before a change: a daemon from before these tags has
// the same routes with another meaning.
func (c *Client) require(ctx context.Context, feature string) error {
	if known := c.features.Load(); known != nil && slices.Contains(*known, feature) {
		return nil
	}
	capabilities, err := c.Capabilities(ctx)
	if err == nil && !slices.Contains(capabilities.Features, feature) {
		err = fmt.Errorf("%w: it lacks the capability %s", ErrUnsupported, feature)
	}
	return err
}

// AddWorkspace registers a folder, given by its absolute path.
func (c *Client) AddWorkspace(ctx context.Context, cwd string) (model.WorkspaceInfo, error) {
	return post[model.WorkspaceInfo](ctx, c, "/workspaces", model.WorkspaceRequest{Cwd: cwd})
}

// RemoveWorkspace ends a workspace's sessions and forgets it. Its files stay.
func (c *Client) RemoveWorkspace(ctx context.Context, pathOrID string) error {
	_, err := do[model.WorkspaceRemoval](ctx, c, http.MethodDelete, c.Workspace(pathOrID).prefix, nil)
	return err
}
