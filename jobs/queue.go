// Package jobs is a durable queue of puzzles on NATS JetStream.
//
// [Open] finds the queue on a server. A [Client] sends batches of jobs and
// yields exactly one result for each, in order. A [Worker] solves them, and
// any number of workers can share a queue. The package knows no particular
// puzzle: a worker is given a [Handler]. Package local runs all of it inside one
// process.
package jobs

import (
	"cmp"
	"context"

	"github.com/nats-io/nats.go"

	"puzzleq/jobs/internal/store"
	"puzzleq/jobs/internal/wire"
	"puzzleq/solvers"
)

// Defaults that clients and workers share.
const (
	DefaultNamespace = "puzzles"
	DefaultMaxInput  = solvers.DefaultMaxInput
)

// Config says which queue to open. The zero value is the default queue.
type Config struct {
	// Namespace keeps teams on one server apart: it starts every subject and
	// stream name. It is 1 to 32 of a-z, 0-9 and "-".
	Namespace string

	// Replicas applies to the streams that do not exist yet. Zero means 3 on
	// a cluster of three servers or more, and otherwise 1.
	Replicas int

	// Private is for a broker that no other process can reach. The streams
	// are kept in memory, and large files pass between client and worker
	// uncopied, so both must use the same Queue.
	Private bool

	// Existing makes Open fail with [ErrNoQueue] rather than create a stream.
	Existing bool

	// Domain or else APIPrefix says which JetStream to use, as from a leaf node.
	Domain, APIPrefix string

	// OnStall, if set, is told why Open is kept waiting, if that lasts.
	OnStall func(cause error)

	// LimitNames lets a result say which of the user's settings refused it.
	LimitNames LimitNames
}

// LimitNames are a program's own names for the limits of [ClientConfig] and
// [WorkerConfig].
type LimitNames struct {
	MaxInput, Memory string
}

// A Queue is one namespace's streams. It is safe for concurrent use.
type Queue struct {
	store *store.Store
	names LimitNames
}

// Open finds the queue's streams and creates those that are missing. It waits
// for a cluster to elect its leader until ctx ends, and fails at once if the
// server has no JetStream ([ErrNoJetStream]), if the account's limits allow no
// queue, or if a stream has a setting that would lose jobs.
//
// To ride out a restart of the server, open conn with nats.MaxReconnects(-1).
//
// Open wraps conn's error handler, to hear of a refused login or subscription.
// When a subscription of the queue is allowed again, it has conn reconnect, since
// the server does not restore one.
func Open(ctx context.Context, conn *nats.Conn, config Config) (*Queue, error) {
	s, err := store.New(ctx, conn, store.Config{
		Namespace: store.Namespace(cmp.Or(config.Namespace, DefaultNamespace)),
		Replicas:  config.Replicas,
		Private:   config.Private,
		Existing:  config.Existing,
		Domain:    config.Domain,
		APIPrefix: config.APIPrefix,
		OnStall:   config.OnStall,
	})
	if err != nil {
		return nil, err
	}
	return &Queue{store: s, names: config.LimitNames}, nil
}

func (q *Queue) maxInput(size solvers.Bytes) wire.Limit {
	return wire.Limit{Size: cmp.Or(size, DefaultMaxInput), Name: q.names.MaxInput}
}

// ValidateNamespace reports a name that [Open] would refuse.
func ValidateNamespace(name string) error { return store.Namespace(name).Validate() }
