package lights

import "context"

// A classPair finds the solutions that have given messages in two classes.
type classPair struct {
	given, other [2]int // the two classes, and the remaining two
	// completion maps the given messages to the others, each two in a word by [joinMessages].
	completion echelon
	// kernel holds the other messages of the quiet patterns that are 0 in the
	// given classes. Besides 0 there is at most one, which repeats one line.
	kernel []uint64
	// images holds the completion of each visited message of the two classes,
	// with 0 as its partner. That of two messages is the sum of theirs.
	images [2][]uint64
}

func joinMessages(first, second message) uint64 { return uint64(first) | uint64(second)<<maxRank }

func splitMessages(both uint64) (first, second message) {
	return message(both), message(both >> maxRank)
}

// messages returns the joined messages of a set of quiet patterns in two classes.
func (s *classSearch) messages(classes [2]int, patterns uint64) uint64 {
	return joinMessages(s.classes[classes[0]].message(patterns), s.classes[classes[1]].message(patterns))
}

// newPairs returns the three pairs that each class is in.
func (s *classSearch) newPairs() (pairs [4][]*classPair) {
	// In this order, the pairs at the same distance from each end are disjoint.
	all := [...][2]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}
	for i, given := range all {
		p := &classPair{given: given, other: all[len(all)-1-i], kernel: []uint64{0}}
		for k := range s.nullity() {
			remainder, image := p.completion.reduce(s.messages(p.given, 1<<k))
			image ^= s.messages(p.other, 1<<k)
			if remainder != 0 {
				p.completion = append(p.completion, echelonRow{remainder, image})
			} else {
				p.kernel = append(p.kernel, image)
			}
		}
		for side, class := range given {
			p.images[side] = make([]uint64, 0, len(s.lists[class].entries))
			pairs[class] = append(pairs[class], p)
		}
	}
	return pairs
}

// visit completes a class's next message with each visited message of the
// pair's second class. It fails if ctx ends.
func (s *classSearch) visit(ctx context.Context, p *classPair, class int) error {
	side := 0
	if class == p.given[1] {
		side = 1
	}
	own := s.lists[class].entries[s.visited[class]]
	_, image := p.completion.reduce(uint64(own.message()) << (side * maxRank))
	p.images[side] = append(p.images[side], image)

	partners := s.lists[p.given[1-side]].entries
	third, fourth := s.lists[p.other[0]].bounds, s.lists[p.other[1]].bounds
	next3, next4 := s.next(p.other[0]), s.next(p.other[1])
	for _, k := range p.kernel {
		for i, partnerImage := range p.images[1-side] {
			// The third and fourth messages must weigh less than this.
			limit := s.upper - s.constant - own.weight() - partners[i].weight()
			if next3+next4 >= limit {
				break
			}
			m3, m4 := splitMessages(image ^ partnerImage ^ k)
			// The first test nearly always saves a look-up in the second table.
			if bound3 := max(next3, third.lowerBound(m3)); bound3+next4 >= limit || bound3+fourth.lowerBound(m4) >= limit {
				continue
			}
			var solution [4]message
			solution[class], solution[p.given[1-side]] = own.message(), partners[i].message()
			solution[p.other[0]], solution[p.other[1]] = m3, m4
			s.try(p, solution, limit)
			if s.done() || ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return nil
}

// try makes a solution the best if its other two messages weigh less than limit.
func (s *classSearch) try(p *classPair, solution [4]message, limit int) {
	if remainder, _ := p.completion.reduce(joinMessages(solution[p.given[0]], solution[p.given[1]])); remainder != 0 {
		return // no solution has both of the given messages
	}
	third, fourth := p.other[0], p.other[1]
	limit -= s.classes[third].weight(solution[third])
	if s.lists[fourth].bounds.lowerBound(solution[fourth]) >= limit {
		return
	}
	if saved := limit - s.classes[fourth].weight(solution[fourth]); saved > 0 {
		s.best, s.upper = solution, s.upper-saved
	}
}
