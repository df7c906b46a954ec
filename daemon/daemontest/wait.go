package daemontest

import (
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is how long a test waits for what should take a moment.
const Patience = 45 * time.Second

// Await waits until get returns want.
func Await[T any](t testing.TB, want T, get func() T) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for got := get(); !reflect.DeepEqual(want, got); got = get() {
		if time.Now().After(deadline) {
			require.Equal(t, want, got, "waited in vain")
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// Must returns the value of a call that cannot fail in a healthy test.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Scale picks the size of a stress test: the long one if SKILLPANEL_LONG is set.
func Scale(quick, long int) int {
	if os.Getenv("SKILLPANEL_LONG") != "" {
		return long
	}
	return quick
}
