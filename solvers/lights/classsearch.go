package lights

import (
	"context"
	"errors"

	"puzzleq/solvers"
)

// A classSearch finds a shortest solution in about 2^(d/2) steps for nullity d,
// much as the Brouwer-Zimmermann algorithm finds a code's minimum distance.
//
// A solution has a message in each [parityClass], and its presses are a
// constant plus their weights. Any two of the four messages decide the others,
// up to a choice of two. The search visits the messages of each class from the
// lightest up, the classes in turn, and completes each message with each one
// that it has visited in another class.
//
// So a solution is found when the second of its messages is visited. Its other
// two are then unvisited, and no lighter than the next in their classes. That
// rules out most pairs untried. It also bounds every solution that has not been
// found, and the search ends when the bound reaches the best solution found.
//
// If the shortlists run out before that, another round starts with longer ones.
type classSearch struct {
	bounds
	enough   int        // a solution with no more presses ends the search
	best     [4]message // the solution of the upper bound
	classes  [4]parityClass
	constant int // a solution's presses, less its weights

	lists   [4]shortlist
	visited [4]int // how many of each list's entries
}

// searchByClasses is [solver.minimize] by a [classSearch]. It may also return
// errRankTooHigh.
func (s *solver) searchByClasses(ctx context.Context, memory solvers.Bytes, lights grid, enough int) (int, error) {
	known := s.startBounds(lights)
	if known.upper <= enough {
		return known.upper, nil
	}
	tile := s.newTile()
	need := s.bytes() + tile.bytes()
	if need > memory {
		return 0, known.unfinished(need)
	}
	classes, err := tile.split(ctx, s.presses)
	if errors.Is(err, errRankTooHigh) {
		return 0, err
	} else if err != nil {
		return 0, known.unfinished(0)
	}

	search := newClassSearch(classes, known, enough)
	for round := 0; !search.done(); round++ {
		sizes, bytes := search.plan(round)
		if need += bytes; need > memory {
			return 0, search.unfinished(need)
		}
		if search.run(ctx, sizes) != nil {
			return 0, search.unfinished(0)
		}
	}
	s.addQuiet(search.bestPatterns())
	return search.upper, nil
}

// newClassSearch starts from the solution whose messages are 0, which must be
// that of the upper bound.
func newClassSearch(classes [4]parityClass, known bounds, enough int) *classSearch {
	s := &classSearch{bounds: known, enough: enough, classes: classes, constant: known.upper}
	for _, class := range classes {
		s.constant -= class.weight0
	}
	return s
}

func (s *classSearch) nullity() int { return s.classes[0].rank() + s.classes[3].rank() }

func (s *classSearch) done() bool { return s.upper <= max(s.lower, s.enough) }

// plan returns the sizes of a round's shortlists, and the memory that it takes.
func (s *classSearch) plan(round int) (sizes [4]int, bytes solvers.Bytes) {
	const imageBytes = 3 * 8 // an entry has an image in three pairs
	for i, class := range s.classes {
		sizes[i] = class.shortlistSize(round)
		bytes += class.shortlistBytes(sizes[i]) + imageBytes*solvers.Bytes(sizes[i])
	}
	return sizes, bytes
}

// run searches until it is done or the shortlists run out. It fails if ctx ends.
func (s *classSearch) run(ctx context.Context, sizes [4]int) (err error) {
	longest := 0
	for i, size := range sizes {
		if s.lists[i], err = s.classes[i].shortlist(ctx, size); err != nil {
			return err
		}
		longest = max(longest, len(s.lists[i].entries))
	}
	s.visited = [4]int{}
	s.raiseLowerBound()

	pairs := s.newPairs()
	for i := 0; i < longest && !s.done(); i++ {
		for class := range s.classes {
			if i >= len(s.lists[class].entries) {
				continue
			}
			for _, pair := range pairs[class] {
				if err := s.visit(ctx, pair, class); err != nil {
					return err
				}
			}
			s.visited[class]++
		}
		s.raiseLowerBound()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// next bounds the weight of a class's unvisited messages from below.
func (s *classSearch) next(class int) int { return s.lists[class].weightAt(s.visited[class]) }

// raiseLowerBound bounds the solutions not yet found. Each has at most one visited
// message, which at best is the lightest of its class.
func (s *classSearch) raiseLowerBound() {
	unvisited, saving := s.constant, 0
	for class := range s.classes {
		unvisited += s.next(class)
		saving = max(saving, s.next(class)-s.lists[class].weightAt(0))
	}
	s.lower = min(max(s.lower, unvisited-saving), s.upper)
}

// bestPatterns returns the set of quiet patterns that have the best messages.
func (s *classSearch) bestPatterns() uint64 {
	black := [2]int{0, 3}
	var inverse echelon
	for k := range s.nullity() {
		remainder, patterns := inverse.reduce(s.messages(black, 1<<k))
		inverse = append(inverse, echelonRow{remainder, patterns ^ 1<<k})
	}
	_, patterns := inverse.reduce(joinMessages(s.best[0], s.best[3]))
	return patterns
}
