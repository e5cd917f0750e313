package jobs

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

func TestRunFinishesAfterTheBrokerLosesItsStore(t *testing.T) {
	f := newFixture(t)
	f.startWorker(WorkerConfig{Concurrency: 1})
	for range 5 { // so that the lost store's sequences are far ahead of the new one's
		gather(f.run(numbered(1, 1)))
	}
	jobs, arrived := blocking(numbered(100, 1), 50), make(chan int, 100)
	client := f.client(ClientConfig{OnArrival: func(r Result) error { arrived <- r.Index; return nil }})
	done := f.gatherLater(client.Run(f.ctx, Batch{}, Of(jobs...)))
	next(f, arrived)
	f.stopServer()
	must(t, os.RemoveAll(f.opts.StoreDir))
	f.startServer()
	close(f.release)
	f.expectEchoes(jobs, next(f, done))
}

func TestAnUndecodableResultEndsRunWithItsCause(t *testing.T) {
	f := newFixture(t)
	// In place of a worker: each pack gets one good result, and junk for the other.
	get(f.conn.Subscribe("puzzles.jobs.waiting.*.*", func(*nats.Msg) {
		var queued map[store.Address]int
		for len(queued) == 0 && f.ctx.Err() == nil {
			queued, _ = f.queue.store.Queued(f.ctx, store.AnyBatch)
		}
		for address := range queued { // if a call fails, so does the test
			_ = f.queue.store.PublishResults(f.ctx, address.Batch, failures(0, 1, "good"))
			_, _ = f.js.Publish(f.ctx, "puzzles.results."+string(address.Batch), []byte("junk"))
		}
		_ = f.stream("JOBS").Purge(f.ctx)
	}))(t)
	must(t, f.conn.Flush())
	h := gather(f.run(numbered(2, 1)))
	if expectError(t, h.err, "could not be decoded"); !errors.Is(h.err, ErrLost) || len(h.results) != 1 {
		t.Errorf("got %d results and %v", len(h.results), h.err)
	}
}

func TestAnUnknownStatusCostsOnlyItsJob(t *testing.T) {
	f := newFixture(t)
	f.startWorker(WorkerConfig{Handler: func(ctx context.Context, req solvers.Request) solvers.Outcome {
		if string(req.Input) == "odd" {
			return solvers.Outcome{Status: "odd"}
		}
		return f.handle(ctx, req)
	}})
	f.expectStatuses(gather(f.run([]Job{{}, {Status: "skipped"}, {Input: []byte("odd")}, {}})),
		"solved", `invalid: unknown status "skipped"`, `failed: unknown status "odd"`, "solved")

	// Another client's pack reaches the worker unchecked.
	client, id := f.publishBatch(3, wire.Pack{Items: []wire.Item{{}, {Status: "skipped"}, {}}})
	f.expectStatuses(gather(client.Wait(f.ctx, id)), "solved", `failed: unknown status "skipped"`, "solved")
}

// publishBatch stores a detached batch of the given packs.
func (f *fixture) publishBatch(total int, packs ...wire.Pack) (*Client, BatchID) {
	id := store.NewBatchID()
	for _, pack := range packs {
		must(f.t, f.queue.store.PublishPack(f.ctx, store.Detached, id, pack))
	}
	get(f.queue.store.Update(f.ctx, id, func(r *store.Record) bool {
		r.State, r.Detached, r.Total = store.Sealed, true, total
		return true
	}))(f.t)
	return f.client(ClientConfig{}), id
}

func (f *fixture) untilNoPacks() {
	f.t.Helper()
	f.until("no pack is left", func() bool { return f.stream("JOBS").CachedInfo().State.Msgs == 0 })
}

func TestAnEmptyPackIsDropped(t *testing.T) {
	f := newFixture(t)
	f.publishBatch(0, wire.Pack{})
	f.startWorker(WorkerConfig{})
	f.untilNoPacks()
}

// startSuccessor starts a worker that must get no pack twice. The first worker must
// then have requeued its puzzles, and not just given up its lease.
func (f *fixture) startSuccessor(handler Handler) {
	f.startWorker(WorkerConfig{Handler: handler, OnPack: func(_ Lane, _ time.Duration, redelivered bool) {
		if redelivered {
			f.t.Error("a pack was delivered again")
		}
	}})
}

func TestAStoppingWorkerRequeuesWhatItHasNotStarted(t *testing.T) {
	f := newFixture(t)
	jobs := numbered(60, 1) // few enough for a worker to keep them all
	client, id := f.detach(jobs)
	var runs runCounter
	queue := f.open()
	ctx, stop := context.WithCancel(f.ctx)
	defer stop()
	first := get(StartWorker(ctx, queue, WorkerConfig{
		Concurrency: 1, Grace: time.Hour,
		Handler: runs.counting(func(ctx context.Context, req solvers.Request) solvers.Outcome {
			stop()
			// Stopping takes a few round trips, so each puzzle takes one too.
			repeat.Sleep(ctx, time.Millisecond)
			_ = queue.store.Conn.Flush()
			return f.handle(ctx, req)
		}),
	}))(t)
	must(t, first.Wait())
	f.startSuccessor(runs.counting(f.handle))
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
	if solved, again := first.Status().Puzzles, runs.repeated(); solved > 45 || len(again) > 0 {
		t.Errorf("the stopping worker solved %d puzzles, and %q ran again", solved, again)
	}
}

func TestAStoppingWorkerRequeuesWhatOutlastsItsGrace(t *testing.T) {
	f := newFixture(t)
	jobs := blocking(numbered(50, 1), 20)
	client, id := f.detach(jobs)
	var runs runCounter
	_, stop := f.startWorker(WorkerConfig{Concurrency: 1, Grace: time.Nanosecond, Handler: runs.counting(f.handle)})
	next(f, f.started)
	stop()
	close(f.release)
	f.startSuccessor(runs.counting(f.handle))
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
	if again := runs.repeated(); !slices.Equal(again, []string{"block 20"}) {
		t.Errorf("%q ran again", again)
	}
}

func TestAHandlerThatFailsBecauseItsWorkerStopsRunsAgain(t *testing.T) {
	f := newFixture(t)
	worker, _ := f.startWorker(WorkerConfig{Handler: func(ctx context.Context, req solvers.Request) solvers.Outcome {
		f.handle(ctx, req)
		return solvers.Outcome{Status: solvers.Failed, Reason: ctx.Err().Error()}
	}})
	jobs := blocking(numbered(1, 1), 0)
	client, id := f.detach(jobs)
	next(f, f.started)
	worker.Halt()
	must(t, worker.Wait())
	close(f.release)
	f.startWorker(WorkerConfig{})
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
}

func TestRunAndDetachOutlastTheirIterator(t *testing.T) {
	f := newFixture(t)
	client := f.client(ClientConfig{})
	for name, send := range map[string]func(context.Context, Jobs){
		"Run":    func(ctx context.Context, jobs Jobs) { gather(client.Run(ctx, Batch{}, jobs)) },
		"Detach": func(ctx context.Context, jobs Jobs) { _, _ = client.Detach(ctx, Batch{}, jobs) },
	} {
		ctx, cancel := context.WithCancel(f.ctx)
		returned, ended := make(chan struct{}), make(chan struct{})
		send(ctx, func(func(Job, error) bool) {
			defer close(ended)
			cancel()
			select {
			case <-returned:
				t.Errorf("%s returned while its iterator ran", name)
			case <-time.After(200 * time.Millisecond): // its chance to
			}
		})
		close(returned)
		next(f, ended)
	}
}

func TestStopEndsDetachAndKeepsNothing(t *testing.T) {
	f := newFixture(t)
	f.startWorker(WorkerConfig{})
	stop := make(chan struct{})
	endless := func(yield func(Job, error) bool) {
		for count := 0; yield(Job{}, nil); count++ {
			if count == 3*wire.MaxItems {
				close(stop)
			}
		}
	}
	if _, err := f.client(ClientConfig{}).Detach(f.ctx, Batch{Stop: stop}, endless); !errors.Is(err, ErrStopped) {
		t.Errorf("the error is %v", err)
	}
	f.untilEmpty()
}

func TestStopEndsDetachWhileTheBrokerIsAway(t *testing.T) {
	f := newFixture(t)
	stop := make(chan struct{})
	client := f.client(ClientConfig{Patience: time.Hour})
	f.stopServer()
	if _, err := client.Detach(f.ctx, Batch{Stop: stop}, func(func(Job, error) bool) { close(stop) }); !errors.Is(err, ErrStopped) {
		t.Errorf("the error is %v", err)
	}
}

func TestOnArrivalSeesEachResultOnceAndOutOfTurn(t *testing.T) {
	f := newFixture(t)
	jobs := blocking(numbered(20, 1), 0)
	_, id := f.detach(jobs)
	f.startWorker(WorkerConfig{Concurrency: 2})
	var arrived []int
	client := f.client(ClientConfig{OnArrival: func(r Result) error {
		if arrived = append(arrived, r.Index); len(arrived) == len(jobs)-1 {
			// Only the first of these is new.
			last := failures(0, 3, "a repeat")
			last.Items[0] = wire.Result{Name: jobs[0].Name, Status: solvers.Solved, Output: jobs[0].Input}
			must(t, f.queue.store.PublishResults(f.ctx, id, last))
		}
		return nil
	}})
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
	if close(f.release); len(arrived) != len(jobs) || arrived[len(jobs)-1] != 0 {
		t.Errorf("the results arrived as %v", arrived)
	}
}

func TestKeepArrivedYieldsWhatWaitedBeforeTheError(t *testing.T) {
	f := newFixture(t)
	_, id := f.detach(numbered(10, 1))
	for _, results := range []wire.Results{failures(7, 2, ""), failures(0, 1, ""), failures(3, 2, "")} {
		must(t, f.queue.store.PublishResults(f.ctx, id, results))
	}
	enough := errors.New("enough")
	for keep, want := range map[bool][]int{false: {}, true: {0, 3, 4, 7, 8}} {
		h := gather(f.client(ClientConfig{KeepArrived: keep, OnArrival: func(r Result) error {
			if r.Index == 4 {
				return enough
			}
			return nil
		}}).Wait(f.ctx, id))
		var got []int
		for _, r := range h.results {
			got = append(got, r.Index)
		}
		if !keep && slices.Equal(got, []int{0}) {
			got = nil // its turn may have come before the error
		}
		if !errors.Is(h.err, enough) || !slices.Equal(got, want) {
			t.Errorf("with KeepArrived %t, got %v and %v", keep, got, h.err)
		}
	}
}

func TestAPausedConsumerIsNamedToOnlyTheBatchesThatItHoldsUp(t *testing.T) {
	f := newFixture(t)
	f.startWorker(WorkerConfig{Concurrency: 4, Abandonment: 4 * time.Second})
	impatient := f.client(ClientConfig{Patience: 500 * time.Millisecond})
	slowJobs, jobs := blocking(numbered(1, 1), 0), numbered(3, 1)
	_, slow := f.detach(slowJobs)
	next(f, f.started)
	running := f.gatherLater(impatient.Wait(f.ctx, slow))

	consumers := []string{"waiting", "detached"}
	for _, name := range consumers {
		get(f.js.PauseConsumer(f.ctx, "PUZZLES_JOBS", name, time.Now().Add(time.Hour)))(t)
	}
	client, held := f.detach(jobs)
	expectError(t, gather(impatient.Wait(f.ctx, held)).err, "gave up", "the consumer detached is paused until")
	expectError(t, gather(impatient.Run(f.ctx, Batch{}, Of(jobs...))).err, "gave up", "the consumer waiting is paused until")

	close(f.release)
	f.expectEchoes(slowJobs, next(f, running))
	for _, name := range consumers {
		get(f.js.ResumeConsumer(f.ctx, "PUZZLES_JOBS", name))(t)
	}
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, held)))
}
