package wire

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"puzzleq/solvers"
)

// A Pack is a run of puzzles from one batch that travel as one message.
type Pack struct {
	First   int // the index of Items[0] in the batch
	Task    solvers.Task
	Options solvers.Options
	Items   []Item

	// Weight is the batch's claim on the fleet, beside others'. Zero is normal.
	Weight int
	// Pace is the time that a puzzle took the worker that requeued this pack.
	Pace time.Duration
	// Attempts counts the runs of these puzzles, in earlier packs, that never
	// ended.
	Attempts int
}

// An Item is one puzzle.
type Item struct {
	Name          string
	Input, Answer Body

	// A Status settles the item unsolved, for this Reason.
	Status solvers.Status
	Reason string
}

// ErrUnplaced marks a pack too broken to tell which puzzles it held.
var ErrUnplaced = errors.New("not a pack")

// The options' field numbers are in [solvers.OptionTable].
const (
	packTask     = 3
	packItem     = 10
	packWeight   = 11
	packPace     = 12
	packAttempts = 13
)

var options = slices.Collect(solvers.OptionTable())

const (
	itemName   = 1
	itemInput  = 2
	itemAnswer = 5
	itemStatus = 8
	itemReason = 9
)

// entryOverhead bounds the tags, lengths and numbers of an item or a result.
const entryOverhead = 64

// Size bounds the bytes that the item adds to a message, with its bodies as
// they are now.
func (it *Item) Size() int {
	return entryOverhead + len(it.Name) + len(it.Input.Bytes) + len(it.Answer.Bytes) + len(it.Reason)
}

// HasStoredBody reports whether either of the item's files is stored apart.
func (it *Item) HasStoredBody() bool { return it.Input.Stored() || it.Answer.Stored() }

// Span returns the pack's indexes.
func (p Pack) Span() Span { return Span{First: p.First, Count: len(p.Items)} }

// Slice returns the pack of Items[from:to].
func (p Pack) Slice(from, to int) Pack {
	p.First, p.Items = p.First+from, p.Items[from:to]
	return p
}

// Size bounds the bytes that the items add to a message.
func (p Pack) Size() int {
	size := 0
	for i := range p.Items {
		size += p.Items[i].Size()
	}
	return size
}

// Append adds the pack's message to b.
func (p Pack) Append(b []byte) []byte {
	b = appendHeader(slices.Grow(b, p.Size()), p.First)
	b = appendUint(b, packTask, uint64(p.Task))
	for _, option := range options {
		if number := protowire.Number(option.Field); option.Number != nil {
			b = appendUint(b, number, option.Number(&p.Options))
		} else {
			b = appendText(b, number, option.Bytes(&p.Options))
		}
	}
	b = appendUint(b, packWeight, uint64(p.Weight))
	b = appendUint(b, packPace, uint64(p.Pace))
	b = appendUint(b, packAttempts, uint64(p.Attempts))

	var entry []byte
	for i := range p.Items {
		it := &p.Items[i]
		entry = appendText(entry[:0], itemName, it.Name)
		entry = it.Input.append(entry, itemInput)
		entry = it.Answer.append(entry, itemAnswer)
		entry = appendText(entry, itemStatus, it.Status)
		entry = appendText(entry, itemReason, it.Reason)
		b = appendEntry(b, packItem, entry)
	}
	return b
}

// DecodePack reads a pack. With any error but [ErrUnplaced], First is still set.
func DecodePack(message []byte) (Pack, error) {
	h, err := readHeader(message, packItem)
	if !h.placed {
		return Pack{}, fmt.Errorf("%w: %w", ErrUnplaced, err)
	}
	p := Pack{First: h.First}
	if err != nil {
		return p, err
	}
	p.Items = make([]Item, 0, h.Count)
	arena := newStringArena(h.Count)
	r := reader{rest: message}
	for r.next() {
		switch r.number {
		case packTask:
			p.Task = solvers.Task(r.uint)
			if r.uint > uint64(solvers.Check) {
				r.err = fmt.Errorf("unknown task %d", r.uint)
			}
		case packWeight:
			p.Weight = r.int()
		case packPace:
			p.Pace = r.duration()
		case packAttempts:
			p.Attempts = r.int()
		case packItem:
			p.Items = p.Items[:len(p.Items)+1]
			r.err = p.Items[len(p.Items)-1].decode(r.bytes, arena)
		default:
			r.err = readOption(r.field, &p.Options)
		}
	}
	return p, r.err
}

// readOption skips a field that is not an option.
func readOption(f field, into *solvers.Options) error {
	for _, option := range options {
		switch {
		case option.Field != int(f.number):
		case option.Number != nil:
			option.SetNumber(into, f.uint)
		default:
			return option.SetBytes(into, f.bytes)
		}
	}
	return nil
}

func (it *Item) decode(entry []byte, arena *stringArena) error {
	var unknown error
	r := reader{rest: entry}
	for r.next() {
		switch r.number {
		case itemName:
			it.Name = arena.string(r.bytes)
		case itemStatus:
			it.Status, unknown = readStatus(r.bytes)
		case itemReason:
			it.Reason = arena.string(r.bytes)
		default:
			it.Input.read(r.field, itemInput)
			it.Answer.read(r.field, itemAnswer)
		}
	}
	if unknown != nil {
		it.Status, it.Reason = solvers.Failed, "the job has an "+unknown.Error()
	}
	return r.err
}

// WithStatus gives every puzzle of the pack one outcome.
func (p Pack) WithStatus(status solvers.Status, reason string) Results {
	results := Results{First: p.First, Items: make([]Result, len(p.Items))}
	for i, item := range p.Items {
		results.Items[i] = Result{Name: item.Name, Status: status, Reason: reason}
	}
	return results
}

// PlaceholderPack stands for puzzles of which only the indexes are known.
func PlaceholderPack(span Span) Pack {
	pack := Pack{First: span.First, Items: make([]Item, span.Count)}
	for i := range pack.Items {
		pack.Items[i].Name = fmt.Sprintf("puzzle %d", span.First+i+1)
	}
	return pack
}
