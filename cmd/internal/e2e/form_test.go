//go:build unix

package e2e

import (
	"flag"
	"testing"
	"time"
)

var long = flag.Bool("long", false, "run the fleet and fault tests at full size")

// sized chooses between the quick form and the long one.
func sized[T any](quick, full T) T {
	if *long {
		return full
	}
	return quick
}

// parallelIfQuick leaves the machine to one full-size test at a time.
func parallelIfQuick(t *testing.T) {
	t.Helper()
	if !*long {
		t.Parallel()
	}
}

// onlyIfLong is for a test that could not fail at a size that is quick.
func onlyIfLong(t *testing.T) {
	t.Helper()
	if !*long {
		t.Skip("run with -long")
	}
}

// eventually polls for a state that no event announces.
func eventually(tb testing.TB, what string, reached func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(eventTimeout); !reached(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
