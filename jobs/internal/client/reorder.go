package client

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"puzzleq/jobs/internal/wire"
)

// reorderMemory bounds the results that wait in memory for an earlier one.
const reorderMemory = 16 << 20

// A reorderBuffer puts runs of results back in order. One slow puzzle can hold up
// any number of later ones, so those past a bound wait in a temporary file.
type reorderBuffer struct {
	next    int
	waiting map[int]bufferedRun // by first index
	memory  int
	sorted  []int // the keys that skipGap has yet to visit

	file    *os.File
	spilled int // the runs in the file
	end     int64
}

// A bufferedRun is results in memory, or their place in the file.
type bufferedRun struct {
	results wire.Results
	at      int64
	size    int
}

// push adds results that overlap no others.
func (o *reorderBuffer) push(results wire.Results) error {
	if o.waiting == nil {
		o.waiting = map[int]bufferedRun{}
	}
	size := results.Size()
	if results.First != o.next && o.memory+size > reorderMemory {
		if err := o.spill(results); err != nil {
			return fmt.Errorf("setting results aside in a temporary file: %w", err)
		}
		return nil
	}
	o.memory += size
	o.waiting[results.First] = bufferedRun{results: results, size: size}
	return nil
}

// pop returns the next results, or none if they are not in yet.
func (o *reorderBuffer) pop() (wire.Results, error) {
	r, ok := o.waiting[o.next]
	if !ok {
		return wire.Results{}, nil
	}
	delete(o.waiting, o.next)
	if r.results.Items != nil {
		o.memory -= r.size
	} else if err := o.restore(&r); err != nil {
		return wire.Results{}, fmt.Errorf("reading results back from a temporary file: %w", err)
	}
	o.next = r.results.Span().End()
	return r.results, nil
}

// skipGap moves on to the earliest results that wait, if any do.
func (o *reorderBuffer) skipGap() {
	if len(o.waiting) > 0 && len(o.sorted) == 0 {
		o.sorted = slices.Sorted(maps.Keys(o.waiting))
	}
	if len(o.sorted) > 0 {
		o.next, o.sorted = o.sorted[0], o.sorted[1:]
	}
}

// spill writes the results as a message, except that a lone result's output,
// which may be huge, follows the message uncopied.
func (o *reorderBuffer) spill(results wire.Results) (err error) {
	if o.file == nil {
		if o.file, err = os.CreateTemp("", "puzzleq-results-"); err != nil {
			return err
		}
		// Where an open file can be removed, not even a kill leaves it behind.
		_ = os.Remove(o.file.Name())
	}
	var output []byte
	if only := results.Items[0]; len(results.Items) == 1 {
		output, only.Output = only.Output, nil
		only.Ref = wire.Ref{ID: 1, Size: len(output)}
		results.Items = []wire.Result{only}
	}
	message := results.Append(nil)
	o.waiting[results.First] = bufferedRun{at: o.end, size: len(message)}
	o.spilled++
	for _, part := range [][]byte{message, output} {
		if _, err := o.file.WriteAt(part, o.end); err != nil {
			return err
		}
		o.end += int64(len(part))
	}
	return nil
}

func (o *reorderBuffer) restore(r *bufferedRun) (err error) {
	from := io.NewSectionReader(o.file, r.at, o.end-r.at)
	if o.spilled--; o.spilled == 0 {
		o.end = 0
	}
	message := make([]byte, r.size)
	if _, err := io.ReadFull(from, message); err != nil {
		return err
	}
	if r.results, err = wire.DecodeResults(message); err != nil {
		return err
	}
	if only := &r.results.Items[0]; only.Ref.Size > 0 {
		only.Output = make([]byte, only.Ref.Size)
		_, err = io.ReadFull(from, only.Output)
	}
	return err
}

func (o *reorderBuffer) close() {
	if o.file != nil {
		_ = o.file.Close() // nothing in it is wanted
		_ = os.Remove(o.file.Name())
	}
}
