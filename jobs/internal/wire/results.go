package wire

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"puzzleq/solvers"
)

// Results are the outcomes of a run of puzzles from one batch.
type Results struct {
	First int // the index of Items[0] in the batch
	Items []Result
}

// A Result is the outcome of one puzzle.
type Result struct {
	Name string
	solvers.Outcome
	// Ref, if set, points to the Output, which is then not in the message.
	Ref Ref
}

const resultsItem = 3

const (
	resultName       = 1
	resultOutput     = 2
	resultKind       = 5
	resultStatus     = 6
	resultReason     = 7
	resultElapsed    = 8
	resultUnreadable = 9
	resultDigest     = 10
)

// Size bounds the bytes that the result adds to a message.
func (res *Result) Size() int {
	return entryOverhead + len(res.Name) + len(res.Kind) + len(res.Output) + len(res.Reason) + len(res.Digest)
}

// Size bounds the bytes of the message.
func (rs Results) Size() int {
	size := entryOverhead
	for i := range rs.Items {
		size += rs.Items[i].Size()
	}
	return size
}

// Span returns the results' indexes.
func (rs Results) Span() Span { return Span{First: rs.First, Count: len(rs.Items)} }

// Within returns the results for a span inside their own.
func (rs Results) Within(s Span) Results {
	return Results{First: s.First, Items: rs.Items[s.First-rs.First : s.End()-rs.First]}
}

// Cut splits off as many results as fit in size, and at least one.
func (rs Results) Cut(size int) (head, rest Results) {
	n := 0
	for ; n < len(rs.Items); n++ {
		if size -= rs.Items[n].Size(); size < 0 && n > 0 {
			break
		}
	}
	return Results{First: rs.First, Items: rs.Items[:n]}, Results{First: rs.First + n, Items: rs.Items[n:]}
}

// Append adds the results' message to b.
func (rs Results) Append(b []byte) []byte {
	b = appendHeader(slices.Grow(b, rs.Size()), rs.First)
	var entry []byte
	for i := range rs.Items {
		r := &rs.Items[i]
		entry = appendText(entry[:0], resultName, r.Name)
		entry = Body{Bytes: r.Output, Ref: r.Ref}.append(entry, resultOutput)
		entry = appendText(entry, resultKind, r.Kind)
		entry = appendText(entry, resultStatus, r.Status)
		entry = appendText(entry, resultReason, r.Reason)
		entry = appendUint(entry, resultElapsed, uint64(r.Elapsed))
		entry = appendUint(entry, resultUnreadable, protowire.EncodeBool(r.Unreadable))
		entry = appendText(entry, resultDigest, r.Digest)
		b = appendEntry(b, resultsItem, entry)
	}
	return b
}

// DecodeResults reads results.
func DecodeResults(message []byte) (Results, error) {
	h, err := readHeader(message, resultsItem)
	if err != nil {
		return Results{}, err
	}
	rs := Results{First: h.First, Items: make([]Result, 0, h.Count)}
	arena := newStringArena(h.Count)
	r := reader{rest: message}
	for r.next() {
		if r.number == resultsItem {
			rs.Items = rs.Items[:len(rs.Items)+1]
			r.err = rs.Items[len(rs.Items)-1].decode(r.bytes, arena)
		}
	}
	return rs, r.err
}

func (res *Result) decode(entry []byte, arena *stringArena) error {
	var output Body
	var unknown error
	r := reader{rest: entry}
	for r.next() {
		switch r.number {
		case resultName:
			res.Name = arena.string(r.bytes)
		case resultKind:
			res.Kind = solvers.Name(arena.string(r.bytes))
		case resultStatus:
			res.Status, unknown = readStatus(r.bytes)
		case resultReason:
			res.Reason = arena.string(r.bytes)
		case resultElapsed:
			res.Elapsed = r.duration()
		case resultUnreadable:
			res.Unreadable = r.uint != 0
		case resultDigest:
			res.Digest = arena.string(r.bytes)
		default:
			output.read(r.field, resultOutput)
		}
	}
	res.Output, res.Ref = output.Bytes, output.Ref
	if unknown != nil {
		res.Status, res.Reason = solvers.Failed, "the result has an "+unknown.Error()
	} else if res.Status == "" {
		res.Status, res.Reason = solvers.Failed, "the result has no status"
	}
	return r.err
}

var statuses = solvers.Statuses()

// KnownStatus reports whether a status can be sent.
func KnownStatus(status solvers.Status) bool { return slices.Contains(statuses, status) }

// CancelledReason is the reason of each puzzle that a cancellation left unsolved.
const CancelledReason = "the batch was cancelled"

// Clip shortens text to a size, so that its message is sure to fit.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size-len("...")], "") + "..."
}

func readStatus(text []byte) (solvers.Status, error) {
	for _, status := range statuses {
		if string(status) == string(text) {
			return status, nil
		}
	}
	if len(text) == 0 {
		return "", nil
	}
	return "", fmt.Errorf("unknown status %.20q", text)
}
