package jobs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

func TestSlowNeighboursRunSideBySide(t *testing.T) {
	f := newFixture(t)
	first, _ := f.startWorker(WorkerConfig{Concurrency: 4})
	jobs := blocking(numbered(10_000, 1), 500, 501, 502, 503, 504, 505, 506, 507)
	done := f.gatherLater(f.run(jobs))
	for range 4 {
		next(f, f.started)
	}
	second, _ := f.startWorker(WorkerConfig{Concurrency: 4})
	for range 4 {
		next(f, f.started)
	}
	if a, b := first.Status().Busy, second.Status().Busy; a != 4 || b != 4 {
		t.Errorf("the workers run %d and %d puzzles", a, b)
	}
	close(f.release)
	f.expectEchoes(jobs, next(f, done))
	if len(f.started) > 0 {
		t.Errorf("%q ran twice", <-f.started)
	}
}

func TestASlowBacklogDoesNotStarveTheOtherLane(t *testing.T) {
	f := newFixture(t)
	worker, _ := f.startWorker(WorkerConfig{Concurrency: 1, Handler: func(ctx context.Context, req solvers.Request) solvers.Outcome {
		repeat.Sleep(ctx, req.Options.Timeout)
		return f.handle(ctx, req)
	}})
	slow := Batch{Options: solvers.Options{Timeout: 100 * time.Millisecond}}
	get(f.client(ClientConfig{}).Detach(f.ctx, slow, Of(numbered(5000, 1)...)))(t)
	jobs := numbered(10, 1)
	f.expectEchoes(jobs, gather(f.run(jobs)))
	if ahead := worker.Status().Puzzles - 10; ahead > 20 {
		t.Errorf("%d slow puzzles went first", ahead)
	}
}

func TestARefusedRequeueIsSolvedInPlace(t *testing.T) {
	f := newFixture(t)
	jobs := blocking(numbered(100, 1), 0)
	client, id := f.detach(jobs)
	f.configure("JOBS", func(c *jetstream.StreamConfig) { c.MaxMsgs = int64(f.stream("JOBS").CachedInfo().State.Msgs) })
	refused := get(f.conn.SubscribeSync("puzzles.jobs.detached-split.>"))(t)
	must(t, f.conn.Flush())
	f.startWorker(WorkerConfig{Concurrency: 1})
	get(refused.NextMsgWithContext(f.ctx))(t)
	close(f.release)
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
}

// setLease makes the detached lane as an operator could.
func (f *fixture) setLease(lease time.Duration) jetstream.Consumer {
	lane := jetstream.ConsumerConfig{Durable: string(store.Detached), FilterSubject: "puzzles.jobs.detached.>", AckWait: lease}
	return get(f.js.CreateConsumer(f.ctx, "PUZZLES_JOBS", lane))(f.t)
}

func TestALeaseIsRenewedWhileItsPuzzleRuns(t *testing.T) {
	f := newFixture(t)
	lane := f.setLease(time.Second)
	renewals := get(f.conn.SubscribeSync("$JS.ACK.>"))(t)
	f.startWorker(WorkerConfig{})
	f.detach(blocking(numbered(1, 1), 0))
	for range 12 { // over two leases
		get(renewals.NextMsgWithContext(f.ctx))(t)
	}
	if deliveries := get(lane.Info(f.ctx))(t).Delivered.Consumer; deliveries != 1 {
		t.Errorf("the pack was delivered %d times", deliveries)
	}
	close(f.release)
}

func TestManyRedeliveriesAloneFailNothing(t *testing.T) {
	f := newFixture(t)
	lane := f.setLease(time.Second)
	jobs := numbered(1, 1)
	client, id := f.detach(jobs)
	for range 20 {
		must(t, get(lane.Next())(t).Nak())
	}
	f.startWorker(WorkerConfig{})
	f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
}

func TestAWorkerMakesADeletedLaneAgain(t *testing.T) {
	f := newFixture(t)
	f.startWorker(WorkerConfig{})
	must(t, f.js.DeleteStream(f.ctx, "PUZZLES_JOBS"))
	jobs := numbered(3, 1)
	f.expectEchoes(jobs, gather(f.run(jobs)))
}

func TestUnreadableMessagesNeitherLoopNorVanish(t *testing.T) {
	f := newFixture(t)
	client, id := f.detach(numbered(5, 1))
	must(t, f.stream("JOBS").Purge(f.ctx))
	subject := "puzzles.jobs.detached." + string(id)
	newer := wire.PlaceholderPack(span(0, 2)).Append(nil)
	newer[1] = wire.Format + 1
	cut := wire.PlaceholderPack(span(2, 2)).Append(nil)
	bodiless := wire.Pack{First: 4, Items: []wire.Item{{Input: wire.Body{Ref: wire.Ref{ID: 7, Size: 9}}}}}
	for _, message := range []struct {
		subject string
		data    []byte
	}{
		{subject + ".2", newer}, {subject + ".2", cut[:len(cut)-3]}, {subject + ".1", bodiless.Append(nil)},
		{subject + ".1", []byte("junk")}, {"puzzles.jobs.waiting.junk", bodiless.Append(nil)},
	} {
		get(f.js.Publish(f.ctx, message.subject, message.data))(t)
	}
	f.startWorker(WorkerConfig{})
	f.expectStatuses(gather(client.Wait(f.ctx, id)),
		"failed: upgrade", "failed: upgrade", "failed: cannot read", "failed: cannot read", "failed: missing")
	f.untilNoPacks()
}

func TestPuzzlesTogetherStayWithinTheMemoryBudget(t *testing.T) {
	f := newFixture(t)
	const budget = 512 * solvers.MiB
	var held atomic.Int64
	f.startWorker(WorkerConfig{Concurrency: 8, Memory: budget, Handler: func(ctx context.Context, req solvers.Request) solvers.Outcome {
		granted, err := req.Limits.Memory.Raise(ctx, solvers.Bytes(len(req.Input))*solvers.MiB)
		total := held.Add(int64(granted))
		defer held.Add(-int64(granted))
		repeat.Sleep(ctx, 50*time.Millisecond) // long enough for others to start
		if err != nil || total > int64(budget) {
			return solvers.Outcome{Status: solvers.Failed, Reason: "over the budget"}
		}
		return f.handle(ctx, req)
	}})
	jobs := slices.Concat(numbered(12, 150), numbered(2, 2000))
	f.expectEchoes(jobs, gather(f.run(jobs)))

	_, err := StartWorker(f.ctx, f.queue, WorkerConfig{Handler: f.handle, Concurrency: 64, Memory: budget})
	if tooLittle, ok := errors.AsType[*MemoryError](err); !ok || tooLittle.Least <= budget {
		t.Errorf("the error is %v", err)
	}
}

func TestAWorkerThatStopsWithoutItsBrokerSaysWhatBecomesOfItsPuzzles(t *testing.T) {
	f := newFixture(t)
	var log strings.Builder
	_, stop := f.startWorker(WorkerConfig{Grace: time.Millisecond, Log: zerolog.New(zerolog.SyncWriter(&log))})
	f.detach(blocking(numbered(1, 1), 0))
	next(f, f.started)
	f.stopServer()
	stop()
	if said := log.String(); !strings.Contains(said, "will be delivered again") || strings.Contains(said, "solving them here") {
		t.Errorf("the log is:\n%s", said)
	}
}
