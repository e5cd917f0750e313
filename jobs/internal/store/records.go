package store

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"puzzleq/jobs/internal/wire"
)

// A State is where a batch is in its life.
type State string

// The states.
const (
	Unknown State = ""       // it has no record
	Open    State = "open"   // its submitter is alive, and rewrites the record to show it
	Sealed  State = "sealed" // all of it is stored, and it needs no submitter
	Closed  State = "closed" // nobody wants it any more; workers delete all of it
)

// A Record is what the broker keeps about a batch.
type Record struct {
	State     State `json:"state"`
	Detached  bool  `json:"detached,omitzero"`
	Cancelled bool  `json:"cancelled,omitzero"`
	Total     int   `json:"total,omitzero"` // puzzles sent so far; all, once sealed
	Description

	// A waiting submitter's own account: whether Total is final, and the
	// problems that it has received.
	AllSent       bool      `json:"all_sent,omitzero"`
	Problems      int       `json:"problems,omitzero"`
	FirstProblems []Problem `json:"first_problems,omitempty"`

	// What the submitter is done with, for workers to delete: results up to a
	// sequence, and stored bodies.
	ReadThrough uint64        `json:"read_through,omitzero"`
	Discard     []wire.BodyID `json:"discard,omitempty"`

	// Drained says of a closed batch that it has no job or body left, which
	// spares a small batch most of its clearing up.
	Drained bool `json:"drained,omitzero"`

	// Expires is set when a sealed batch has no job left.
	Expires time.Time `json:"expires,omitzero"`

	Revision uint64    `json:"-"` // changes with each write
	Written  time.Time `json:"-"`
}

// recordSize is more than a usual record takes.
const recordSize = 1024

// A Description lets an operator recognise a batch.
type Description struct {
	Label    string    `json:"label,omitzero"`
	Sender   string    `json:"sender,omitzero"`
	Priority string    `json:"priority,omitzero"`
	Started  time.Time `json:"started,omitzero"`
}

// Live reports whether anyone still wants the batch.
func (r *Record) Live() bool { return r.State == Open || r.State == Sealed }

func (s *Store) recordOf(batch BatchID) string {
	return s.Namespace.Subject(batchesToken, string(batch))
}

// encode writes JSON. Users' names need not be UTF-8.
func encode[T any](value T) []byte {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // only the types of this package are encoded
	}
	return data
}

// decode takes what is not a T for the zero T. A record that is garbled is
// then no record, so its batch is swept.
func decode[T any](data []byte) (value T) {
	if json.Unmarshal(data, &value, jsontext.AllowInvalidUTF8(true)) != nil {
		return *new(T)
	}
	return value
}

// last reads the latest message on a subject of the batches stream. It is empty
// if there is none.
func (s *Store) last(ctx context.Context, subject string) (msg *jetstream.RawStreamMsg, err error) {
	err = s.call(ctx, func(ctx context.Context) (err error) {
		msg, err = s.batches.GetLastMsgForSubject(ctx, subject)
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return &jetstream.RawStreamMsg{}, nil
	}
	return msg, err
}

var errConflict = errors.New("another writer came between")

// replace writes to the batches stream if the subject is still at a revision,
// and returns the new one.
func (s *Store) replace(ctx context.Context, subject string, data []byte, revision uint64) (uint64, error) {
	sequence, err := s.publish(ctx, s.batches, subject, data, jetstream.WithExpectLastSequencePerSubject(revision))
	if code := errorCode(err); code == jetstream.JSErrCodeStreamWrongLastSequence || code == codeWrongLastSequence {
		return 0, errConflict
	}
	return sequence, err
}

// Record reads a batch's record.
func (s *Store) Record(ctx context.Context, batch BatchID) (Record, error) {
	msg, err := s.last(ctx, s.recordOf(batch))
	if err != nil {
		return Record{}, err
	}
	record := decode[Record](msg.Data)
	record.Revision, record.Written = msg.Sequence, msg.Time
	return record, nil
}

// Records reads many records in a few round trips. The stream allows no direct
// gets, which a stale replica could answer, so each is a request.
func (s *Store) Records(ctx context.Context, batches []BatchID) ([]Record, error) {
	const atOnce = 256
	records := make([]Record, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, batch := range batches {
		group.Go(func() (err error) {
			records[i], err = s.Record(ctx, batch)
			return err
		})
	}
	return records, group.Wait()
}

// Update applies change to the latest record, again if another writer comes
// between. If change returns false, nothing is written.
func (s *Store) Update(ctx context.Context, batch BatchID, change func(*Record) bool) (Record, error) {
	for {
		record, err := s.Record(ctx, batch)
		if err != nil || !change(&record) {
			return record, err
		}
		if _, err = s.replace(ctx, s.recordOf(batch), encode(record), record.Revision); !errors.Is(err, errConflict) {
			return record, err
		}
	}
}

// Close marks a batch closed, and does not wait to hear back: should the mark
// be lost, workers find the batch abandoned.
func (s *Store) Close(batch BatchID, drained bool) {
	_ = s.Conn.Publish(s.recordOf(batch), encode(Record{State: Closed, Drained: drained}))
}

// Notices calls notice with each record as it is written. Of the subscribers
// in one non-empty group, only one is called.
func (s *Store) Notices(group string, notice func(BatchID, Record)) (*nats.Subscription, error) {
	return s.Conn.QueueSubscribe(s.Namespace.Subject(noticesToken, "*"), group, func(msg *nats.Msg) {
		if batch, ok := batchOf(msg.Subject); ok {
			notice(batch, decode[Record](msg.Data))
		}
	})
}

// Purge deletes a batch: all of it, or if it is drained only its results and
// record. The record goes last, so that another worker can finish the job if
// this one dies.
func (s *Store) Purge(ctx context.Context, batch BatchID, drained bool) error {
	var err error
	if !drained {
		err = errors.Join(
			s.purge(ctx, s.jobs, s.jobsOf(batch)),
			s.Inputs.Delete(ctx, batch, AllBodies),
			s.Outputs.Delete(ctx, batch, AllBodies),
			s.PurgeProgress(ctx, batch),
		)
	}
	if err = errors.Join(err, s.purge(ctx, s.results, s.resultsOf(batch))); err != nil {
		return err
	}
	return s.purge(ctx, s.batches, s.recordOf(batch))
}
