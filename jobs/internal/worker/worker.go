// Package worker serves the queue: it pulls packs, has the scheduler run their
// puzzles, stores the results, and requeues what is better run elsewhere.
package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"puzzleq/jobs/internal/executor"
	"puzzleq/jobs/internal/scheduler"
	"puzzleq/jobs/internal/service"
	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/sweeper"
	"puzzleq/solvers"
)

// Config is jobs.WorkerConfig, with its defaults filled in.
type Config struct {
	Store    *store.Store
	Executor *executor.Executor
	Isolate  func(context.Context, solvers.Request) (solvers.Outcome, error)
	Kinds    []solvers.Name

	Slots  int
	Memory solvers.Bytes

	Grace, Retention, Abandonment time.Duration

	AfterCrash bool
	BrokerErr  func() error
	Version    string
	Log        zerolog.Logger
	OnPack     func(lane store.Lane, waited time.Duration, redelivered bool)
}

// storeGrace is the time for results and requeued packs to be stored, after the
// running puzzles' own grace.
const storeGrace = 5 * time.Second

var errStopping = errors.New("the worker is stopping")

// A Worker solves the puzzles of one queue.
type Worker struct {
	Config
	name      string
	scheduler *scheduler.Scheduler
	puller    *store.Puller
	service   *service.Service // nil with no Kinds
	sweeper   *sweeper.Sweeper

	// A worker stops in three steps, each the end of one of these: it takes no
	// more packs, it ends its running puzzles, and it gives up on its writes.
	taking, solving, storing context.Context
	stopTaking, stopSolving  context.CancelCauseFunc

	wake          chan struct{} // a new pull may be due
	subscriptions []*nats.Subscription
	background    sync.WaitGroup
	work          sync.WaitGroup // leases, and their requeueing
	done          chan struct{}

	// Held packs and unstored outputs are each bounded by maxHeld.
	maxHeld       int
	outputs       *semaphore.Weighted
	outputWaiters atomic.Int32 // the slots that wait for room there
	deniedWrites  atomic.Int32 // the writes that the broker refuses for good
	packFailure   atomic.Pointer[packFailure]
	paused        atomic.Pointer[[]store.Pause]

	queuedAtStart uint64       // the last pack that is older than this worker
	splitting     sync.RWMutex // see splitIntoSingles

	mu                 sync.Mutex
	batches            activeBatches
	sources            map[store.Source]*source
	terms              map[store.Lane]store.Terms // by entry lane
	leases             map[leaseID]*lease
	held               int  // the leases' memory
	preparing          int  // the leases that have not reached the scheduler
	closed             bool // no lease may begin
	lastPull           store.PullID
	nextPlan           time.Time
	lastPack           time.Time
	requeuePausedUntil time.Time // the queue has refused a requeue, so none is tried till then
}

// Start returns once the worker is taking work, which it does until ctx ends.
func Start(ctx context.Context, config Config) (*Worker, error) {
	host, _ := os.Hostname()
	w := &Worker{
		Config: config, name: fmt.Sprintf("%s/%d", host, os.Getpid()),
		wake: make(chan struct{}, 1), done: make(chan struct{}),
		maxHeld: int(min(config.Memory/16, 64*solvers.MiB)),
		sources: map[store.Source]*source{}, terms: map[store.Lane]store.Terms{}, leases: map[leaseID]*lease{},
		batches: newActiveBatches(),
	}
	w.paused.Store(new([]store.Pause))
	w.outputs = semaphore.NewWeighted(int64(w.maxHeld))
	w.scheduler = scheduler.New(config.Slots, config.Memory, func() { signal(w.wake) })
	w.sweeper = sweeper.New(sweeper.Config{
		Store: w.Store, Log: w.Log, Retention: w.Retention, Abandonment: w.Abandonment,
		Terms: w.termsOf, IsClosed: w.isClosed,
	})
	var stopStoring context.CancelCauseFunc
	w.taking, w.stopTaking = context.WithCancelCause(ctx)
	w.solving, w.stopSolving = context.WithCancelCause(context.WithoutCancel(ctx))
	w.storing, stopStoring = context.WithCancelCause(context.WithoutCancel(ctx))

	err := w.start()
	if err != nil {
		w.stopTaking(failure{err})
	}
	go w.stopWhenTold(stopStoring)
	if err != nil {
		<-w.done
		return nil, err
	}
	return w, nil
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// start takes a few round trips, however many batches are stored.
func (w *Worker) start() (err error) {
	s := w.Store
	w.background.Go(w.logHealth)
	if w.puller, err = s.NewPuller(w.deliver, w.pullEnded); err != nil {
		return err
	}
	for _, subscribe := range []func() (*nats.Subscription, error){
		func() (*nats.Subscription, error) { return s.Notices("", w.noteRecord) },
		func() (*nats.Subscription, error) { return w.sweeper.Notices(w.storing) },
		func() (*nats.Subscription, error) { return s.AnswerRollCalls(w.answerRollCall) },
		func() (*nats.Subscription, error) { return s.Announcements(w.taking, w.handleAnnouncement) },
	} {
		subscription, err := subscribe()
		if w.subscriptions = append(w.subscriptions, subscription); err != nil {
			return err
		}
	}
	if err := w.openLanes(); err != nil {
		return err
	}
	if len(w.Kinds) > 0 {
		w.service, err = service.Start(w.solving, service.Config{
			Store: s, Scheduler: w.scheduler, Executor: w.Executor, Kinds: w.Kinds, Worker: w.name, Version: w.Version,
		})
		if err != nil {
			return err
		}
	}
	w.background.Go(w.manage)
	w.background.Go(func() { w.sweeper.Run(w.taking) })
	return nil
}

func (w *Worker) openLanes() error {
	s := w.Store
	if !s.Private {
		// First, since those consumers may take the room that the lanes need.
		if err := s.Retry(w.taking, s.Migrate); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(w.taking)
	for _, lane := range store.EntryLanes() {
		group.Go(func() error {
			return s.Retry(ctx, func(ctx context.Context) error { return w.openEntry(ctx, lane) })
		})
	}
	if err := group.Wait(); err != nil || s.Private {
		w.queuedAtStart = s.LastQueued()
		return err
	}
	sources, err := s.RetryValue(w.taking, w.sweeper.FindSources)
	w.handleAnnouncement(store.Announcement{Sources: sources})
	w.queuedAtStart = s.LastQueued()
	return err
}

// stopWhenTold waits for the end of taking. It then requeues what has not started,
// and gives the rest its grace.
func (w *Worker) stopWhenTold(stopStoring context.CancelCauseFunc) {
	defer close(w.done)
	<-w.taking.Done()
	defer time.AfterFunc(w.Grace, w.Halt).Stop()
	over := make(chan struct{})
	w.background.Go(func() {
		<-w.solving.Done()
		select {
		case <-over:
		case <-time.After(storeGrace):
		}
		stopStoring(errStopping)
	})

	if w.service != nil {
		w.service.Stop()
	}
	if w.puller != nil {
		w.puller.Close(w.storing)
	}
	w.mu.Lock()
	w.requeueAll()
	w.closed = true
	w.mu.Unlock()
	w.work.Wait()
	if w.service != nil {
		w.service.Wait()
	}

	close(over)
	w.Halt()
	w.background.Wait()
	// Only now, since a cancel must still reach the puzzles that are finishing.
	for _, subscription := range w.subscriptions {
		_ = subscription.Unsubscribe() // fails only if it is closed already
	}
	for _, src := range w.sources {
		src.failing.Clear()
	}
}

// Halt stops the worker, and ends its running puzzles now.
func (w *Worker) Halt() {
	w.stopTaking(errStopping)
	w.stopSolving(errStopping)
}

// A failure is a cause for stopping other than being told to.
type failure struct{ error }

// Wait returns when the worker has stopped.
func (w *Worker) Wait() error {
	<-w.done
	if f, ok := errors.AsType[failure](context.Cause(w.taking)); ok {
		return f.error
	}
	return nil
}
