package daemon_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// whileWaiting takes the settings lock as another process would, starts a toggle,
// and runs meanwhile once the toggle is waiting for the lock.
func whileWaiting(t *testing.T, file string, c *client.Client, meanwhile func()) error {
	t.Helper()
	guard := daemontest.Must(safefile.Lock(t.Context(), file))
	result := make(chan error, 1)
	go func() {
		_, err := c.SetSkillEnabled(t.Context(), "a", false)
		result <- err
	}()
	awaitFrame(t, "safefile.Acquire")
	meanwhile()
	guard.Unlock()
	return <-result
}

func TestAWorkspaceRemovedWhileAToggleWaitsIsNotWritten(t *testing.T) {
	p := daemontest.NewProject(t)
	const file = "second/.qwen/settings.json"
	p.Write(file, "{}")
	s := p.Serve()
	workspace := daemontest.Must(s.Daemon.Add(p.Path("second")))
	bus := daemontest.Must(workspace.Admit("", true)).Events()
	published := bus.LastID()

	err := whileWaiting(t, p.Path(file), s.Workspace(p.Path("second")), func() {
		require.NoError(t, s.RemoveWorkspace(t.Context(), p.Path("second")))
	})
	require.ErrorIs(t, err, model.ErrGenerationClosed)
	refusal, _ := errors.AsType[*client.Error](err)
	require.Equal(t, 503, refusal.Status)
	require.Equal(t, "{}", p.Read(file))
	require.Equal(t, published, bus.LastID())
}

func TestTrustRevokedWhileAToggleWaitsStopsTheWrite(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	p.SetTrust("TRUST_FOLDER")
	s := p.Serve()
	feed := s.Follow()
	require.ErrorIs(t, whileWaiting(t, p.Path(sandbox.Settings), s.Client, func() { p.SetTrust("DO_NOT_TRUST") }), model.ErrGenerationClosed)
	require.NoFileExists(t, p.Path(sandbox.Settings))

	p.SetTrust("TRUST_FOLDER")
	feed.RequireQuiet(s.Remote) // it resumes from before the toggle
}

func TestLocksAreCheckedUnderTheSettingsLock(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	err := whileWaiting(t, p.Path(sandbox.Settings), p.Serve().Validating(), func() { p.Declare(sandbox.UserSettings, `"disabled": ["a"]`) })
	require.ErrorIs(t, err, model.ErrSkillNotToggleable)
	require.NoFileExists(t, p.Path(sandbox.Settings))
}

func TestTheFileIsReadAgainUnderTheSettingsLock(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	require.NoError(t, whileWaiting(t, p.Path(sandbox.Settings), s.Client, func() {
		p.Declare(sandbox.Settings, `"disabled": ["theirs"]`)
		require.Equal(t, []string{"a"}, s.On(), "the list does not wait for the lock")
	}))
	require.Equal(t, []string{"theirs", "a"}, p.Disabled())
}

func TestAShutdownLetsAWriteInFlightFinish(t *testing.T) {
	p := daemontest.NewProject(t, "a")
	s := p.Serve()
	var stopping sync.WaitGroup
	defer stopping.Wait()
	require.NoError(t, whileWaiting(t, p.Path(sandbox.Settings), s.Client, func() {
		stopping.Go(s.Stop)
		daemontest.Await(t, true, func() bool {
			_, err := s.Capabilities(t.Context())
			return err != nil
		})
	}))
	require.Equal(t, []string{"a"}, p.Disabled())
}
