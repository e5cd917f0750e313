//go:build unix

package e2e

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"puzzleq/cmd/internal/config"
	"puzzleq/jobs"
	"puzzleq/jobs/broker"
	"puzzleq/jobs/child"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

// A scripted worker is this test binary run as a worker, with a handler that obeys a
// directive on a puzzle's first line and then solves the rest.
const scriptedWorkerName = "scripted"

// The directives. Any duration is one too: the puzzle takes that long.
const (
	directiveDie   = "die"   // kill the process
	directivePanic = "panic" // panic in the solver
	directiveHang  = "hang"  // run until stopped, unless the scripted worker has ignoreHangs
)

// The settings of a scripted worker.
const (
	ignoreHangs  = "SCRIPTED_IGNORE_HANGS=true"
	withChildren = "SCRIPTED_CHILDREN=true" // it runs suspects in child processes, as worker does
)

// withDirective returns the corpus with a directive on some of its puzzles.
func (c corpus) withDirective(directive string, indexes ...int) corpus {
	c = slices.Clone(c)
	for _, i := range indexes {
		c[i].Input = fmt.Appendf(nil, "!%s\n%s", directive, c[i].Input)
	}
	return c
}

func launchScriptedWorker(tb testing.TB, settings env) *process {
	tb.Helper()
	self, err := os.Executable()
	must(tb, err)
	cmd := command(settings, scriptedWorkerName)
	cmd.Path, cmd.Args = self, []string{scriptedWorkerName}
	return start(tb, cmd)
}

func startScriptedWorker(tb testing.TB, settings env) *process {
	tb.Helper()
	scripted := launchScriptedWorker(tb, settings)
	scripted.await("ready")
	return scripted
}

// began counts the puzzles with a directive that a scripted worker has begun.
func (p *process) began(directive string) int {
	return strings.Count(p.stderr.String(), "began "+directive+"\n")
}

func init() {
	if os.Args[0] != scriptedWorkerName {
		return
	}
	if err := runScriptedWorker(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

type scriptedSettings struct {
	NATS    config.NATS
	Puzzleq struct {
		config.Shared
		Listen   string
		StoreDir string `split_words:"true"`
	}
	Scripted struct {
		Abandonment time.Duration
		IgnoreHangs bool `split_words:"true"`
		Children    bool
	}
}

func runScriptedWorker() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var s scriptedSettings
	if err := cmp.Or(config.Read(&s), s.NATS.Resolve()); err != nil {
		return err
	}
	if len(os.Args) > 1 {
		return child.Serve(s.obey)
	}
	conn, crashed, err := s.connect()
	if err != nil {
		return err
	}
	defer config.Disconnect(conn)
	queue, err := jobs.Open(ctx, conn, s.Puzzleq.Queue(s.NATS))
	if err != nil {
		return err
	}
	work := jobs.WorkerConfig{
		Handler: s.obey, Concurrency: cmp.Or(s.Puzzleq.Concurrency, 2),
		Abandonment: s.Scripted.Abandonment, AfterCrash: crashed, Log: zerolog.New(os.Stderr),
	}
	if s.Scripted.Children {
		children := &child.Pool{Command: func() *exec.Cmd {
			self, _ := os.Executable() // if it is unknown, starting it fails
			return &exec.Cmd{Path: self, Args: []string{scriptedWorkerName, "child"}, Stderr: os.Stderr}
		}}
		defer children.Close()
		work.Isolate = children.Run
	}
	worker, err := jobs.StartWorker(ctx, queue, work)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "ready")
	return worker.Wait()
}

func (s scriptedSettings) connect() (conn *nats.Conn, crashed bool, err error) {
	if s.NATS.URL != nil {
		conn, err = s.NATS.Connect(config.Worker)
		return conn, false, err
	}
	hosted, err := broker.Host(broker.Config{Listen: s.Puzzleq.Listen, StoreDir: s.Puzzleq.StoreDir})
	if err != nil {
		return nil, false, err
	}
	conn, err = hosted.Connect(config.Worker.Options()...)
	return conn, hosted.Crashed, err
}

func (s scriptedSettings) obey(ctx context.Context, req solvers.Request) solvers.Outcome {
	if rest, found := bytes.CutPrefix(req.Input, []byte("!")); found {
		var directive []byte
		directive, req.Input, _ = bytes.Cut(rest, []byte("\n"))
		fmt.Fprintf(os.Stderr, "began %s\n", directive)
		delay, _ := time.ParseDuration(string(directive))
		switch string(directive) {
		case directiveDie:
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL) // it does not return
		case directivePanic:
			return solvers.Kinds{nil}.Run(ctx, req)
		case directiveHang:
			if !s.Scripted.IgnoreHangs {
				delay = time.Hour
			}
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			fmt.Fprintf(os.Stderr, "stopped %s\n", directive)
			return solvers.Outcome{Status: solvers.Cancelled, Reason: "stopped"}
		}
	}
	return all.Kinds().Run(ctx, req)
}
