package report

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"puzzleq/jobs"
)

func TestReorderBufferDeliversInOrderAndKeepsWhatFollowsAGap(t *testing.T) {
	var got []int
	buffer := NewReorderBuffer(func(result *jobs.Result) error {
		got = append(got, result.Index)
		return nil
	})
	expect := func(err error, want ...int) {
		t.Helper()
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v and %v, want %v", got, err, want)
		}
		got = nil
	}
	for _, index := range []int{9, 1, 3, 6, 11} {
		expect(buffer.Add(&jobs.Result{Index: index}))
	}
	expect(buffer.Add(&jobs.Result{Index: 0}), 0, 1)
	expect(buffer.AddNow(&jobs.Result{Index: 5}), 3, 5, 6)
	expect(buffer.Flush(), 9, 11)
	expect(buffer.Add(&jobs.Result{Index: 7}))
}

func TestReorderBufferDeliversNothingAfterAnError(t *testing.T) {
	broken := &spy{err: errLost}
	buffer := NewReorderBuffer(broken.Add)
	must(t, buffer.Add(&jobs.Result{Index: 1}))
	if err := buffer.Add(&jobs.Result{}); !errors.Is(err, errLost) || buffer.Flush() != nil || broken.adds != 1 {
		t.Errorf("got %v after %d results", err, broken.adds)
	}
}

func TestReorderBufferHoldsBackItsProducerWhileItIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		buffer, hasRoom := NewReorderBuffer(new(spy).Add), false
		must(t, buffer.Add(&jobs.Result{Index: 1, Output: make([]byte, maxWaiting)}))
		go func() {
			buffer.WaitForRoom()
			hasRoom = true
		}()
		if synctest.Wait(); hasRoom {
			t.Error("it did not wait")
		}
		must(t, buffer.Add(&jobs.Result{}))
		if synctest.Wait(); !hasRoom {
			t.Error("it still waits")
		}
	})
}
