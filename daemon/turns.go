package daemon

import (
	"context"

	"github.com/skillpanel/skillpanel/model"
)

// turn is a place in the order of events.
type turn struct {
	previous <-chan struct{}
	done     chan struct{}
}

// takeTurn must be followed by publish. It needs mu.
func (w *Workspace) takeTurn() turn {
	t := turn{w.lastTurn, make(chan struct{})}
	w.lastTurn = t.done
	return t
}

// publish waits for its turn, and reports whether the generation was still open.
func (w *Workspace) publish(generation context.Context, t turn, announcements []model.Event) bool {
	defer close(t.done)
	if t.previous != nil {
		<-t.previous
	}
	if generation.Err() != nil {
		return false
	}
	open := w.hub.Child.Sessions()
	for _, event := range announcements {
		w.bus.Publish(event)
		if event.Type == model.EventSettingsChanged {
			for _, session := range open {
				session.Events.Publish(event)
			}
		}
	}
	return true
}
