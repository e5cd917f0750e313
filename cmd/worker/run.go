package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"puzzleq/cmd/internal/config"
	"puzzleq/jobs"
	"puzzleq/jobs/child"
	"puzzleq/solvers"
	"puzzleq/solvers/all"
)

// brokerMemory is allowed on top of the budget when the broker is hosted.
const brokerMemory = 512 * solvers.MiB

// run works until ctx ends, and then lets running puzzles go on for their grace,
// or until halting ends.
func run(ctx, halting context.Context, s settings, log zerolog.Logger) (err error) {
	work, err := s.Puzzleq.Worker()
	if err != nil {
		return err
	}
	work.Kinds, work.Retention, work.Log = all.Kinds().Names(), s.Puzzleq.Retention, log
	work.Grace = max(s.Puzzleq.Grace, time.Nanosecond) // zero would be the library's default
	children := &child.Pool{Command: childCommand}
	defer children.Close()
	work.Isolate = children.Run

	var monitor *monitor
	if s.Puzzleq.HTTP != "" {
		if monitor, err = startMonitor(ctx, s.Puzzleq.HTTP, log); err != nil {
			return err
		}
		defer monitor.close()
		work.OnPack, work.OnOutcome = monitor.metrics.observePack, monitor.metrics.observeOutcome
	}

	var conn *nats.Conn
	if s.NATS.URL != nil {
		config.LimitMemory(work.Memory)
		conn, err = s.NATS.Connect(config.Worker, connectionLog(log)...)
	} else {
		config.LimitMemory(work.Memory + brokerMemory)
		hosted, hostErr := host(s, log)
		if hostErr != nil {
			return hostErr
		}
		defer func() { err = errors.Join(err, hosted.Close()) }()
		work.AfterCrash, work.BrokerErr = hosted.Crashed, hosted.Err
		if monitor != nil {
			monitor.hosted.Store(hosted)
		}
		conn, err = hosted.Connect(append(config.Worker.Options(), connectionLog(log)...)...)
	}
	if err != nil {
		return brokerError{err}
	}
	defer config.Disconnect(conn)

	if err := serve(ctx, halting, conn, s.Puzzleq.Queue(s.NATS), work, monitor); err != nil && ctx.Err() == nil {
		return brokerError{config.WithRemedy(err)}
	}
	log.Info().Msg("stopped")
	return nil
}

// childCommand starts this program again, to solve the puzzles that may have
// killed a worker.
func childCommand() *exec.Cmd {
	self, _ := os.Executable() // if it is unknown, starting it fails
	return exec.Command(self, "--child")
}

func serve(ctx, halting context.Context, conn *nats.Conn, queueConfig jobs.Config, work jobs.WorkerConfig, monitor *monitor) error {
	queueConfig.OnStall = func(cause error) {
		work.Log.Warn().Err(config.WithRemedy(cause)).Msg("waiting for JetStream")
	}
	queue, err := jobs.Open(ctx, conn, queueConfig)
	if err != nil {
		return err
	}
	worker, err := jobs.StartWorker(ctx, queue, work)
	if err != nil {
		return err
	}
	defer context.AfterFunc(halting, worker.Halt)()
	defer context.AfterFunc(ctx, func() {
		work.Log.Info().Int("running", worker.Status().Busy).Stringer("grace", work.Grace.Round(time.Millisecond)).Msg("stopping; a second signal ends the running puzzles")
	})()
	if monitor != nil {
		monitor.watch(worker)
	}
	status := worker.Status()
	work.Log.Info().Str("version", status.Version).Str("namespace", queueConfig.Namespace).
		Int("concurrency", status.Concurrency).Stringer("memory", work.Memory).Msg("ready")
	return worker.Wait()
}

func connectionLog(log zerolog.Logger) []nats.Option {
	// A denied call is denied again at each attempt.
	everyMinute := log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})
	return []nats.Option{
		nats.DisconnectErrHandler(func(conn *nats.Conn, err error) {
			if err != nil && !conn.IsClosed() { // with no error, the queue has asked to reconnect
				log.Warn().Err(err).Msg("lost the broker; reconnecting")
			}
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) {
			log.Info().Str("server", conn.ConnectedAddr()).Msg("reconnected")
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			everyMinute.Warn().Err(err).Msg("the broker reports an error")
		}),
	}
}
