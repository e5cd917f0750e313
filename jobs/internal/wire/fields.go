// Package wire encodes the queue's two messages, [Pack] and [Results], as
// protocol buffers. The schema is in jobs/puzzleq.proto.
//
// It works on the wire format directly, because generated code would copy and
// allocate every puzzle once more. Decoded bytes share the message's memory.
package wire

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// Format is the version of the messages that this release writes and reads.
const Format = 1

// MaxItems bounds the puzzles or results in one message.
const MaxItems = 4096

// ErrNewer marks a message from a later release.
var ErrNewer = errors.New("the message is of a newer format")

// These fields of both messages keep their meaning in every format, so that
// any release can say which puzzles a message that it cannot read was about.
const (
	formatField = 1
	firstField  = 2
)

// A Span is a run of indexes in a batch.
type Span struct {
	First int `json:"first"`
	Count int `json:"count"`
}

// End is the index after the last.
func (s Span) End() int { return s.First + s.Count }

// A field is one decoded field. A value of the other wire type reads as zero.
type field struct {
	number protowire.Number
	uint   uint64
	bytes  []byte
}

// int caps the value, so that sums of indexes and sizes cannot overflow.
func (f field) int() int { return int(min(f.uint, math.MaxInt/4)) }

func (f field) duration() time.Duration { return time.Duration(min(f.uint, math.MaxInt64)) }

// A reader walks the fields of a message.
type reader struct {
	rest []byte
	field
	err error
}

func (r *reader) next() bool {
	if len(r.rest) == 0 || r.err != nil {
		return false
	}
	number, wireType, n := protowire.ConsumeTag(r.rest)
	if n >= 0 {
		r.field, r.rest = field{number: number}, r.rest[n:]
		switch wireType {
		case protowire.VarintType:
			r.uint, n = protowire.ConsumeVarint(r.rest)
		case protowire.BytesType:
			r.bytes, n = protowire.ConsumeBytes(r.rest)
			r.bytes = slices.Clip(r.bytes)
		default:
			n = protowire.ConsumeFieldValue(number, wireType, r.rest)
		}
	}
	if n < 0 {
		r.err = protowire.ParseError(n)
		return false
	}
	r.rest = r.rest[n:]
	return true
}

// A stringArena holds a message's names and other short strings, so that each is
// not allocated apart.
type stringArena struct{ all strings.Builder }

func newStringArena(entries int) *stringArena {
	const usualEntry = 32
	a := &stringArena{}
	a.all.Grow(entries * usualEntry)
	return a
}

func (a *stringArena) string(text []byte) string {
	start := a.all.Len()
	a.all.Write(text)
	return a.all.String()[start:]
}

// A header is what a first pass over a message finds.
type header struct {
	Span
	placed bool // the message has a format, so First is not a guess
}

func readHeader(message []byte, itemField protowire.Number) (header, error) {
	var h header
	format := 0
	r := reader{rest: message}
	for r.next() {
		switch r.number {
		case formatField:
			format = r.int()
		case firstField:
			h.First, h.placed = r.int(), format > 0
		case itemField:
			h.Count++
		}
	}
	switch {
	case format > Format:
		h.placed = h.placed || r.err == nil
		return h, fmt.Errorf("%w (%d, and this release reads %d)", ErrNewer, format, Format)
	case r.err != nil:
		return h, r.err
	case format == 0:
		return h, errors.New("the message names no format")
	}
	h.placed = true
	if h.Count == 0 || h.Count > MaxItems {
		return h, fmt.Errorf("the message has %d entries, not 1 to %d", h.Count, MaxItems)
	}
	return h, nil
}

// appendHeader writes first even when it is zero, so that a message that is
// cut short can still be placed.
func appendHeader(b []byte, first int) []byte {
	b = appendUint(b, formatField, Format)
	b = protowire.AppendTag(b, firstField, protowire.VarintType)
	return protowire.AppendVarint(b, uint64(first))
}

func appendUint(b []byte, number protowire.Number, value uint64) []byte {
	if value == 0 {
		return b
	}
	return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.VarintType), value)
}

func appendText[Text ~string | ~[]byte](b []byte, number protowire.Number, text Text) []byte {
	if len(text) == 0 {
		return b
	}
	return appendEntry(b, number, text)
}

// appendEntry writes its field even when it is empty, as a list needs.
func appendEntry[Text ~string | ~[]byte](b []byte, number protowire.Number, text Text) []byte {
	b = protowire.AppendTag(b, number, protowire.BytesType)
	return append(protowire.AppendVarint(b, uint64(len(text))), text...)
}
