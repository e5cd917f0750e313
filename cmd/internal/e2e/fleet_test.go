//go:build unix

package e2e

import (
	"net"
	"slices"
	"testing"
	"time"
)

func TestSubmittersGetTheirOwnAnswersFromSharedWorkers(t *testing.T) {
	t.Parallel()
	first, second := smallPuzzles(t, 1, 20_000), smallPuzzles(t, 2, 20_000)
	firstPath, secondPath := first.tarGz(t), second.tarGz(t)
	share := func(t *testing.T, settings env, worker *process) {
		t.Helper()
		workers := []*process{worker, startWorker(t, settings.with(withMetrics))}
		a, b := startSubmit(t, settings, "--json", firstPath), startSubmit(t, settings, "--json", secondPath)
		a.expectSolved(first)
		b.expectSolved(second)
		for i, worker := range workers {
			if worker.metric("puzzleq_puzzles_total") == 0 {
				t.Errorf("worker %d did no work", i+1)
			}
		}
	}
	t.Run("hosted", func(t *testing.T) {
		host, settings := startHost(t, env{withMetrics})
		share(t, settings, host)
	})
	t.Run("stand-alone", func(t *testing.T) {
		settings := startJetStream(t).env()
		share(t, settings, startWorker(t, settings.with(withMetrics)))
	})
}

func TestSubmitMayStartBeforeAnyWorker(t *testing.T) {
	t.Parallel()
	settings, puzzles := startJetStream(t).env(), smallPuzzles(t, 1, 10)
	submit := startSubmit(t, settings, "--json", puzzles.folder(t))
	submit.await("no worker is running")
	startWorker(t, settings)
	submit.expectSolved(puzzles)
}

func TestAnUnusableBrokerIsExplainedAtOnce(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	path, gone := smallPuzzles(t, 1, 1).folder(t), startServer(t, "-p", freePorts(t, 1)[0])
	gone.kill()
	for _, broker := range []struct{ name, url, advice string }{
		{"stopped", gone.url, "check NATS_URL"},
		{"silent", "nats://" + silent.Addr().String(), "check NATS_URL"},
		{"without JetStream", startServer(t).url, "nats-server -js"},
	} {
		settings := env{"NATS_URL=" + broker.url}
		for _, p := range []*process{startSubmit(t, settings, "--patience=1h", path), start(t, command(settings, "worker"))} {
			p.expectExit(3).await(broker.advice)
		}
	}
}

func TestSubmitGivesUpWhenItsPatienceEnds(t *testing.T) {
	t.Parallel()
	broker, path := startJetStream(t), smallPuzzles(t, 1, 1).folder(t)
	startSubmit(t, broker.env(), "--patience=1s", path).expectExit(3).await("gave up waiting.*no worker is running")

	scripted := startScriptedWorker(t, broker.env().with("PUZZLEQ_NAMESPACE=other"))
	submit := startSubmit(t, broker.env().with("PUZZLEQ_NAMESPACE=other"), "--patience=2s", smallPuzzles(t, 1, 1).withDirective(directiveHang, 0).folder(t))
	scripted.await("began hang")
	broker.kill()
	submit.expectExit(3).await("gave up waiting.*the broker does not answer")
}

func TestASecondHostIsToldWhereToJoin(t *testing.T) {
	t.Parallel()
	store := env{"PUZZLEQ_LISTEN=127.0.0.1:0", "PUZZLEQ_STORE_DIR=" + t.TempDir()}
	_, settings := startHost(t, store)
	told := start(t, command(store, "worker")).expectExit(2).await(`NATS_URL=[^"]+`)[0]
	if told != settings[0] {
		t.Errorf("told to join with %s, want %s", told, settings[0])
	}
}

func TestNeighbouringSlowPuzzlesFillEverySlot(t *testing.T) {
	t.Parallel()
	settings, puzzles := startJetStream(t).env(), smallPuzzles(t, 1, 10_008)
	a, b := startScriptedWorker(t, settings), startScriptedWorker(t, settings)
	startSubmit(t, settings, puzzles.withDirective(directiveHang, 5000, 5001, 5002, 5003).tarGz(t))
	a.await("(?s)began hang.*began hang")
	b.await("(?s)began hang.*began hang")
}

func TestAWorkerThatJoinsMidBatchGetsWorkAtOnce(t *testing.T) {
	t.Parallel()
	settings := startJetStream(t).env()
	prepareQueue(t, settings, time.Second).setLease(time.Hour) // so that none runs out
	first := startScriptedWorker(t, settings)
	startSubmit(t, settings, smallPuzzles(t, 1, 1000).withDirective(directiveHang, 500, 501, 502, 503).tarGz(t))
	first.await("(?s)began hang.*began hang")
	launchScriptedWorker(t, settings).await("(?s)began hang.*began hang")
}

func TestASmallBatchOvertakesAHugeOne(t *testing.T) {
	t.Parallel()
	const slow = "20ms"
	ten, huge := smallPuzzles(t, 1, 10), smallPuzzles(t, 2, sized(10_000, 200_000))
	tenPath, hugePath := ten.folder(t), huge.withDirective(slow, upTo(len(huge))...).tarGz(t)
	for _, mode := range []string{"waiting", "detached"} {
		t.Run(mode, func(t *testing.T) {
			settings := startJetStream(t).env()
			queue := newOperator(t, settings)
			if mode == "detached" {
				detachBatch(t, settings, hugePath)
			} else {
				start(t, command(settings, "submit", "--quiet", hugePath))
			}
			eventually(t, "there is a backlog", func() bool { return queue.stream(jobsStream).State.Msgs >= 8 })
			scripted := startScriptedWorker(t, settings)
			startSubmit(t, settings, "--json", tenPath).expectSolved(ten)
			if ahead := scripted.began(slow); ahead > 500 {
				t.Errorf("%d slow puzzles went first", ahead)
			}
		})
	}
}

func upTo(count int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

func TestManySubmittersAtOnceGetTheirOwnAnswers(t *testing.T) {
	parallelIfQuick(t)
	settings := startJetStream(t).env()
	batches := slices.Collect(slices.Chunk(smallPuzzles(t, 1, 100*sized(20, 200)), 100))
	var submitters []*process
	for _, batch := range batches {
		submitters = append(submitters, startSubmit(t, settings, "--json", batch.tarGz(t)))
	}
	queue := newOperator(t, settings)
	eventually(t, "all batches are open at once", func() bool {
		return queue.stream("PUZZLES_BATCHES").State.NumSubjects == uint64(len(batches))
	})
	started := time.Now()
	startWorker(t, settings)
	for i, submit := range submitters {
		submit.expectSolved(batches[i])
	}
	t.Logf("%d submitters were served in %s", len(batches), time.Since(started).Round(time.Millisecond))
}

func TestBatchesLeaveNothingBehind(t *testing.T) {
	parallelIfQuick(t)
	settings := startJetStream(t).env()
	// With this GOGC, the next collection's goal follows the live heap closely.
	worker := startWorker(t, settings.with(withMetrics, "GOGC=10"))
	// With the grid, keeping each batch's pack or its results would soon show.
	queue, puzzles := newOperator(t, settings), append(smallPuzzles(t, 1, 30), randomGrid(t, "grid.in", 200))
	path := puzzles.tarGz(t)
	type footprint struct{ Consumers, Goroutines, HeapKiB int }
	after := func(batches int) footprint {
		for range batches {
			startSubmit(t, settings, "--json", path).expectSolved(puzzles)
		}
		queue.awaitEmpty()
		_, consumers := queue.holdings()
		return footprint{consumers, int(worker.metric("go_goroutines")), int(worker.metric("go_memstats_next_gc_bytes")) >> 10}
	}
	before := after(20)
	now := after(sized(40, 2000))
	t.Logf("before: %+v; after: %+v", before, now)
	// An idle worker's pulls come and go, each with a few goroutines.
	if now.Consumers != before.Consumers || now.Goroutines > before.Goroutines+12 || now.HeapKiB > before.HeapKiB+1024 {
		t.Error("something has leaked")
	}
}

func TestABatchLargerThanTheJobsStreamFinishes(t *testing.T) {
	t.Parallel()
	const limit = 512 << 10
	settings, puzzles := startJetStream(t).env(), smallPuzzles(t, 1, sized(20_000, 200_000))
	queue := newOperator(t, settings)
	config := queue.stream(jobsStream).Config
	config.MaxBytes = limit
	_, err := queue.js.UpdateStream(t.Context(), config)
	must(t, err)
	startWorker(t, settings)

	path := puzzles.tarGz(t)
	startSubmit(t, settings, "--json", path).expectSolved(puzzles)
	startSubmit(t, settings, "wait", "--json", detachBatch(t, settings, path)).expectSolved(puzzles)
	if now := queue.stream(jobsStream).Config.MaxBytes; now != limit {
		t.Errorf("the operator's max_bytes became %d", now)
	}
}
