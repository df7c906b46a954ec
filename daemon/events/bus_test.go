package events

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/model"
)

func TestASubscriberThatFallsOffTheRingIsDroppedAndToldToReload(t *testing.T) {
	for count, data := range map[int]string{maxEvents + 1: "", 9: strings.Repeat("x", maxBytes/8)} {
		bus := NewBus()
		slow, healthy := bus.Subscribe(), bus.Subscribe()
		for range count {
			bus.Publish(model.Event{Type: model.EventSkillsChanged, Data: Encode(data)})
			frames, err := healthy.Next(t.Context())
			require.NoError(t, err)
			require.Equal(t, bus.LastID(), frames[0].ID)
		}
		_, err := slow.Next(t.Context())
		require.ErrorIs(t, err, ErrTooSlow)
		frames, err := bus.Resume(slow.After()).Next(t.Context())
		require.NoError(t, err)
		require.Equal(t, model.EventReload, frames[0].Type)
	}
}

func TestClosingDeliversWhatWasPublishedFirst(t *testing.T) {
	bus := NewBus()
	subscription := bus.Subscribe()
	bus.Publish(model.Event{Type: model.EventSessionClosed})
	bus.Close()
	frames, err := subscription.Next(t.Context())
	require.NoError(t, err)
	require.Len(t, frames, 1)
	_, err = subscription.Next(t.Context())
	require.ErrorIs(t, err, ErrClosed)
}
