package httpapi_test

import (
	"cmp"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
)

func TestMain(m *testing.M) {
	daemontest.RunAgentIfAsked()
	goleak.VerifyTestMain(m)
}

// answer is a reply as it came over the wire.
type answer struct {
	gjson.Result
	status int
	header http.Header
}

func (a answer) requireError(t *testing.T, status int, code string) {
	t.Helper()
	require.Equal(t, status, a.status, a.Raw)
	require.Equal(t, code, a.Get("code").Str, a.Raw)
	require.NotEmpty(t, a.Get("error").Str)
}

// call sends "METHOD /path" with the token, and with any "Name: value" headers.
func call(t *testing.T, s *daemontest.Server, route, body string, headers ...string) answer {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request := daemontest.Must(http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+daemontest.Token)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host, request.Close = cmp.Or(request.Header.Get("Host"), request.Host), request.Header.Get("Upgrade") == ""
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	got := answer{status: response.StatusCode, header: response.Header}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		got.Result = gjson.ParseBytes(daemontest.Must(io.ReadAll(response.Body)))
	}
	return got
}

var upgrade = []string{"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="}

const (
	off          = `{"enabled": false}`
	on           = `{"enabled": true}`
	validatedOff = `{"enabled": false, "validate": true}`
	validatedOn  = `{"enabled": true, "validate": true}`
	batch        = "POST /workspace/skills/enable"
	apply        = "POST /workspace/skills/apply"
)

func single(name string) string { return "POST /workspace/skills/" + name + "/enable" }
