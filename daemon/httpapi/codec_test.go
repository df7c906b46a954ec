package httpapi

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheDocsGiveTheStatusOfEveryCode(t *testing.T) {
	page, err := os.ReadFile("../../docs/api.md")
	require.NoError(t, err)
	for code, status := range statuses {
		require.Regexp(t, fmt.Sprintf("(?m)^\\| %d \\|.*`%s`", status, string(code)), string(page))
	}
}
