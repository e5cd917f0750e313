package battleship

import (
	"context"

	"puzzleq/solvers"
)

// A search is backtracking with binary branching, constraint propagation and
// restarts.
//
// It takes one position of one ship. Either some layout contains it, or none
// does and it can be excluded; it tries both, in that order. A state is the
// open squares and the ships left. It is a dead end if propagation shows that
// the ships cannot fit (domains.go, lines.go, room.go), or if it is cached as
// one (deadends.go).
//
// The excluded positions need not be part of the state. One is excluded only
// when it is proved to be in no layout of the current state, and then it is in
// no layout of the states that follow from it either. So a dead end is one
// however it is reached.
//
// Every order of trying positions is slow on some map, but seldom on the same
// one. So the search restarts with each of several orders (order.go), on a
// growing budget of steps. They share the dead ends, so a restart repeats
// little work.
type search struct {
	ctx   context.Context
	marks squares
	ships shipCounts // not yet placed
	// allowed holds, by length, the positions that are not excluded.
	allowed [maxLength + 1]placements
	domains domains
	dead    deadEnds

	order            searchOrder
	steps, stepLimit int64

	// Once the ships fit, these are their squares and the longest of them.
	layout  squares
	longest ship
}

// A searchResult is how a search ended.
type searchResult uint8

const (
	fits searchResult = iota
	deadEnd
	undecided // the budget of steps or the context ended
)

// Numbers of steps.
const (
	firstBudget = 64
	pollEvery   = 1024
)

// run looks for a layout. It is undecided only if ctx ends.
func (s *search) run(ctx context.Context, start subproblem, memory solvers.Bytes) searchResult {
	// Most maps take a few steps, too few to repay the bounds and the cache.
	result := s.runBriefly(ctx, start, firstBudget)
	if result != undecided {
		return result
	}
	s.domains.lines = newLineCounts(start.marks)
	s.dead = newDeadEnds(start.ships, memory)
	for steps := int64(firstBudget); ; steps += steps / 2 {
		for _, order := range portfolio {
			if result = s.restart(order, steps, start.open); result != undecided || ctx.Err() != nil {
				return result
			}
		}
	}
}

// runBriefly searches for some steps, with only the cheapest propagation.
func (s *search) runBriefly(ctx context.Context, start subproblem, steps int64) searchResult {
	s.ctx, s.marks, s.ships = ctx, start.marks, start.ships
	s.allowClearOfMarks()
	return s.restart(firstMark, steps, start.open)
}

// allowClearOfMarks allows the positions that have no mark just past either
// end. One with a mark along its side needs a square that is not open.
func (s *search) allowClearOfMarks() {
	markBefore, markPast := startingOn(s.marks).forward(), startingOn(s.marks)
	for length := range s.ships.longest() {
		markPast = markPast.back()
		s.allowed[length+1] = startingOn(bay).without(markBefore).without(markPast)
	}
	// A single square has an end on each of its sides.
	s.allowed[1] = placements{across: s.allowed[1].across.and(s.allowed[1].down)}
}

func (s *search) restart(order searchOrder, steps int64, open squares) searchResult {
	s.order, s.stepLimit = order, s.steps+steps
	return s.place(open)
}

// place lays out the remaining ships on the open squares.
func (s *search) place(open squares) searchResult {
	marks := s.marks.and(open)
	if s.ships == (shipCounts{}) {
		if marks.empty() {
			return fits
		}
		return deadEnd
	}
	if s.steps++; s.steps > s.stepLimit || s.steps%pollEvery == 0 && s.ctx.Err() != nil {
		return undecided
	}
	open, ok := s.domains.propagate(open, marks, &s.ships, &s.allowed)
	if !ok || s.dead.has(open, &s.ships) {
		return deadEnd
	}

	next := s.order.choose(&s.domains, open, marks)
	result := s.placeWith(next, open)
	if result == deadEnd {
		result = s.placeWithout(next, open)
	}
	if result == deadEnd {
		s.dead.add(open, &s.ships)
	}
	return result
}

func (s *search) placeWith(next ship, open squares) searchResult {
	body := next.squares()
	s.ships[next.length]--
	result := s.place(open.without(body.withNeighbours()))
	s.ships[next.length]++
	if result == fits {
		s.layout = s.layout.or(body)
		if next.length >= s.longest.length {
			s.longest = next
		}
	}
	return result
}

func (s *search) placeWithout(next ship, open squares) searchResult {
	allowed := s.allowed[next.length]
	s.allowed[next.length] = allowed.without(next.placement())
	result := s.place(open)
	s.allowed[next.length] = allowed
	return result
}
