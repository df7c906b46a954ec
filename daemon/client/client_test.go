package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/model"
)

func TestADaemonWithOnlyTheRetiredTagsIsNeverAskedToToggle(t *testing.T) {
	old := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/capabilities", r.URL.Path)
		fmt.Fprint(w, `{"features": ["workspace_skill_toggle", "workspace_skill_batch_toggle"]}`)
	}))
	defer old.Close()
	c := daemontest.Connect(t, old.URL)
	_, err := c.SetSkillEnabled(t.Context(), "a", false)
	require.ErrorIs(t, err, client.ErrUnsupported)
	_, err = c.SetSkillsEnabled(t.Context(), []string{"a"}, false)
	require.ErrorIs(t, err, client.ErrUnsupported)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	server := httptest.NewServer(http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	defer server.Close()
	_, err := daemontest.Connect(t, server.URL).Skills(t.Context())
	refusal, _ := errors.AsType[*client.Error](err)
	require.Equal(t, http.StatusTemporaryRedirect, refusal.Status)
}

func TestAnyNameTravelsWhole(t *testing.T) {
	p := daemontest.NewProject(t)
	s, names := p.Serve(), []string{"a/b", "..", "50%?#", "中文:🙂", "enable", `q"\`}
	for _, name := range names {
		require.Equal(t, name, daemontest.Must(s.SetSkillEnabled(t.Context(), name, false)).SkillName)
	}
	require.Equal(t, names, p.Disabled())
}

func TestCallsAndEventsEndWithTheirContext(t *testing.T) {
	s := daemontest.NewProject(t).Serve()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []model.EventType
	for event := range s.Events(ctx) {
		seen = append(seen, event.Type)
		cancel()
	}
	require.Equal(t, client.EventConnected, seen[0])
	_, err := s.Skills(ctx)
	require.ErrorIs(t, err, context.Canceled)
}
