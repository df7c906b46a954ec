package httpapi_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/httpapi"
	"github.com/skillpanel/skillpanel/model"
)

func dial(t *testing.T, s *daemontest.Server, query string) *websocket.Conn {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.DialContext(t.Context(),
		"ws"+strings.TrimPrefix(s.URL, "http")+"/workspace/events"+query, http.Header{"Authorization": {"Bearer " + daemontest.Token}})
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// read returns the next event that is not about sessions.
func read(t *testing.T, conn *websocket.Conn) (event model.Event) {
	t.Helper()
	for event.Type == "" || event.Type == model.EventSessionsChanged {
		require.NoError(t, conn.ReadJSON(&event))
	}
	return event
}

func TestTheWebsocketResumesAfterAnID(t *testing.T) {
	s := daemontest.NewProject(t).Serve()
	first := dial(t, s, "")
	s.Toggle(false, "a")
	s.Toggle(false, "b")
	a, b := read(t, first), read(t, first)
	require.Equal(t, b, read(t, dial(t, s, fmt.Sprint("?after=", a.ID))))
	require.Equal(t, a, read(t, dial(t, s, "?after=0")))
}

func TestAnIDFromAnotherRunIsToldToReload(t *testing.T) {
	p := daemontest.NewProject(t)
	s := p.Serve()
	conn := dial(t, s, "")
	s.Toggle(false, "a")
	old := read(t, conn).ID
	s.Stop()

	s = p.Serve()
	for _, id := range []int64{old, 1, 1 << 62} {
		require.Equal(t, model.EventReload, read(t, dial(t, s, fmt.Sprint("?after=", id))).Type)
	}
	call(t, s, "GET /workspace/events?after=soon", "", upgrade...).requireError(t, 400, "invalid_request")
}

func TestASessionsStreamResumesByLastEventID(t *testing.T) {
	s := daemontest.NewProject(t, "a").Serve()
	session := s.Open().SessionID
	start := daemontest.Must(s.Prompt(t.Context(), session, "hello")).LastEventID
	until := func(after int64, last model.EventType) (seen []model.Event) {
		for event, err := range s.SessionEvents(t.Context(), session, after) {
			require.NoError(t, err)
			if seen = append(seen, event); event.Type == last {
				break
			}
		}
		return seen
	}
	until(start, model.EventTurnComplete)
	s.Toggle(false, "a")

	all := until(start, model.EventSettingsChanged)
	require.Contains(t, string(all[len(all)-2].Data), `"availableCommands":[]`, "the commands come before the event")
	require.Equal(t, all[1:], until(all[0].ID, model.EventSettingsChanged))
	require.Len(t, until(1, model.EventReload), 1)
}

func TestALongWebsocketMessageEndsTheConnection(t *testing.T) {
	conn := dial(t, daemontest.NewProject(t).Serve(), "")
	require.NoError(t, conn.WriteMessage(websocket.TextMessage, make([]byte, httpapi.MaxSocketMessage+1)))
	var err error
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
	closed, _ := errors.AsType[*websocket.CloseError](err)
	require.NotNil(t, closed, err)
	require.Equal(t, websocket.CloseMessageTooBig, closed.Code)
}
