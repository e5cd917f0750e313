package broker

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"

	"puzzleq/jobs/internal/repeat"
)

const (
	// roomToRestart is two of the server's largest message blocks.
	roomToRestart = 16 << 20

	probeInterval   = 500 * time.Millisecond
	maxRestartDelay = 30 * time.Second
)

// A supervisor runs a hosted broker's server. After a failed write, nats-server
// refuses all writes to that stream until it restarts, so the supervisor
// restarts it once the store can be written again.
type supervisor struct {
	broker *Broker
	opts   *server.Options
	log    zerolog.Logger
	logger *logger // of the latest server
}

// start starts a server, and fixes its port and storage limit for later ones.
//
// The server's default limit is a share of the free disk at its start. On a
// nearly full disk, it would refuse writes long after there is room again.
func (s *supervisor) start() error {
	s.logger = newLogger(s.log, func() bool { return s.broker.Err() != nil })
	srv, err := start(s.opts, s.logger)
	if err != nil {
		return err
	}
	s.broker.server.Store(srv)
	info, err := srv.Jsz(nil)
	if err != nil {
		stop(srv)
		return err
	}
	limit, reserved := info.Config.MaxStore, int64(info.ReservedStore)
	s.opts.Port, s.opts.JetStreamMaxStore = srv.Addr().(*net.TCPAddr).Port, max(limit, reserved)
	if reserved > limit {
		return s.restart()
	}
	return nil
}

func (s *supervisor) restart() error {
	stop(s.broker.server.Load())
	return s.start()
}

// run recovers from each failed write, until ctx ends.
func (s *supervisor) run(ctx context.Context) {
	var delay time.Duration
	for {
		healthySince := time.Now()
		select {
		case <-ctx.Done():
			return
		case <-s.logger.writeFailed:
		}
		failure := &StoreError{Dir: s.opts.StoreDir, Err: s.logger.writeErr}
		s.broker.failure.Store(failure)
		s.log.Error().Err(failure).Msg("the broker is stopped by a failed write; it will restart when there is room")

		// A fault that the probe cannot see must not cause a storm of restarts.
		if time.Since(healthySince) > maxRestartDelay {
			delay = 0
		}
		for recovered := false; !recovered; {
			if !repeat.Sleep(ctx, delay) || !s.awaitRoom(ctx) {
				return
			}
			delay = min(max(2*delay, probeInterval), maxRestartDelay)
			recovered = s.tryRestart()
		}
		s.broker.failure.Store(nil)
		s.log.Info().Msg("the broker has restarted, and can write again")
	}
}

// tryRestart reports whether a new server runs with all of its streams. A new
// cause of failure is logged once.
func (s *supervisor) tryRestart() bool {
	err := s.restart()
	if err == nil {
		health := s.broker.server.Load().Healthz(nil)
		if health.Error == "" {
			return true
		}
		err = errors.New(health.Error)
	}
	failure := &StoreError{Dir: s.opts.StoreDir, Err: err}
	if last := s.broker.failure.Swap(failure); last.Error() != failure.Error() {
		s.log.Error().Err(err).Msg("the broker cannot restart yet")
	}
	return false
}

// awaitRoom reports false if ctx ends first.
func (s *supervisor) awaitRoom(ctx context.Context) bool {
	for repeat.Sleep(ctx, probeInterval) {
		if probe(s.opts.StoreDir) == nil {
			return true
		}
	}
	return false
}

// probe writes a real file, since a count of free blocks would miss quotas,
// inodes and a read-only disk. Its bytes are random, as a disk may compress.
func probe(dir string) error {
	file, err := os.Create(filepath.Join(dir, "probe"))
	if err != nil {
		return err
	}
	if _, err = io.CopyN(file, rand.Reader, roomToRestart); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}
