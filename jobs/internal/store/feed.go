package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A Message is one stored message.
type Message struct {
	Sequence uint64
	Data     []byte
}

// A Feed reads a batch's results in the order in which they were stored.
//
// It needs no consumer on the server, so a batch costs nothing to set up and a
// killed submitter leaves none behind. While it is behind, it reads the stream
// in bulk. Once it has caught up, it subscribes to the stream's republished
// copies, each of which names the one before and so shows any gap. It asks for
// only a few at a time, so that fast workers cannot flood a slow link.
type Feed struct {
	store    *Store
	batch    BatchID
	position uint64 // the last message returned
	behind   bool   // the stream may have messages that no subscription will bring
	backlog  int    // how many, if a read has told
	lastSize int    // of the last message returned

	live         chan *nats.Msg
	subscription *nats.Subscription
	credit       int // the messages that the subscription may still bring
}

const maxCredit = 32

// Feed starts to follow a batch that may have results already.
func (s *Store) Feed(batch BatchID) *Feed {
	return &Feed{store: s, batch: batch, behind: true}
}

// Listen is for a batch that has not been sent yet, and spares it a read.
func (f *Feed) Listen() error {
	f.behind = false
	return f.subscribe()
}

// subscribe asks for the next few messages.
func (f *Feed) subscribe() (err error) {
	f.Close()
	s := f.store
	// Messages that have been small may be about to grow, but seldom all of them.
	f.credit = min(max(s.readSize()/max(4*f.lastSize, 1), 1), maxCredit)
	if f.lastSize == 0 {
		f.credit = 1
	}
	f.live = make(chan *nats.Msg, f.credit)
	if f.subscription, err = s.Conn.ChanSubscribe(s.Namespace.Subject(storedToken, string(f.batch)), f.live); err != nil {
		f.credit = 0
		return err
	}
	return f.subscription.AutoUnsubscribe(f.credit)
}

// Close stops listening.
func (f *Feed) Close() {
	if f.subscription != nil {
		_ = f.subscription.Unsubscribe() // it may have ended by itself
	}
	f.subscription, f.credit = nil, 0
}

// Rewind starts again from the first message, as after the loss of the stream.
func (f *Feed) Rewind() { f.position, f.behind, f.backlog = 0, true, 0 }

// Next returns the next messages, or none if none is stored for about wait.
func (f *Feed) Next(ctx context.Context, wait time.Duration) ([]Message, error) {
	for {
		if !f.behind && f.credit == 0 {
			if err := f.subscribe(); err != nil {
				return nil, err
			}
			f.behind = true // read what was stored just before the subscription
		}
		if f.behind {
			if messages, err := f.read(ctx); err != nil || len(messages) > 0 {
				return messages, err
			}
			continue
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(f.recheckAfter(wait)):
			// A reconnection or a stale replica can hide the last message. But
			// a read would fetch again one that is only slow in coming.
			if f.store.UplinkBusy() {
				continue
			}
			if err := f.store.call(ctx, f.store.Ping); err != nil {
				return nil, err
			}
			if len(f.live) == 0 {
				return f.read(ctx)
			}
		case msg := <-f.live:
			f.credit--
			sequence, previous := numberIn(msg, jetstream.SequenceHeader), numberIn(msg, jetstream.LastSequenceHeader)
			f.behind = previous > f.position // a gap, which a read must fill
			if !f.behind && sequence > f.position {
				f.position, f.lastSize = sequence, len(msg.Data)
				return []Message{{Sequence: sequence, Data: msg.Data}}, nil
			}
		}
	}
}

// recheckAfter is shorter on a cluster, where a replica that is a moment behind
// may have answered the last read.
func (f *Feed) recheckAfter(wait time.Duration) time.Duration {
	if f.store.results.CachedInfo().Config.Replicas > 1 {
		return wait / 4
	}
	return wait
}

// read goes no further than the backlog that the first read found. The
// subscription brings what was stored since, which would cross the link twice.
func (f *Feed) read(ctx context.Context) ([]Message, error) {
	s := f.store
	messages, pending, err := s.readBatch(ctx, s.results, s.resultsOf(f.batch), f.position, f.backlog)
	if f.backlog > 0 {
		pending = min(pending, f.backlog-len(messages))
	}
	f.backlog, f.behind = pending, pending > 0 || err != nil
	if len(messages) > 0 {
		last := messages[len(messages)-1]
		f.position, f.lastSize = last.Sequence, len(last.Data)
		return messages, nil
	}
	return nil, err
}

func numberIn(msg *nats.Msg, header string) uint64 {
	number, _ := strconv.ParseUint(msg.Header.Get(header), 10, 64) // zero if it is missing
	return number
}

// readBatch gets the messages on a subject that follow a sequence, as many as
// the link's window allows, in one round trip. It also returns how many more
// there were when the server began to answer. A backlog, if not zero, is a number
// of messages that are known to be there, and no more than that are read.
func (s *Store) readBatch(ctx context.Context, stream jetstream.Stream, subject string, after uint64, backlog int) (messages []Message, pending int, err error) {
	const (
		maxMessages = 2048
		envelope    = 256 // the headers of a message, which the server does not count
	)
	size := s.readSize()
	count := min(size/envelope, maxMessages)
	expected := 0 // a read that may well be empty must not hold up others
	if backlog > 0 {
		count, expected = min(count, backlog), size
	}
	err = s.transfer(ctx, &s.down, expected, func(ctx context.Context) (bytes int, err error) {
		replies := make(chan *nats.Msg, count+1)
		subscription, err := s.Conn.ChanSubscribe(s.Conn.NewInbox(), replies)
		if err != nil {
			return 0, err
		}
		defer subscription.Unsubscribe() //nolint:errcheck // fails only on a closed connection
		request := fmt.Appendf(nil, `{"seq":%d,"next_by_subj":%q,"batch":%d,"max_bytes":%d}`, after+1, subject, count, size)
		if err := s.Conn.PublishRequest(s.api+"DIRECT.GET."+nameOf(stream), subscription.Subject, request); err != nil {
			return 0, err
		}
		for {
			var msg *nats.Msg
			select {
			case msg = <-replies:
			case <-ctx.Done():
				return bytes, ctx.Err()
			}
			switch status := msg.Header.Get("Status"); status {
			case "":
				// Each names the one before, or zero, so one that a reconnection lost shows.
				if numberIn(msg, jetstream.LastSequenceHeader) != lastSequence(messages) {
					return bytes, ErrNoAnswer
				}
				messages = append(messages, Message{Sequence: numberIn(msg, jetstream.SequenceHeader), Data: msg.Data})
				pending = int(numberIn(msg, "Nats-Num-Pending"))
				bytes += len(msg.Data) + envelope
			case "204", "404": // the end of the batch; no message
				return bytes, nil
			case "503":
				return bytes, nats.ErrNoResponders
			default:
				return bytes, fmt.Errorf("the server says %s %s", status, msg.Header.Get("Description"))
			}
		}
	})
	if err != nil {
		err = fmt.Errorf("reading the stream %s: %w", nameOf(stream), err)
	}
	return messages, pending, err
}

func lastSequence(messages []Message) uint64 {
	if len(messages) == 0 {
		return 0
	}
	return messages[len(messages)-1].Sequence
}
