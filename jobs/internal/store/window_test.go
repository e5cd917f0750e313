package store

import (
	"testing"
	"time"
)

func TestLostWritesDoNotPutOffNoticingTheNextLoss(t *testing.T) {
	const pack = 256 << 10
	w := window{inFlight: 8 * pack}
	for range 10 {
		w.observe(pack, pack, baseTimeout+w.delay()) // as a write that timed out is observed
	}
	if delay := w.delay(); delay > 10*time.Second {
		t.Errorf("a lost write is now waited for %s", delay)
	}
}
