package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/skillpanel/skillpanel/model"
)

// EventConnected comes from the client, not the daemon, each time that
// [Client.Events] has connected. No later change will be missed.
const EventConnected model.EventType = "connected"

const (
	firstRetry   = 20 * time.Millisecond
	slowestRetry = time.Second
	// silenceLimit is several of the daemon's pings.
	silenceLimit = 50 * time.Second
	maxEventSize = 256 << 20
)

var errStopped = errors.New("the caller left the loop")

// Events follows the workspace's events until the context ends. When the
// connection fails it yields the error and goes on trying, and resumes after the
// last event seen; if the daemon cannot, it sends [model.EventReload].
func (c *Client) Events(ctx context.Context) iter.Seq2[model.Event, error] {
	return func(yield func(model.Event, error) bool) {
		var after string
		for retry := firstRetry; ; retry = min(2*retry, slowestRetry) {
			began := time.Now()
			err := c.follow(ctx, &after, func(event model.Event) bool { return yield(event, nil) })
			if errors.Is(err, errStopped) || ctx.Err() != nil || !yield(model.Event{}, err) {
				return
			}
			if time.Since(began) > slowestRetry {
				retry = firstRetry
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(retry):
			}
		}
	}
}

// follow reads one connection, keeping after at the id to resume from.
func (c *Client) follow(ctx context.Context, after *string, yield func(model.Event) bool) error {
	dialer := websocket.Dialer{
		NetDialContext: c.transport.DialContext, Proxy: c.transport.Proxy,
		TLSClientConfig: c.transport.TLSClientConfig, HandshakeTimeout: 10 * time.Second,
	}
	address := "ws" + strings.TrimPrefix(c.base, "http") + c.prefix + "/events"
	if *after != "" {
		address += "?after=" + *after
	}
	conn, response, err := dialer.DialContext(ctx, address, c.headers()) //nolint:bodyclose // the library's is in memory
	if errors.Is(err, websocket.ErrBadHandshake) {
		return refusal(response)
	} else if err != nil {
		return c.unreachable(err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	start := response.Header.Get(model.HeaderLastEventID)
	if *after == "" {
		*after = start
	}
	conn.SetReadLimit(maxEventSize)
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error {
		return errors.Join(conn.SetReadDeadline(time.Now().Add(silenceLimit)), pong(data))
	})
	for event := (model.Event{V: 1, Type: EventConnected}); yield(event); {
		event = model.Event{}
		if err := errors.Join(conn.SetReadDeadline(time.Now().Add(silenceLimit)), conn.ReadJSON(&event)); err != nil {
			return c.unreachable(err)
		}
		if *after = start; event.ID != 0 {
			*after = strconv.FormatInt(event.ID, 10)
		}
	}
	return errStopped
}

// SessionEvents follows one session's events after an id, or from now if it is 0.
// It ends with the session, or with an error.
func (c *Client) SessionEvents(ctx context.Context, sessionID string, after int64) iter.Seq2[model.Event, error] {
	return func(yield func(model.Event, error) bool) {
		header := http.Header{}
		if after != 0 {
			header.Set(model.HeaderLastEventID, strconv.FormatInt(after, 10))
		}
		response, err := c.send(ctx, http.MethodGet, sessionPath(sessionID)+"/events", nil, header)
		if err != nil {
			yield(model.Event{}, err)
			return
		}
		defer response.Body.Close()
		lines := bufio.NewScanner(response.Body)
		lines.Buffer(nil, maxEventSize)
		for lines.Scan() {
			if data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData {
				var event model.Event
				if err := json.Unmarshal(data, &event); !yield(event, err) || err != nil {
					return
				}
			}
		}
		if err := lines.Err(); err != nil {
			yield(model.Event{}, err)
		}
	}
}
