package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/skillpanel/skillpanel/daemon/events"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
)

const (
	keepAliveInterval = 15 * time.Second
	// pausePerStream spaces out each stream's writes when there are many streams, so
	// that events go out in batches and fan-out takes a bounded share of the processor.
	pausePerStream = 250 * time.Microsecond
)

// subscribe resumes after the id in the request, if it has one.
func subscribe(bus *events.Bus, r *http.Request) (*events.Subscription, error) {
	after := cmp.Or(r.URL.Query().Get("after"), r.Header.Get(model.HeaderLastEventID))
	if after == "" {
		return bus.Subscribe(), nil
	}
	id, err := strconv.ParseInt(after, 10, 64)
	if err != nil {
		return nil, model.Errorf(model.ErrInvalidRequest, "the id to resume after must be a whole number")
	}
	return bus.Resume(id), nil
}

// pump sends a subscription's events until something ends it, and returns what
// did. When there is nothing to send for a while, it sends an empty batch.
func (s *Server) pump(ctx context.Context, subscription *events.Subscription, send func([]events.Frame) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()
	for {
		waiting, stopWaiting := context.WithTimeout(ctx, keepAliveInterval)
		frames, err := subscription.Next(waiting)
		stopWaiting()
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := send(frames); err != nil {
			return err
		}
		if pause := time.Duration(s.open.Load()) * pausePerStream; pause > 4*time.Millisecond && !subscription.Behind() {
			time.Sleep(pause)
		}
	}
}

// sessionEvents streams a session's events as server-sent events.
func (s *Server) sessionEvents(w http.ResponseWriter, r *http.Request, session *sessions.Session) error {
	subscription, err := subscribe(session.Events, r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	controller := http.NewResponseController(w)
	// A write that is stuck on a slow reader must not hold up a shutdown.
	defer context.AfterFunc(s.closing, func() { _ = controller.SetWriteDeadline(time.Now()) })()
	send := func(frames []events.Frame) error {
		_ = controller.SetWriteDeadline(time.Now().Add(writeTimeout))
		if len(frames) == 0 {
			fmt.Fprint(w, ": alive\n\n")
		}
		for _, frame := range frames {
			if frame.ID != 0 {
				fmt.Fprintf(w, "id: %d\n", frame.ID)
			}
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", frame.Type, frame.JSON)
		}
		return controller.Flush() // it reports any failed write above
	}
	if send(nil) == nil {
		_ = s.pump(r.Context(), subscription, send) // the reply has begun, so the stream's end is all that can be said
	}
	return nil
}
