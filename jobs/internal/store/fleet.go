package store

import (
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// An Announcement goes from one worker to all, and is not stored.
type Announcement struct {
	// Sources are batches' consumers that exist.
	Sources []Source `json:"sources,omitempty"`

	// Sweeper is set by the worker that sweeps. It lists every source, and the
	// cancelled batches and paused consumers that still have packs.
	Sweeper   uint64    `json:"sweeper,omitzero"`
	Cancelled []BatchID `json:"cancelled,omitempty"`
	Paused    []Pause   `json:"paused,omitempty"`
}

// Announce tells all workers. The next sweep repeats what one of them misses.
func (s *Store) Announce(a Announcement) {
	_ = s.Conn.Publish(s.Namespace.Subject(lanesToken), encode(a))
}

// Announcements calls handle with each announcement. It fails if the NATS user
// may not both subscribe and publish to them.
func (s *Store) Announcements(ctx context.Context, handle func(Announcement)) (*nats.Subscription, error) {
	before := s.Conn.LastError()
	subject := s.Namespace.Subject(lanesToken)
	subscription, err := s.Conn.Subscribe(subject, func(msg *nats.Msg) { handle(decode[Announcement](msg.Data)) })
	if err != nil || s.Private {
		return subscription, err
	}
	s.Announce(Announcement{})
	if err := s.Retry(ctx, s.Ping); err != nil {
		return subscription, err
	}
	return subscription, s.deniedSince(before, nil)
}

// A RollCall asks every worker for its [Report].
type RollCall struct {
	// Brief asks only whether the worker is busy or has a problem.
	Brief bool `json:"brief,omitzero"`
	// Batch limits the report's running puzzles to one batch.
	Batch BatchID `json:"batch,omitzero"`
	// Refused is a record of Batch that a full store would not take, though it
	// may be the one that says what can be deleted.
	Refused *Record `json:"refused,omitzero"`
}

// A Report is what a live worker says of itself.
type Report struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Busy        int    `json:"busy"`
	Concurrency int    `json:"concurrency"`
	Puzzles     uint64 `json:"puzzles"`
	Problem     string `json:"problem,omitzero"`
	Stopping    bool   `json:"stopping,omitzero"`

	// Paused is as the last sweep announced it.
	Paused []Pause `json:"paused,omitempty"`

	// Settled lists the puzzles that the worker has finished or requeued,
	// though their pack is still in the queue.
	Settled []Address       `json:"shed,omitempty"`
	Batches []BatchReport   `json:"batches,omitempty"`
	Running []RunningPuzzle `json:"running,omitempty"` // the longest first
}

// A BatchReport is one worker's part in a batch.
type BatchReport struct {
	Batch BatchID `json:"batch"`
	Busy  int     `json:"busy"`
	Rate  float64 `json:"rate"` // puzzles a second, lately
}

// A RunningPuzzle is a puzzle on one of a worker's slots.
type RunningPuzzle struct {
	Batch   BatchID `json:"batch"`
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// AnswerRollCalls has a worker reply to each roll call.
func (s *Store) AnswerRollCalls(answer func(RollCall) Report) (*nats.Subscription, error) {
	return s.Conn.Subscribe(s.Namespace.Subject(workersToken), func(msg *nats.Msg) {
		if report := answer(decode[RollCall](msg.Data)); IsInbox(msg.Reply) {
			_ = msg.Respond(encode(report)) // if it is lost, the caller asks again
		}
	})
}

// IsInbox reports whether a worker may answer on a subject that a sender chose.
// It would publish there with its own rights, so anything else is refused.
// "_R_" is how a server renames an inbox in another account.
func IsInbox(subject string) bool {
	return strings.HasPrefix(subject, "_INBOX") || strings.HasPrefix(subject, "_R_.")
}

// TellWorkers passes them a record that the store has refused.
func (s *Store) TellWorkers(batch BatchID, record Record) {
	call := RollCall{Brief: true, Batch: batch, Refused: &record}
	_ = s.Conn.Publish(s.Namespace.Subject(workersToken), encode(call)) // the sweep is the fallback
}

// CallWorkers gathers the workers' reports, until they stop coming or enough
// returns true. With no worker, the server says so at once.
func (s *Store) CallWorkers(ctx context.Context, call RollCall, enough func(Report) bool) ([]Report, error) {
	const (
		maxWorkers = 4096
		firstReply = 8 * time.Second // a worker may be behind a slow, full link
		nextReply  = 250 * time.Millisecond
	)
	before := s.Conn.LastError()
	replies := make(chan *nats.Msg, maxWorkers)
	subscription, err := s.Conn.ChanSubscribe(s.Conn.NewInbox(), replies)
	if err != nil {
		return nil, err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	if err := s.Conn.PublishRequest(s.Namespace.Subject(workersToken), subscription.Subject, encode(call)); err != nil {
		return nil, s.NoAnswer()
	}
	var reports []Report
	for wait := firstReply + s.MaxDelay(); ; wait = nextReply {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(wait):
			if len(reports) == 0 {
				return nil, s.deniedSince(before, nil)
			}
			return reports, nil
		case msg := <-replies:
			if msg.Header.Get("Status") == "503" {
				return reports, nil
			}
			if reports = append(reports, decode[Report](msg.Data)); enough(reports[len(reports)-1]) {
				return reports, nil
			}
		}
	}
}
