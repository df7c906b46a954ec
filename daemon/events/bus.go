// Package events fans events out in order, with replay. Publishing never waits
// for a subscriber: all read from one bounded ring, and one that falls off its
// end is dropped.
package events

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/skillpanel/skillpanel/model"
)

// The ring holds the newest events up to both limits, and always enough of them
// that one huge event does not push out its neighbours.
const (
	minEvents = 4
	maxEvents = 8192
	maxBytes  = 8 << 20
)

// batchBytes is about the most that one Next returns.
const batchBytes = 64 << 10

// The ways in which a subscription ends.
var (
	ErrTooSlow = errors.New("the subscriber fell too far behind")
	ErrClosed  = errors.New("the stream has ended")
)

// Frame is an encoded event.
type Frame struct {
	ID   int64 // 0 for the reload signal
	Type model.EventType
	JSON []byte
}

// Bus is one ordered stream of events.
type Bus struct {
	mu              sync.Mutex
	ring            []Frame
	bytes           int
	startID, lastID int64
	more            chan struct{} // closed at the next event; nil while nobody waits
	closed          bool
}

// NewBus makes a stream whose ids start at the time in microseconds. An id from
// an earlier run is therefore too old to resume from, and never mistaken for one of ours.
func NewBus() *Bus {
	now := time.Now().UnixMicro()
	return &Bus{startID: now, lastID: now}
}

// Encode makes an event's data from a wire type.
func Encode[T any](data T) json.RawMessage {
	encoded, err := json.Marshal(data)
	if err != nil {
		panic(fmt.Sprintf("events: %T is not a wire type: %v", data, err))
	}
	return encoded
}

// frame splices the data in as it is, since it can be megabytes of valid JSON on one line.
func frame(event model.Event) Frame {
	data := event.Data
	event.V, event.Data = 1, nil
	encoded := Encode(event)
	if data != nil {
		encoded = slices.Concat(encoded[:len(encoded)-1], []byte(`,"data":`), data, []byte("}"))
	}
	return Frame{event.ID, event.Type, encoded}
}

// Publish gives the event the next id and sends it.
func (b *Bus) Publish(event model.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	b.lastID++
	event.ID = b.lastID
	next := frame(event)
	b.ring, b.bytes = append(b.ring, next), b.bytes+len(next.JSON)
	for len(b.ring) > maxEvents || b.bytes > maxBytes && len(b.ring) > minEvents {
		b.bytes -= len(b.ring[0].JSON)
		b.ring[0], b.ring = Frame{}, b.ring[1:]
	}
	b.wake()
}

func (b *Bus) wake() {
	if b.more != nil {
		close(b.more)
		b.more = nil
	}
}

// LastID is the id of the newest event.
func (b *Bus) LastID() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lastID
}

// Close ends each subscription once it has read what was published.
func (b *Bus) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.wake()
}

// Subscription is one reader's place in a stream.
type Subscription struct {
	bus    *Bus
	after  int64
	reload *Frame
}

// Subscribe reads from now on.
func (b *Bus) Subscribe() *Subscription { return &Subscription{bus: b, after: b.LastID()} }

// Resume reads from after an id, or from the start for 0. If that is impossible it reads from now on,
// starting with the reload signal.
func (b *Bus) Resume(after int64) *Subscription {
	b.mu.Lock()
	defer b.mu.Unlock()
	oldest := b.lastID - int64(len(b.ring)) + 1
	if after == 0 {
		after = b.startID
	}
	if after >= oldest-1 && after <= b.lastID {
		return &Subscription{bus: b, after: after}
	}
	reload := frame(model.Event{
		Type: model.EventReload,
		Data: Encode(model.Reload{Reason: "ring_evicted", LastDeliveredID: after, EarliestAvailableID: b.lastID + 1}),
	})
	return &Subscription{b, b.lastID, &reload}
}

// After is the id of the last event that the subscription has passed.
func (s *Subscription) After() int64 { return s.after }

// Next waits for events and returns a batch of them.
func (s *Subscription) Next(ctx context.Context) ([]Frame, error) {
	if reload := s.reload; reload != nil {
		s.reload = nil
		return []Frame{*reload}, nil
	}
	for {
		frames, more, err := s.take()
		if more == nil {
			return frames, err
		}
		select {
		case <-more:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Behind reports whether more events are waiting.
func (s *Subscription) Behind() bool { return s.bus.LastID() > s.after }

func (s *Subscription) take() (frames []Frame, more <-chan struct{}, err error) {
	b := s.bus
	b.mu.Lock()
	defer b.mu.Unlock()
	switch unread := b.lastID - s.after; {
	case unread > int64(len(b.ring)):
		return nil, nil, ErrTooSlow
	case unread > 0:
		frames = b.ring[len(b.ring)-int(unread):]
		count := 0
		for size := 0; count < len(frames) && size < batchBytes; count++ {
			size += len(frames[count].JSON)
		}
		s.after += int64(count)
		return slices.Clone(frames[:count]), nil, nil
	case b.closed:
		return nil, nil, ErrClosed
	}
	if b.more == nil {
		b.more = make(chan struct{})
	}
	return nil, b.more, nil
}
