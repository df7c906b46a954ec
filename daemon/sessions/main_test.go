package sessions_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/skillpanel/skillpanel/daemon/daemontest"
)

func TestMain(m *testing.M) {
	daemontest.RunAgentIfAsked()
	goleak.VerifyTestMain(m)
}
