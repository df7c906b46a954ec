package httpapi_test

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/httpapi"
)

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestSubscribersThatNeverReadHarmNobody(t *testing.T) {
	subscribers, toggles := daemontest.Scale(100, 1000), daemontest.Scale(200, 10_000)
	stuck := subscribers / 20
	s := daemontest.NewProject(t, "a").Serve()
	medianToggle := func() time.Duration {
		took := make([]time.Duration, toggles)
		for i := range took {
			began := time.Now()
			s.Toggle(i%2 == 1, "a")
			took[i] = time.Since(began)
		}
		slices.Sort(took)
		return took[len(took)/2]
	}
	alone := medianToggle() // this also fills the ring of events for replay
	heap, goroutines := liveHeap(), goleak.IgnoreCurrent()

	t.Run("under load", func(t *testing.T) {
		var readers sync.WaitGroup
		var complete atomic.Int64
		for i := range subscribers {
			conn := dial(t, s, "")
			if i >= stuck {
				readers.Go(func() {
					if assert.NoError(t, readAlternating(conn, toggles)) {
						complete.Add(1)
					}
				})
			}
		}
		loaded := medianToggle()
		readers.Wait()
		require.EqualValues(t, subscribers-stuck, complete.Load())
		t.Logf("median toggle: %s alone, %s with %d subscribers", alone, loaded, subscribers)
	})

	s.Close()
	daemontest.Await(t, nil, func() error { return goleak.Find(goroutines) })
	after := liveHeap()
	t.Logf("live heap: %d KiB before, %d KiB after", heap>>10, after>>10)
	require.Less(t, after, heap+2<<20)
}

// readAlternating expects every toggle, in order: off, on, off and so on.
func readAlternating(conn *websocket.Conn, toggles int) error {
	var message bytes.Buffer
	for seen := 0; seen < toggles; {
		_, reader, err := conn.NextReader()
		if message.Reset(); err == nil {
			_, err = message.ReadFrom(reader)
		}
		if err != nil {
			return fmt.Errorf("after %d events: %w", seen, err)
		}
		if bytes.Contains(message.Bytes(), []byte("settings_changed")) {
			if seen++; bytes.Contains(message.Bytes(), []byte(`"enabled":false`)) != (seen%2 == 1) {
				return fmt.Errorf("event %d is out of order: %s", seen, &message)
			}
		}
	}
	return nil
}

func TestRequestsPastTheLimitAreRefusedAndThenServedAgain(t *testing.T) {
	s := daemontest.NewProject(t).Serve()
	var last *websocket.Conn
	for range httpapi.MaxRequests {
		last = dial(t, s, "")
	}
	call(t, s, "GET /health", "").requireError(t, 429, "limit_reached")
	require.NoError(t, last.Close())
	daemontest.Await(t, 200, func() int { return call(t, s, "GET /health", "").status })
}

func TestDeepNestingInARequestIsRefused(t *testing.T) {
	call(t, daemontest.NewProject(t).Serve(), apply, strings.Repeat("[", 1<<20)).requireError(t, 400, "invalid_request")
}
