package watch

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTakeCountsAChangeWhoseEventIsStillOnItsWay(t *testing.T) {
	dir := t.TempDir()
	w := New(filepath.Join(t.TempDir(), "marker"), func(Topic) {})
	defer w.Close()
	w.Dir(dir, Skills)
	for range 200 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), []byte("x"), 0o600))
		require.True(t, w.Take(Skills))
	}
}

func TestWithoutWatchesItSaysSoAndTurnsToATimer(t *testing.T) {
	changed := make(chan Topic, 16)
	w := New(filepath.Join(t.TempDir(), "marker"), func(topic Topic) { changed <- topic })
	defer w.Close()
	w.fail(syscall.ENOSPC)
	require.ErrorContains(t, w.Failure(), "files cannot be watched")
	require.Equal(t, []Topic{everything, everything}, []Topic{<-changed, <-changed})
	w.Take(Skills)
	require.True(t, w.Take(Skills), "nothing is assumed to be unchanged")
}
