package peg

import "iter"

// The game is a Petri net, whose transitions are the moves. A place is one bit
// that a position determines: whether a hole has a peg, or whether two
// neighbouring holes of a line differ. A placeSet is a set of places.
//
// The pairs say nothing new about a position, but they do about a play: jumps to
// and fro over two holes change both, and never make the two differ.
type placeSet struct {
	holes  holeSet
	across holeSet // pairs, by the first hole's number by row
	down   holeSet // pairs, by the first hole's number by column
}

const maxPlaces = 3 * maxHoles

func onlyPlace(place int) placeSet {
	var words [maxPlaces / maxHoles]holeSet
	words[place/maxHoles] = only(place % maxHoles)
	return placeSet{words[0], words[1], words[2]}
}

func (s placeSet) empty() bool           { return s.holes|s.across|s.down == 0 }
func (s placeSet) meets(t placeSet) bool { return !s.intersect(t).empty() }

func (s placeSet) union(t placeSet) placeSet {
	return placeSet{s.holes | t.holes, s.across | t.across, s.down | t.down}
}

func (s placeSet) intersect(t placeSet) placeSet {
	return placeSet{s.holes & t.holes, s.across & t.across, s.down & t.down}
}

func (s placeSet) minus(t placeSet) placeSet {
	return placeSet{s.holes &^ t.holes, s.across &^ t.across, s.down &^ t.down}
}

func (s placeSet) toggle(t placeSet) placeSet {
	return placeSet{s.holes ^ t.holes, s.across ^ t.across, s.down ^ t.down}
}

func (s placeSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range [...]holeSet{s.holes, s.across, s.down} {
			for ; word != 0; word &= word - 1 {
				if !yield(i*maxHoles + word.first()) {
					return
				}
			}
		}
	}
}

// pairs returns the two pairs of neighbours in each line.
func (s lineSet) pairs() placeSet {
	return placeSet{across: s.across | s.across>>1, down: s.down | s.down>>1}
}

// marking returns the places that are set in a position. For the holes in which
// two positions differ, it gives the places in which they do.
func (s *shape) marking(pegs holeSet) placeSet {
	return s.position(pegs).differences().intersect(s.lines.pairs()).union(placeSet{holes: pegs})
}

// differences returns where a hole differs from the next by row or by column.
func (p position) differences() placeSet {
	return placeSet{across: p.byRow ^ p.byRow>>1, down: p.byColumn ^ p.byColumn>>1}
}

// A transition is a move in terms of places.
type transition struct {
	reads   placeSet // its three holes and two pairs
	wants   placeSet // those of them that must be set; the others must be clear
	changes placeSet
}

// blockers returns the places that must change before the move is legal.
func (t *transition) blockers(marking placeSet) placeSet {
	return t.reads.intersect(marking).toggle(t.wants)
}

// A petriNet relates moves to places, in both directions.
type petriNet struct {
	transitions []transition
	places      [maxPlaces]struct {
		wantSet, wantClear, change moveSet
	}
}

func (s *shape) newPetriNet(moves []move) *petriNet {
	net := &petriNet{transitions: make([]transition, len(moves))}
	for i, m := range moves {
		t, span := &net.transitions[i], s.spans[m.line].byRow
		t.reads = onlyLine(m.line).pairs().union(placeSet{holes: span})
		t.wants = s.marking(span &^ only(int(m.to))).intersect(t.reads)
		t.changes = s.marking(span)
		for place := range t.wants.all() {
			net.places[place].wantSet = net.places[place].wantSet.with(i)
		}
		for place := range t.reads.minus(t.wants).all() {
			net.places[place].wantClear = net.places[place].wantClear.with(i)
		}
		for place := range t.changes.all() {
			net.places[place].change = net.places[place].change.with(i)
		}
	}
	return net
}
