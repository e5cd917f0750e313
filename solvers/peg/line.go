package peg

import "iter"

// A line is three holes side by side. It is named by its middle hole: by the
// hole's number by row if it lies across, and by maxHoles plus its number by
// column if it runs down.
type line uint8

const maxLines = 2 * maxHoles

// A lineSet is a set of lines.
type lineSet struct {
	across, down holeSet
}

func onlyLine(l line) lineSet {
	if l < maxHoles {
		return lineSet{across: only(int(l))}
	}
	return lineSet{down: only(int(l) - maxHoles)}
}

func (s lineSet) empty() bool { return s.across|s.down == 0 }

func (s lineSet) minus(t lineSet) lineSet { return lineSet{s.across &^ t.across, s.down &^ t.down} }

// pop returns the first line and the others.
func (s lineSet) pop() (line, lineSet) {
	if s.across != 0 {
		return line(s.across.first()), lineSet{s.across & (s.across - 1), s.down}
	}
	return line(maxHoles + s.down.first()), lineSet{0, s.down & (s.down - 1)}
}

func (s lineSet) all() iter.Seq[line] {
	return func(yield func(line) bool) {
		for rest := s; !rest.empty(); {
			var l line
			if l, rest = rest.pop(); !yield(l) {
				return
			}
		}
	}
}
