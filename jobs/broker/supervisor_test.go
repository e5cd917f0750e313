//go:build linux || darwin

package broker

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"puzzleq/jobs/internal/repeat"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out before %s", what)
		}
	}
}

// limitFileSize makes the kernel refuse this process's writes past the first
// mebibyte of a file, until lift is called.
func limitFileSize(t *testing.T) (lift func()) {
	t.Helper()
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	lift = func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	t.Cleanup(lift)
	return lift
}

// A storeTest is a hosted broker with one stream, a client of each kind, and a log.
type storeTest struct {
	*testing.T
	broker  *Broker
	clients []jetstream.JetStream
	logFile string
	stored  uint64
}

func newStoreTest(t *testing.T) *storeTest {
	t.Helper()
	s := &storeTest{T: t, logFile: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(s.logFile)
	must(t, err)
	t.Cleanup(func() { _ = log.Close() })
	s.broker = host(t, Config{StoreDir: t.TempDir(), Token: "t", Log: zerolog.New(log).Level(zerolog.InfoLevel)})

	opts := []nats.Option{nats.Token("t"), nats.MaxReconnects(-1), nats.ReconnectWait(10 * time.Millisecond), nats.ReconnectBufSize(-1)}
	inProcess, err := s.broker.Connect(opts...)
	must(t, err)
	remote, err := nats.Connect(s.broker.URL, opts...)
	must(t, err)
	for _, conn := range []*nats.Conn{inProcess, remote} {
		t.Cleanup(conn.Close)
		js, err := jetstream.New(conn)
		must(t, err)
		s.clients = append(s.clients, js)
	}
	_, err = s.clients[0].CreateStream(t.Context(), jetstream.StreamConfig{Name: "S", MaxBytes: 64 << 20})
	must(t, err)
	return s
}

func (s *storeTest) publish(js jetstream.JetStream) error {
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	go func() { // a frozen stream does not answer
		for repeat.Sleep(ctx, 10*time.Millisecond) {
			if s.broker.Err() != nil {
				cancel()
			}
		}
	}()
	_, err := js.Publish(ctx, "S", make([]byte, 300<<10))
	if err == nil {
		s.stored++
	}
	return err
}

// fill publishes until a write fails.
func (s *storeTest) fill() {
	s.Helper()
	eventually(s.T, "a write failed", func() bool { return s.publish(s.clients[0]) != nil })
	eventually(s.T, "the failure was logged", func() bool { return s.broker.Err() != nil && s.logged(`"error"`) > 0 })
}

func (s *storeTest) logged(text string) int {
	log, err := os.ReadFile(s.logFile)
	must(s.T, err)
	return strings.Count(string(log), text)
}

func (s *storeTest) expectRecovery() {
	s.Helper()
	eventually(s.T, "the broker recovered", func() bool { return s.broker.Err() == nil })
	for _, js := range s.clients {
		eventually(s.T, "a client reconnected", js.Conn().IsConnected)
		must(s.T, s.publish(js))
	}
	stream, err := s.clients[1].Stream(s.Context(), "S")
	must(s.T, err)
	if got := stream.CachedInfo().State.Msgs; got != s.stored {
		s.Errorf("the stream has %d messages, and %d were acknowledged", got, s.stored)
	}
}

func TestAHostRecoversFromEachFailedWrite(t *testing.T) {
	s := newStoreTest(t)
	for failures := 1; failures <= 2; failures++ {
		lift, frozen := limitFileSize(t), s.broker.server.Load()
		s.fill()
		if err, ok := errors.AsType[*StoreError](s.broker.Err()); !ok || !strings.Contains(err.Error(), syscall.EFBIG.Error()) {
			t.Errorf("the error is %v", s.broker.Err())
		}
		must(t, s.clients[1].Conn().Publish("S", nil))
		time.Sleep(2 * probeInterval) // for what must not happen
		if s.broker.server.Load() != frozen || s.broker.Err() == nil {
			t.Fatal("the broker restarted with no room")
		}
		lift()
		s.expectRecovery()
		if got := s.logged(`"level":"error"`) + s.logged(`"level":"warn"`); got != failures {
			t.Errorf("%d failures were logged in %d lines", failures, got)
		}
	}
}

func TestARestartWaitsForItsPort(t *testing.T) {
	s := newStoreTest(t)
	lift := limitFileSize(t)
	s.fill()
	stop(s.broker.server.Load())
	taken, err := net.Listen("tcp", strings.TrimPrefix(s.broker.URL, "nats://"))
	must(t, err)
	defer taken.Close()
	lift()
	eventually(t, "the port was blamed", func() bool { return s.logged("address already in use") == 1 })
	must(t, taken.Close())
	s.expectRecovery()
}

func TestABrokenHostCloses(t *testing.T) {
	s := newStoreTest(t)
	limitFileSize(t)
	s.fill()
	must(t, s.broker.Close())
}

// A stream that reserves more than the free disk stands in for a disk that has
// filled up since the stream was made.
func TestAFullDiskAtTheStartDoesNotShrinkTheStore(t *testing.T) {
	const reserved = 1 << 55
	config := Config{StoreDir: t.TempDir(), Listen: "127.0.0.1:0"}
	opts, err := config.options()
	must(t, err)
	opts.JetStreamMaxStore = reserved
	roomy, err := start(opts, newLogger(zerolog.Nop(), func() bool { return true }))
	must(t, err)
	conn, err := nats.Connect(roomy.ClientURL())
	must(t, err)
	js, err := jetstream.New(conn)
	must(t, err)
	_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "S", MaxBytes: reserved})
	must(t, err)
	conn.Close()
	stop(roomy)

	if limit := host(t, config).server.Load().JetStreamConfig().MaxStore; limit != reserved {
		t.Errorf("the limit is %d, want %d", limit, reserved)
	}
}
