package jobs

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// A runCounter counts how often each input has been run.
type runCounter struct {
	mu   sync.Mutex
	runs map[string]int
}

func (c *runCounter) counting(handler Handler) Handler {
	return func(ctx context.Context, req solvers.Request) solvers.Outcome {
		c.mu.Lock()
		if c.runs == nil {
			c.runs = map[string]int{}
		}
		c.runs[string(req.Input)]++
		c.mu.Unlock()
		return handler(ctx, req)
	}
}

func (c *runCounter) repeated() (inputs []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for input, runs := range c.runs {
		if runs > 1 {
			inputs = append(inputs, input)
		}
	}
	slices.Sort(inputs)
	return inputs
}

// startDoomedWorker returns a function that ends the worker as a kill would:
// the broker hears nothing more from it.
func (f *fixture) startDoomedWorker(config WorkerConfig) (kill func()) {
	if config.Handler == nil {
		config.Handler = f.handle
	}
	queue := f.open()
	worker := get(StartWorker(f.ctx, queue, config))(f.t)
	kill = func() {
		queue.store.Conn.Close()
		worker.Halt()
		_ = worker.Wait() // it may have noticed the connection
	}
	f.t.Cleanup(kill)
	return kill
}

// progressRecords counts those in the store.
func (f *fixture) progressRecords() int {
	return len(get(f.stream("BATCHES").Info(f.ctx, jetstream.WithSubjectFilter("puzzles.attempts.>")))(f.t).State.Subjects)
}

// inProcess stands for a child process that never dies by itself.
func inProcess(handler Handler) func(context.Context, solvers.Request) (solvers.Outcome, error) {
	return func(ctx context.Context, req solvers.Request) (solvers.Outcome, error) { return handler(ctx, req), nil }
}

func TestAKillRepeatsOnlyWhatWasUnfinishedAndLeavesNoRecord(t *testing.T) {
	f := newFixture(t)
	f.setLease(time.Second)
	var runs runCounter
	jobs := blocking(numbered(320, 1), 7, 200)
	client, id := f.detach(jobs)
	kill := f.startDoomedWorker(WorkerConfig{Concurrency: 3, Handler: runs.counting(f.handle)})
	next(f, f.started)
	next(f, f.started)
	f.until("all else is recorded as settled", func() bool {
		unsettled := 0
		for address, packs := range get(f.queue.store.Queued(f.ctx, id))(t) {
			unsettled += address.Count * packs
		}
		for sequence := range f.stream("JOBS").CachedInfo().State.LastSeq + 1 {
			for _, settled := range get(f.queue.store.Progress(f.ctx, store.Delivery{Batch: id, Sequence: sequence}))(t).Settled {
				unsettled -= settled.Count
			}
		}
		return unsettled == 2
	})
	kill()
	close(f.release)
	// It is stopped before its first sweep, which would also delete the records.
	_, stop := f.startWorker(WorkerConfig{Handler: runs.counting(f.handle)})
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
	stop()
	if got := runs.repeated(); !slices.Equal(got, []string{"block 200", "block 7"}) {
		t.Errorf("%q ran again", got)
	}
	if records := f.progressRecords(); records > 0 {
		t.Errorf("%d progress records are left", records)
	}
}

func TestSavingProgressTakesNothingBack(t *testing.T) {
	f := newFixture(t)
	s, pack := f.queue.store, store.Delivery{Batch: "b", Sequence: 1}
	must(t, s.SaveProgress(f.ctx, pack, &store.Progress{Attempts: 5, Settled: []wire.Span{span(0, 2)}}))
	slower := store.Progress{Attempts: 1, Settled: []wire.Span{span(2, 3)}}
	for range 2 {
		must(t, s.SaveProgress(f.ctx, pack, &slower))
		if got := get(s.Progress(f.ctx, pack))(t); got.Attempts != 5 || !slices.Equal(got.Settled, []wire.Span{span(0, 5)}) {
			t.Errorf("the progress is %+v", got)
		}
	}
}

func TestEverySlotIsBusyAfterTwoKills(t *testing.T) {
	f := newFixture(t)
	f.setLease(300 * time.Millisecond)
	const slots = 8
	jobs := blocking(numbered(slots, 1), 0, 1, 2, 3, 4, 5, 6, 7)
	client, id := f.detach(jobs)
	for kills := range 3 {
		kill := f.startDoomedWorker(WorkerConfig{Concurrency: slots})
		for range slots {
			next(f, f.started)
		}
		if kills < 2 {
			kill()
		}
	}
	close(f.release)
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
}

// The worker is killed whenever one puzzle starts, as if by that puzzle.
func TestTheCountOfUnendedRunsIsTheBackstop(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{12, 24} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			f := newFixture(t)
			f.setLease(150 * time.Millisecond)
			jobs := blocking(numbered(6, 1), 2)
			config := WorkerConfig{Concurrency: 2}
			if limit == 24 {
				config.Isolate = inProcess(f.handle)
			}
			client, id := f.detach(jobs)
			done := f.gatherLater(client.Wait(f.ctx, id))
			for kills := 0; ; kills++ {
				kill := f.startDoomedWorker(config)
				select {
				case <-f.started:
					kill()
				case h := <-done:
					f.expectStatuses(h, "solved", "solved", fmt.Sprintf("failed: took down its worker %d times", limit), "solved", "solved", "solved")
					// The first run is not recorded, and a kill may come between a record and its run.
					if kills > limit+1 || kills < limit/2 {
						t.Errorf("it failed after %d kills", kills)
					}
					return
				}
			}
		})
	}
}

func TestTheLastRunsOfASuspectHaveTheWorkerToThemselves(t *testing.T) {
	f := newFixture(t)
	var packs []wire.Pack
	for i := range 4 {
		packs = append(packs, wire.Pack{First: i, Attempts: 10, Items: make([]wire.Item, 1)})
	}
	client, id := f.publishBatch(len(packs), packs...)
	var running atomic.Int32
	f.startWorker(WorkerConfig{Concurrency: 4, Handler: func(ctx context.Context, req solvers.Request) solvers.Outcome {
		defer running.Add(-1)
		if running.Add(1) > 1 {
			return solvers.Outcome{Status: solvers.Failed, Reason: "it had a neighbour"}
		}
		repeat.Sleep(ctx, 100*time.Millisecond) // long enough for others to start
		return f.handle(ctx, req)
	}})
	f.expectStatuses(gather(client.Wait(f.ctx, id)), "solved", "solved", "solved", "solved")
}

func TestOnlyASecondDeathOfTheChildFailsAPuzzle(t *testing.T) {
	f := newFixture(t)
	var deaths [3]atomic.Int32 // puzzle i kills its child i times
	client, id := f.detach(numbered(3, 1))
	f.startWorker(WorkerConfig{AfterCrash: true, Isolate: func(ctx context.Context, req solvers.Request) (solvers.Outcome, error) {
		if i := req.Input[0] - '0'; deaths[i].Add(1) <= int32(i) {
			return solvers.Outcome{}, fmt.Errorf("%w: signal: killed", ErrChildDied)
		}
		return f.handle(ctx, req), nil
	}})
	f.expectStatuses(gather(client.Wait(f.ctx, id)), "solved", "solved", "failed: child process 2 times")
}

func TestAChildThatDiesWhileItsWorkerStopsIsRequeuedAtOnce(t *testing.T) {
	f := newFixture(t)
	jobs := numbered(1, 1)
	client, id := f.detach(jobs)
	ctx, stop := context.WithCancel(f.ctx)
	defer stop()
	worker := get(StartWorker(ctx, f.open(), WorkerConfig{
		Handler: f.handle, AfterCrash: true, Grace: time.Hour,
		Isolate: func(context.Context, solvers.Request) (solvers.Outcome, error) {
			stop()
			return solvers.Outcome{}, ErrChildDied
		},
	}))(t)
	defer worker.Halt()
	stopped := make(chan error, 1)
	go func() { stopped <- worker.Wait() }()
	must(t, next(f, stopped))
	f.startSuccessor(f.handle)
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
}
