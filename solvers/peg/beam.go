package peg

import (
	"context"
	"math"
	"math/bits"
)

const (
	// beamBytesPerWidth covers three nodes, the filter, a link for each jump of
	// a play, and the garbage of narrower beams.
	beamBytesPerWidth = 768
	nodesPerPoll      = 1024
)

// A link says how a position was reached: the index of its parent in the level
// before, then the line.
type link uint32

type node struct {
	position
	spread int32 // relative to the start
	cost   int32
	link   link
}

// A level collects the cheapest positions that are added to it.
type level struct {
	nodes  []node // up to twice the width
	width  int
	cutoff int32     // the cost from which a position cannot be among them
	seen   []holeSet // filters out most duplicates
}

// add adds a node that costs less than the cutoff.
func (lv *level) add(n node) {
	if lv.nodes = append(lv.nodes, n); len(lv.nodes) == 2*lv.width {
		lv.trim()
	}
}

// isDuplicate also records the position. It may miss a duplicate.
func (lv *level) isDuplicate(pegs holeSet) bool {
	slot := &lv.seen[pegs.hash()&(len(lv.seen)-1)]
	duplicate := *slot == pegs
	*slot = pegs
	return duplicate
}

// trim keeps the cheapest nodes, by Hoare's selection.
func (lv *level) trim() {
	nodes, last := lv.nodes, lv.width-1
	if len(nodes) <= lv.width {
		return
	}
	for low, high := 0, len(nodes)-1; low < high; {
		pivot, i, j := nodes[last].cost, low, high
		for i <= j {
			for nodes[i].cost < pivot {
				i++
			}
			for nodes[j].cost > pivot {
				j--
			}
			if i <= j {
				nodes[i], nodes[j] = nodes[j], nodes[i]
				i, j = i+1, j-1
			}
		}
		if j < last {
			low = i
		}
		if i > last {
			high = j
		}
	}
	lv.nodes, lv.cutoff = nodes[:lv.width], nodes[last].cost
}

// beam looks for a play of enough jumps by following only the width most
// compact positions at each depth. It returns the longest that it meets, which
// proves nothing about longer ones.
func (s *shape) beam(ctx context.Context, h *heuristic, start position, enough, width int) (best play) {
	current := append(make([]node, 0, 2*width), node{position: start})
	next := level{nodes: make([]node, 0, 2*width), width: width, seen: make([]holeSet, 4<<bits.Len(uint(width-1)))}
	links := make([]link, enough*width)
	for ; best.length < enough; best.length++ {
		next.cutoff = math.MaxInt32
		for i, parent := range current {
			if i%nodesPerPoll == nodesPerPoll-1 && ctx.Err() != nil {
				return play{}
			}
			for l := range s.open(parent.position).all() {
				child := node{position: s.after(parent.position, l), link: link(i)*maxLines + link(l)}
				child.spread = parent.spread + h.spreadChange(parent.byRow, l)
				child.cost = child.spread + h.fragmentation(child.position)
				if child.cost < next.cutoff && !next.isDuplicate(child.byRow) {
					next.add(child)
				}
			}
		}
		if len(next.nodes) == 0 {
			break
		}
		next.trim()
		current, next.nodes = next.nodes, current[:0]
		for i, n := range current {
			links[best.length*width+i] = n.link
		}
	}
	// Every node of the last level is as good as any other.
	for depth, i := best.length-1, 0; depth >= 0; depth-- {
		from := links[depth*width+i]
		best.lines[depth], i = line(from%maxLines), int(from/maxLines)
	}
	return best
}
