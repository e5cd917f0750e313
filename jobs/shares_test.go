package jobs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"puzzleq/jobs/internal/repeat"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// A shareCounter is a handler whose puzzles take as long as their timeout. It
// counts them by their kind, which here names their batch.
type shareCounter struct {
	mu     sync.Mutex
	solved map[solvers.Name]int
}

func (f *fixture) startCountingShares(slots int) *shareCounter {
	c := &shareCounter{solved: map[solvers.Name]int{}}
	f.startWorker(WorkerConfig{
		Concurrency: slots, Kinds: []solvers.Name{"request"},
		Handler: func(ctx context.Context, req solvers.Request) solvers.Outcome {
			repeat.Sleep(ctx, req.Options.Timeout)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.solved[req.Options.Kind]++
			return f.handle(ctx, req)
		},
	})
	return c
}

func (c *shareCounter) counts() map[solvers.Name]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.solved)
}

// over waits for a number of puzzles more, and returns whose they were.
func (c *shareCounter) over(f *fixture, puzzles int) (counts map[solvers.Name]int) {
	before := c.counts()
	f.until("enough puzzles are solved", func() bool {
		total := 0
		counts = c.counts()
		for name := range counts {
			counts[name] -= before[name]
			total += counts[name]
		}
		return total >= puzzles
	})
	return counts
}

func paced(name solvers.Name, pace time.Duration) Batch {
	return Batch{Options: solvers.Options{Kind: name, Timeout: pace}}
}

func (f *fixture) detachCount(batch Batch, count int) {
	get(f.client(ClientConfig{}).Detach(f.ctx, batch, Of(make([]Job, count)...)))(f.t)
}

func TestPastACapOnConsumersEveryBatchMakesProgress(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{2, 3, 4} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			f := newFixture(t)
			// The cap of a stream that exists cannot be changed.
			config := f.stream("JOBS").CachedInfo().Config
			config.MaxConsumers = limit
			must(t, f.js.DeleteStream(f.ctx, config.Name))
			get(f.js.CreateStream(f.ctx, config))(t)

			const batches, size = 10, 5000
			for i := range batches {
				f.detachCount(paced(solvers.Name(fmt.Sprint(i)), 10*time.Millisecond), size)
			}
			shares := f.startCountingShares(16)
			// That is more than one turn gives any of them.
			const enough = 200
			var counts []int
			f.until("each batch has had its turns", func() bool {
				counts = slices.Sorted(maps.Values(shares.counts()))
				return len(counts) > 0 && counts[len(counts)-1] == size || len(counts) == batches && counts[0] >= enough
			})
			if t.Log(counts); counts[len(counts)-1] == size {
				t.Errorf("one batch finished while others waited: %v", counts)
			}
			if consumers := f.stream("JOBS").CachedInfo().State.Consumers; consumers != limit {
				t.Errorf("there are %d consumers", consumers)
			}
		})
	}
}

func TestANewcomerIsServedBehindABacklogInItsLane(t *testing.T) {
	t.Parallel()
	for name, backlog := range map[string]struct {
		packs, packSize int
		pace            time.Duration
	}{
		"slow":       {5, wire.MaxItems, 20 * time.Millisecond},
		"quick":      {250, wire.MaxItems, time.Microsecond},
		"one-puzzle": {3000, 1, 20 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			total := backlog.packs * backlog.packSize
			pack := wire.Pack{Options: paced("backlog", backlog.pace).Options, Items: make([]wire.Item, backlog.packSize)}
			var packs []wire.Pack
			for ; pack.First < total; pack.First += backlog.packSize {
				packs = append(packs, pack)
			}
			client, _ := f.publishBatch(total, packs...)
			jobs := numbered(10, 1)
			_, id := f.detach(jobs)
			shares := f.startCountingShares(2)
			f.expectEchoes(jobs, gather(client.Wait(f.ctx, id)))
			ahead := shares.counts()["backlog"]
			if t.Logf("%d of %d went first", ahead, total); ahead > total/2 {
				t.Error("the newcomer waited for the backlog")
			}
		})
	}
}

func TestPrioritiesOrderTheShares(t *testing.T) {
	f := newFixture(t)
	for _, priority := range []Priority{Low, Normal, High} {
		batch := paced(solvers.Name(priority), 10*time.Millisecond)
		batch.Priority = priority
		f.detachCount(batch, 20_000)
	}
	shares := f.startCountingShares(21)
	f.until("each batch has begun", func() bool { return len(shares.counts()) == 3 })
	shares.over(f, 500)
	// The weights are four times each other.
	counts := shares.over(f, 2100)
	if t.Log(counts); counts["low"] == 0 || counts["normal"] < 2*counts["low"] || counts["high"] < 2*counts["normal"] {
		t.Errorf("the shares are %v", counts)
	}
}

func TestRequestsKeepTheirShareBesideABacklog(t *testing.T) {
	f := newFixture(t)
	const slots, pace = 8, 10 * time.Millisecond
	f.detachCount(paced("backlog", pace), 20_000)
	shares := f.startCountingShares(slots)
	shares.over(f, 100)

	ctx, stop := context.WithCancel(f.ctx)
	var requesters sync.WaitGroup
	defer requesters.Wait()
	defer stop()
	for range 4 * slots {
		requesters.Go(func() {
			for ctx.Err() == nil {
				request := &nats.Msg{Subject: "puzzles.solve.request", Header: map[string][]string{"Puzzleq-Timeout": {pace.String()}}}
				_, _ = f.conn.RequestMsgWithContext(ctx, request) // the handler counts those that are served
			}
		})
	}
	shares.over(f, 200)
	// Each is due half.
	counts := shares.over(f, 800)
	if t.Log(counts); counts["request"] < 200 || counts["backlog"] < 200 {
		t.Errorf("the shares are %v", counts)
	}
}
