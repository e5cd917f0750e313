package broker

import (
	"errors"
	"fmt"
	"os"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"
)

// Private starts a broker that opens no port and leaves nothing on disk. Open
// its queue with jobs.Config.Private.
func Private() (*Broker, error) {
	// JetStream insists on a folder even for streams in memory.
	dir, err := os.MkdirTemp("", "puzzleq-")
	if err != nil {
		return nil, err
	}
	release := func() error { return os.RemoveAll(dir) }
	srv, err := start(&server.Options{
		DontListen: true,
		StoreDir:   dir,
		// Only a reservation: a submitter's window bounds what is used.
		JetStreamMaxMemory: 8 << 30,
		JetStreamMaxStore:  1 << 20,
	}, newLogger(zerolog.Nop(), func() bool { return true }))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the broker: %w", err), release())
	}
	// The server needs the folder no longer, and a kill would leave it behind.
	_ = release() // Close tries again
	b := &Broker{close: func() error {
		// With its consumers gone, the server does not pause 50 ms for their clients to hear of it.
		err := srv.DisableJetStream()
		stop(srv)
		return errors.Join(err, release())
	}}
	b.server.Store(srv)
	return b, nil
}
