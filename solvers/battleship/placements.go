package battleship

// placements is a set of positions for a ship of one length: their first
// squares, by direction.
type placements struct{ across, down squares }

// startingOn returns the positions that start on some squares, in either direction.
func startingOn(starts squares) placements { return placements{starts, starts} }

// placement returns the set of the ship's position alone.
func (s ship) placement() placements {
	if s.direction == across {
		return placements{across: only(s.start)}
	}
	return placements{down: only(s.start)}
}

func (p placements) empty() bool { return p.starts().empty() }
func (p placements) count() int  { return p.across.count() + p.down.count() }

func (p placements) and(q placements) placements {
	return placements{p.across.and(q.across), p.down.and(q.down)}
}

func (p placements) or(q placements) placements {
	return placements{p.across.or(q.across), p.down.or(q.down)}
}

func (p placements) without(q placements) placements {
	return placements{p.across.without(q.across), p.down.without(q.down)}
}

// back moves every position one square backwards along its direction.
func (p placements) back() placements { return placements{p.across.left(), p.down.up()} }

// forward moves every position one square forwards.
func (p placements) forward() placements { return placements{p.across.right(), p.down.down()} }

// starts returns the first squares of the positions.
func (p placements) starts() squares { return p.across.or(p.down) }

// squares returns all that ships of a length can cover from these positions.
func (p placements) squares(length int) squares {
	for range length - 1 {
		p = p.or(p.forward())
	}
	return p.starts()
}

// first returns one position of a set that is not empty.
func (p placements) first(length int) ship {
	if !p.across.empty() {
		return ship{p.across.first(), length, across}
	}
	return ship{p.down.first(), length, down}
}

// placementsOver holds, by square and length, the positions that cover the square.
// It also has some that stick out of the bay, which are in no other set.
var placementsOver = func() (over [side * stride][maxLength + 1]placements) {
	for p := range bay.all() {
		furthest := startingOn(only(p))
		for length := 1; length <= maxLength; length++ {
			over[p][length] = over[p][length-1].or(furthest)
			furthest = furthest.back()
		}
	}
	return over
}()
