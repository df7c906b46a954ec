package httpapi_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/model"
)

// requireFits also fails for a field that the document does not name.
func requireFits(t *testing.T, schema *openapi3.Schema, text, what string) {
	t.Helper()
	var closeUp func(*openapi3.Schema)
	closeUp = func(schema *openapi3.Schema) {
		if len(schema.Properties) > 0 {
			schema.AdditionalProperties.Has = new(false)
		}
		for _, inner := range append(slices.Collect(maps.Values(schema.Properties)), schema.Items) {
			if inner != nil {
				closeUp(inner.Value)
			}
		}
	}
	closeUp(schema)
	var value any
	require.NoError(t, json.Unmarshal([]byte(text), &value), what)
	require.NoError(t, schema.VisitJSON(value), what)
}

func TestRealRepliesFitTheOpenAPIDocument(t *testing.T) {
	document := daemontest.Must(openapi3.NewLoader().LoadFromFile("../../docs/openapi.yaml"))
	require.NoError(t, document.Validate(t.Context()))
	untried := map[string]*openapi3.Operation{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			untried[method+" "+path] = operation
		}
	}
	operations := maps.Clone(untried)

	p := daemontest.NewSample(t)
	s := p.Serve()
	feed, values := s.Follow(), map[string]string{"{name}": "deploy"}
	try := func(status int, route, body string, headers ...string) answer {
		t.Helper()
		pattern, _, _ := strings.Cut(route, "?")
		for name, value := range values {
			route = strings.Replace(route, name, value, 1)
		}
		got, operation := call(t, s, route, body, headers...), operations[pattern]
		require.Equal(t, status, got.status, "%s: %s", route, got.Raw)
		require.NotNil(t, operation, pattern)
		response := operation.Responses.Default()
		if status < 400 {
			delete(untried, pattern)
			response = operation.Responses.Status(status)
		}
		require.NotNil(t, response, route)
		if body != "" && status < 400 {
			requireFits(t, operation.RequestBody.Value.Content.Get("application/json").Schema.Value, body, route)
		}
		if content := response.Value.Content.Get("application/json"); content != nil {
			requireFits(t, content.Schema.Value, got.Raw, route)
		}
		return got
	}

	try(200, "GET /health", "")
	try(401, "GET /health", "", "Authorization: ")
	values["{workspace}"] = try(200, "GET /capabilities", "").Get("workspaces.0.id").Str
	values["{session}"] = try(200, "POST /session", `{"sessionScope": "thread"}`).Get("sessionId").Str
	try(200, "GET /session/{session}/supported-commands", "")
	try(200, "GET /session/{session}/events", "")
	try(200, "GET /workspace/{workspace}/sessions", "")
	for _, at := range []string{" /workspace", " /workspaces/{workspace}"} {
		try(200, "POST"+at+"/skills/{name}/enable", validatedOff)
		try(200, "POST"+at+"/skills/enable", `{"skillNames": ["deploy", "scrape", "deplo"], "enabled": true, "validate": true}`)
		try(200, "POST"+at+"/skills/apply", `{"enable": ["d*"], "forget": ["old-linter"], "globs": true, "only": true, "dryRun": true}`)
		try(409, "POST"+at+"/skills/apply", `{"enable": ["scrape"], "validate": true}`)
		try(200, "PUT"+at+"/profiles/{name}", "")
		try(200, "POST"+at+"/undo", "")
		try(200, "POST"+at+"/profiles/{name}/use", `{"dryRun": false}`)
		for path := range strings.FieldsSeq(`skills skills/why?name=review skills/why?name=perf skills/text?name=perf doctor history
			profiles live-sessions sessions sessions/live-state`) {
			try(200, "GET"+at+"/"+path, "")
		}
		try(200, "DELETE"+at+"/profiles/{name}", "")
		try(200, "POST"+at+"/live-sessions/refresh", "")
		try(200, "POST"+at+"/skills/refresh", "")
		try(101, "GET"+at+"/events", "", upgrade...)
	}
	requireFits(t, document.Components.Schemas["SettingsChanged"].Value, encode(feed.Next(model.EventSettingsChanged)), "the event")

	for _, route := range []string{"POST /permission/{request}", "POST /session/{session}/permission/{request}"} {
		after := try(202, "POST /session/{session}/prompt", `{"prompt": [{"type": "text", "text": "use deploy"}]}`).Get("lastEventId").Int()
		for event := range s.SessionEvents(t.Context(), values["{session}"], after) {
			if event.Type == model.EventPermissionRequest {
				values["{request}"] = gjson.GetBytes(event.Data, "requestId").Str
				break
			}
		}
		try(400, route, `{"outcome": {"outcome": "selected", "optionId": "no such option"}}`)
		try(200, route, `{"outcome": {"outcome": "selected", "optionId": "allow"}}`)
	}
	try(204, "POST /session/{session}/cancel", "")
	try(204, "DELETE /session/{session}", "")
	values["{workspace}"] = try(201, "POST /workspaces", encode(model.WorkspaceRequest{Cwd: p.Root})).Get("id").Str
	try(200, "DELETE /workspaces/{workspace}", "")
	require.Empty(t, slices.Collect(maps.Keys(untried)))
}
