package peg

import (
	"context"
	"errors"

	"puzzleq/solvers"
)

// How a search divides its memory.
const (
	// overhead covers everything but the table of visited positions and the
	// beam, which gets at least half as much as the table.
	overhead        = 2 * solvers.MiB
	minSearchMemory = overhead + segmentSize*3/2
	maxTableSize    = 128 * solvers.MiB
)

var errTableFull = errors.New("the table of visited positions is full")

// limits are what a search may spend.
type limits struct {
	ctx          context.Context
	memory       solvers.Bytes
	reserved     solvers.Bytes // for the answer, beside memory
	noMoreMemory bool          // a request for more has been refused
}

// tableSize returns the most that the table of visited positions may take.
func (l *limits) tableSize() solvers.Bytes {
	size := segmentSize
	for size < maxTableSize && overhead+2*size*3/2 <= l.memory {
		size *= 2
	}
	return size
}

// nextMemory returns what to ask for when the table is full. That is all that a
// search can use, because it must start again each time that it asks.
func (l *limits) nextMemory() solvers.Bytes { return l.reserved + overhead + maxTableSize*3/2 }
