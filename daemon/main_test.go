package daemon_test

import (
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
)

func TestMain(m *testing.M) {
	daemontest.RunAgentIfAsked()
	goleak.VerifyTestMain(m)
}

func tryToggle(t *testing.T, s *daemontest.Server, name string) error {
	_, err := s.SetSkillEnabled(t.Context(), name, false)
	return err
}

// awaitFrame waits until some goroutine is inside the named function.
func awaitFrame(t *testing.T, function string) {
	t.Helper()
	daemontest.Await(t, true, func() bool {
		var stacks strings.Builder
		require.NoError(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		return strings.Contains(stacks.String(), function+"+")
	})
}
