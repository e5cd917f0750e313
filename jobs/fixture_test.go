package jobs

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/goleak"

	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

func TestMain(m *testing.M) {
	// The server's own timers outlive it a little.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/nats-io/nats-server/v2/server.(*Server).startGoRoutine.func1"))
}

// eventTimeout only keeps a broken test from hanging.
const eventTimeout = time.Minute

// A fixture is a real server with a queue on it.
type fixture struct {
	t      *testing.T
	ctx    context.Context
	opts   server.Options
	server *server.Server
	conn   *nats.Conn
	js     jetstream.JetStream
	queue  *Queue

	started chan string // the input of each puzzle that blocks, as it starts
	stopped chan string // and as its context ends
	release chan struct{}
}

func newFixture(t *testing.T, adjust ...func(*server.Options)) *fixture {
	t.Helper()
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), eventTimeout)
	t.Cleanup(cancel)
	f := &fixture{
		t: t, ctx: ctx,
		opts:    server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true},
		started: make(chan string, 1000), stopped: make(chan string, 1000), release: make(chan struct{}),
	}
	for _, change := range adjust {
		change(&f.opts)
	}
	f.startServer()
	t.Cleanup(f.stopServer)
	f.conn = f.connect()
	f.js = get(jetstream.New(f.conn))(t)
	if f.opts.JetStream {
		f.queue = f.open()
	}
	return f
}

// get unwraps a value that must come with no error.
func get[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return value
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) startServer() {
	f.server = get(server.NewServer(f.opts.Clone()))(f.t)
	f.server.Start()
	address, listening := f.server.Addr().(*net.TCPAddr)
	if !listening {
		f.t.Fatal("the server is not listening")
	}
	f.opts.Port = address.Port
}

func (f *fixture) stopServer() {
	f.server.Shutdown()
	f.server.WaitForShutdown()
}

func (f *fixture) connect(opts ...nats.Option) *nats.Conn {
	opts = append(opts, nats.MaxReconnects(-1), nats.ReconnectWait(20*time.Millisecond),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	conn := get(nats.Connect(f.server.ClientURL(), opts...))(f.t)
	f.t.Cleanup(conn.Close)
	return conn
}

func (f *fixture) open() *Queue { return get(Open(f.ctx, f.connect(), Config{}))(f.t) }

func (f *fixture) client(config ClientConfig) *Client { return NewClient(f.open(), config) }

// handle echoes its input, but first waits for release if that starts "block".
func (f *fixture) handle(ctx context.Context, req solvers.Request) solvers.Outcome {
	if bytes.HasPrefix(req.Input, []byte("block")) {
		f.started <- string(req.Input)
		select {
		case <-f.release:
		case <-ctx.Done():
			f.stopped <- string(req.Input)
			return solvers.Outcome{Status: solvers.Cancelled}
		}
	}
	return solvers.Outcome{Status: solvers.Solved, Output: req.Input}
}

// startWorker returns the worker and a function that stops it.
func (f *fixture) startWorker(config WorkerConfig) (*Worker, func()) {
	if config.Handler == nil {
		config.Handler = f.handle
	}
	queue := f.open()
	ctx, cancel := context.WithCancel(f.ctx)
	worker := get(StartWorker(ctx, queue, config))(f.t)
	must(f.t, queue.store.Conn.Flush())
	stop := func() {
		cancel()
		if err := worker.Wait(); err != nil {
			f.t.Errorf("the worker failed: %v", err)
		}
	}
	f.t.Cleanup(stop)
	return worker, stop
}

// configure changes a stream as an operator would.
func (f *fixture) configure(name string, change func(*jetstream.StreamConfig)) {
	config := f.stream(name).CachedInfo().Config
	change(&config)
	get(f.js.UpdateStream(f.ctx, config))(f.t)
}

func (f *fixture) limit(name string, size solvers.Bytes) {
	f.configure(name, func(c *jetstream.StreamConfig) { c.MaxBytes = int64(size) })
}

func (f *fixture) stream(name string) jetstream.Stream {
	return get(f.js.Stream(f.ctx, "PUZZLES_"+name))(f.t)
}

func next[T any](f *fixture, events <-chan T) T {
	f.t.Helper()
	select {
	case event := <-events:
		return event
	case <-f.ctx.Done():
		f.t.Fatal("an event never came")
		panic("unreachable")
	}
}

// until polls for a state of the broker that raises no event.
func (f *fixture) until(what string, reached func() bool) {
	f.t.Helper()
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for !reached() {
		select {
		case <-ticker.C:
		case <-f.ctx.Done():
			f.t.Fatalf("it never came true that %s", what)
		}
	}
}

func (f *fixture) storedBatches() map[BatchID]bool { return get(f.queue.store.List(f.ctx))(f.t).Stored }

func span(first, count int) wire.Span { return wire.Span{First: first, Count: count} }

func failures(first, count int, reason string) wire.Results {
	return wire.PlaceholderPack(span(first, count)).WithStatus(solvers.Failed, reason)
}

func (f *fixture) untilEmpty() {
	f.t.Helper()
	f.until("the broker is empty", func() bool { return len(f.storedBatches()) == 0 })
}

// numbered returns jobs whose inputs are all different, and at least size long.
func numbered(count, size int) []Job {
	jobs := make([]Job, count)
	for i := range jobs {
		name := fmt.Sprint(i)
		jobs[i] = Job{Name: name, Input: []byte(strings.Repeat(name+" ", size/(len(name)+1)+1))}
	}
	return jobs
}

func blocking(jobs []Job, indexes ...int) []Job {
	for _, i := range indexes {
		jobs[i].Input = fmt.Appendf(nil, "block %d", i)
	}
	return jobs
}

// A harvest is all that a [Results] yielded.
type harvest struct {
	results []Result
	err     error
}

func gather(results Results) (h harvest) {
	for result, err := range results {
		if h.err = err; err == nil {
			h.results = append(h.results, result)
		}
	}
	return h
}

// gatherLater gathers on another goroutine.
func (f *fixture) gatherLater(results Results) <-chan harvest {
	done := make(chan harvest, 1)
	var running sync.WaitGroup
	running.Go(func() { done <- gather(results) })
	f.t.Cleanup(running.Wait)
	return done
}

// expectEchoes checks for exactly one right result for each job, in order.
func (f *fixture) expectEchoes(jobs []Job, h harvest) {
	f.t.Helper()
	if h.err != nil || len(h.results) != len(jobs) {
		f.t.Fatalf("got %d results for %d jobs, and the error %v", len(h.results), len(jobs), h.err)
	}
	for i, r := range h.results {
		if r.Index != i || r.Name != jobs[i].Name || r.Status != solvers.Solved || !bytes.Equal(r.Output, jobs[i].Input) {
			f.t.Fatalf("result %d is %d %q %s %q %.40q", i, r.Index, r.Name, r.Status, r.Reason, r.Output)
		}
	}
}

// expectStatuses checks the results, each given as "status" or "status: part of the reason".
func (f *fixture) expectStatuses(h harvest, want ...string) {
	f.t.Helper()
	if h.err != nil || len(h.results) != len(want) {
		f.t.Fatalf("got %d results, want %d; the error is %v", len(h.results), len(want), h.err)
	}
	for i, r := range h.results {
		status, reason, _ := strings.Cut(want[i], ": ")
		if string(r.Status) != status || !strings.Contains(r.Reason, reason) {
			f.t.Errorf("result %d is %s: %s; want %s", i, r.Status, r.Reason, want[i])
		}
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("the error is %v; want one that says %q", err, part)
		}
	}
}
