// Package acp is the part of the Agent Client Protocol that skillpanel needs:
// JSON-RPC, one message to a line.
//
// It stands in for an ACP library for two reasons. The tap must share a
// connection whose bytes it passes on untouched. And Qwen Code sends the text of
// every skill with each command update, which runs to tens of megabytes: that
// must be accepted, and skimmed rather than decoded.
package acp

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// maxMessage is the largest message that is understood.
const maxMessage = 256 << 20

// ErrClosed means that the peer has gone.
var ErrClosed = errors.New("the agent has gone")

// Error codes of JSON-RPC and ACP.
const (
	CodeNotFound       = -32002
	CodeMethodNotFound = -32601
	CodeInvalidParams  = -32602
	CodeInternal       = -32603
)

// Error is a JSON-RPC error.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Message is a request, notification or response.
type Message struct {
	ID, Params, Result, Error gjson.Result
	Method                    string
}

// Parse skims one line. What is not a message gives the zero Message.
func Parse(line []byte) Message {
	var m Message
	gjson.ParseBytes(line).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "id":
			m.ID = value
		case "method":
			m.Method = value.Str
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Error = value
		}
		return true
	})
	return m
}

// ReadLines passes each line to handle, with its line end, until the input ends.
// A line longer than maxMessage comes in pieces, none of them whole. The bytes
// are valid only during the call.
func ReadLines(input io.Reader, handle func(line []byte, whole bool) error) error {
	reader := bufio.NewReaderSize(input, 64<<10)
	var gathered []byte
	for whole := true; ; {
		line, err := reader.ReadSlice('\n')
		unfinished := errors.Is(err, bufio.ErrBufferFull)
		if unfinished || len(gathered) > 0 {
			if len(gathered)+len(line) > cap(gathered) {
				gathered = slices.Grow(gathered, len(gathered)+len(line)) // doubling copies less than append's own growth
			}
			gathered = append(gathered, line...)
			if unfinished && whole && len(gathered) < maxMessage {
				continue
			}
			line, gathered = gathered, nil
		}
		if len(line) > 0 {
			if err := handle(line, whole && !unfinished); err != nil {
				return err
			}
		}
		if whole = !unfinished; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !unfinished {
			return err
		}
	}
}

// Conn sends messages to a peer in order and matches its responses to calls. A
// peer that stops reading blocks no caller beyond its context.
type Conn struct {
	outbox   chan []byte
	closed   chan struct{}
	drained  chan struct{}
	idPrefix string // random, so that ids cannot collide with an editor's
	close    sync.Once

	mu      sync.Mutex
	lastID  int
	pending map[string]chan Message
}

// NewConn starts a connection that writes each message with one Write.
func NewConn(output io.Writer) *Conn {
	c := &Conn{
		outbox: make(chan []byte, 64), closed: make(chan struct{}), drained: make(chan struct{}),
		idPrefix: "skillpanel-" + rand.Text() + "-", pending: map[string]chan Message{},
	}
	go func() {
		defer close(c.drained)
		defer c.Close()
		for {
			select {
			case line := <-c.outbox:
				if line == nil {
					return
				}
				if _, err := output.Write(line); err != nil {
					return
				}
			case <-c.closed:
				return
			}
		}
	}()
	return c
}

// Close fails all calls, present and future.
func (c *Conn) Close() { c.close.Do(func() { close(c.closed) }) }

// Drain writes what is queued, and closes.
func (c *Conn) Drain() {
	_ = c.enqueue(context.Background(), nil) // closed already, if it fails
	<-c.drained
}

// Serve reads the peer's messages until its output ends, and passes on those that
// are not responses to our calls.
func (c *Conn) Serve(input io.Reader, handle func(Message)) error {
	return ReadLines(input, func(line []byte, whole bool) error {
		if !whole {
			return fmt.Errorf("a message is larger than the limit of %d MiB", maxMessage>>20)
		}
		if m := Parse(line); !c.Claim(m) && m.Method != "" {
			handle(m)
		}
		return nil
	})
}

// Claim reports whether a message answers one of our calls, and delivers it.
func (c *Conn) Claim(m Message) bool {
	if m.Method != "" || !strings.HasPrefix(m.ID.Str, c.idPrefix) {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if waiting := c.pending[m.ID.Str]; waiting != nil {
		waiting <- m
		delete(c.pending, m.ID.Str)
	}
	return true
}

type envelope[P any] struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  *P              `json:"params,omitempty"`
	Result  *P              `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

func send[P any](ctx context.Context, c *Conn, message envelope[P]) error {
	message.Version = "2.0"
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return c.enqueue(ctx, append(line, '\n'))
}

func (c *Conn) enqueue(ctx context.Context, line []byte) error {
	select {
	case c.outbox <- line:
		return nil
	case <-c.closed:
		return ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Begin sends a request, and returns a function that waits for its result.
func Begin[P any](ctx context.Context, c *Conn, method string, params P) (wait func(context.Context) (gjson.Result, error)) {
	response := make(chan Message, 1)
	c.mu.Lock()
	c.lastID++
	id := c.idPrefix + strconv.Itoa(c.lastID)
	c.pending[id] = response
	c.mu.Unlock()
	sendErr := send(ctx, c, envelope[P]{ID: []byte(`"` + id + `"`), Method: method, Params: &params})

	return func(ctx context.Context) (gjson.Result, error) {
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.pending, id)
		}()
		if sendErr != nil {
			return gjson.Result{}, sendErr
		}
		select {
		case m := <-response:
			return m.outcome()
		case <-ctx.Done():
			return gjson.Result{}, context.Cause(ctx)
		case <-c.closed:
			if len(response) > 0 {
				return (<-response).outcome()
			}
			return gjson.Result{}, ErrClosed
		}
	}
}

func (m Message) outcome() (gjson.Result, error) {
	if !m.Error.IsObject() {
		return m.Result, nil
	}
	text := m.Error.Get("message").Str
	if details := m.Error.Get("data.details").Str; details != "" {
		text += ": " + details
	}
	return gjson.Result{}, &Error{int(m.Error.Get("code").Int()), text}
}

// Call sends a request and waits for its result.
func Call[P any](ctx context.Context, c *Conn, method string, params P) (gjson.Result, error) {
	return Begin(ctx, c, method, params)(ctx)
}

// Notify sends a notification.
func Notify[P any](ctx context.Context, c *Conn, method string, params P) error {
	return send(ctx, c, envelope[P]{Method: method, Params: &params})
}

// Reply answers a request.
func Reply[P any](ctx context.Context, c *Conn, request Message, result P) error {
	return send(ctx, c, envelope[P]{ID: []byte(request.ID.Raw), Result: &result})
}

// Refuse answers a request with an error. A notification needs no answer.
func Refuse(ctx context.Context, c *Conn, request Message, code int, text string) error {
	if !request.ID.Exists() {
		return nil
	}
	return send(ctx, c, envelope[struct{}]{ID: []byte(request.ID.Raw), Error: &Error{code, text}})
}
