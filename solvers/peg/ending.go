package peg

import "iter"

// An ending is a position at which a play might stop.

// endings yields every position of size pegs in a region that has the given
// class. A play cannot reach any other, since it keeps its class.
func (s *shape) endings(region holeSet, size int, of class) iter.Seq[position] {
	return func(yield func(position) bool) {
		var extend func(p position, choices holeSet, size int, of class) bool
		extend = func(p position, choices holeSet, size int, of class) bool {
			if size == 0 {
				return yield(p)
			}
			if size == 1 {
				choices &= s.classes[of]
			}
			for hole := range choices.all() {
				choices &^= only(hole)
				if !extend(p.toggle(s.onePeg[hole]), choices, size-1, of^s.cells[hole].class()) {
					return false
				}
			}
			return true
		}
		extend(position{}, region, size, of)
	}
}

// endingCount returns about how many endings of a size and a class a region has.
func endingCount(region holeSet, size int) float64 {
	count := 1.0 / classCount
	for i := range size {
		count *= float64(region.count()-i) / float64(i+1)
	}
	return count
}

// partition reorders endings in place, into those that pass a test and the rest.
func partition(endings []holeSet, test func(holeSet) bool) (passed, rest []holeSet) {
	n := 0
	for i, ending := range endings {
		if test(ending) {
			endings[i], endings[n] = endings[n], ending
			n++
		}
	}
	return endings[:n], endings[n:]
}
