package httpapi

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/events"
	"github.com/skillpanel/skillpanel/model"
)

// MaxSocketMessage is the most that a client may send at once. It has no need to send anything.
const MaxSocketMessage = 4 << 10

// goodbyeTimeout is how long a close frame gets to go out.
const goodbyeTimeout = 100 * time.Millisecond

var writeBuffers sync.Pool

func (s *Server) websocket(w http.ResponseWriter, r *http.Request, access daemon.Access) error {
	subscription, err := subscribe(access.Events(), r)
	if err != nil {
		return err
	}
	var refused error
	upgrader := websocket.Upgrader{
		ReadBufferSize: 256, WriteBufferPool: &writeBuffers, HandshakeTimeout: writeTimeout,
		CheckOrigin: func(*http.Request) bool { return true }, // the gates have
		Error: func(_ http.ResponseWriter, _ *http.Request, _ int, cause error) {
			refused = model.Errorf(model.ErrInvalidRequest, "%v", cause)
		},
	}
	s.sockets.Add(1)
	defer s.sockets.Done()
	hijacker := &batchingHijacker{ResponseWriter: w}
	start := http.Header{model.HeaderLastEventID: {strconv.FormatInt(subscription.After(), 10)}}
	conn, err := upgrader.Upgrade(hijacker, r, start)
	if err != nil {
		return refused
	}
	defer conn.Close()

	ctx, cancel := access.Bind(r.Context())
	defer cancel()
	// A write that is stuck on a slow reader must not hold up a shutdown.
	defer context.AfterFunc(s.closing, func() { _ = hijacker.conn.SetWriteDeadline(time.Now().Add(goodbyeTimeout)) })()
	conn.SetReadLimit(MaxSocketMessage)
	go func() {
		defer cancel()
		// Reading is what answers pings and notices a close.
		for err := error(nil); err == nil; {
			_, _, err = conn.ReadMessage()
		}
	}()

	lastPing := time.Now()
	err = s.pump(ctx, subscription, func(frames []events.Frame) error {
		if err := conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
			return err
		}
		return hijacker.conn.inOneWrite(func() (err error) {
			if time.Since(lastPing) >= keepAliveInterval {
				lastPing, err = time.Now(), conn.WriteMessage(websocket.PingMessage, nil)
			}
			for i := 0; i < len(frames) && err == nil; i++ {
				err = conn.WriteMessage(websocket.TextMessage, frames[i].JSON)
			}
			return err
		})
	})
	code := websocket.CloseGoingAway
	if errors.Is(err, events.ErrTooSlow) {
		code = websocket.CloseTryAgainLater
	}
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(goodbyeTimeout))
	return nil
}

// batchingHijacker hands the websocket library a batchingConn.
type batchingHijacker struct {
	http.ResponseWriter
	conn *batchingConn
}

func (h *batchingHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	h.conn = &batchingConn{Conn: conn}
	return h.conn, buffers, err
}

// batchingConn turns the library's write for each message into one for each batch.
type batchingConn struct {
	net.Conn
	mu    sync.Mutex
	batch *bytes.Buffer // nil outside inOneWrite
}

var batches = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (c *batchingConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.batch != nil {
		return c.batch.Write(p)
	}
	return c.Conn.Write(p)
}

func (c *batchingConn) inOneWrite(writes func() error) error {
	batch := batches.Get().(*bytes.Buffer)
	defer batches.Put(batch)
	batch.Reset()
	c.mu.Lock()
	c.batch = batch
	c.mu.Unlock()
	err := writes()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batch = nil
	_, flushErr := batch.WriteTo(c.Conn) // even after an error, since the library's answer to a close may be in it
	return errors.Join(err, flushErr)
}
