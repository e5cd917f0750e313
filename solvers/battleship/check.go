package battleship

import (
	"bytes"
	"context"
	"errors"
	"strconv"

	"puzzleq/solvers"
)

// Check accepts any position of the right length that some layout of the whole
// fleet contains.
func (p *puzzle) Check(ctx context.Context, memory solvers.Bytes, answer []byte) error {
	fault := p.judge(ctx, memory, answer)
	if _, wrong := errors.AsType[*solvers.WrongError](fault); wrong {
		// The fault is the map's if no answer could be right.
		if _, err := p.locate(ctx, memory); err != nil {
			return p.withTrimmingHint(err)
		}
	}
	return p.withTrimmingHint(fault)
}

// judge returns what is wrong with an answer, supposing that the map has one.
func (p *puzzle) judge(ctx context.Context, memory solvers.Bytes, answer []byte) error {
	start, err := p.reduce()
	if err != nil {
		return err
	}
	metres, drawn, err := readAnswer(ctx, answer)
	if err != nil {
		return solvers.Unreadable(err)
	}
	length := start.ships.longest()
	if metres != length*metresPerSquare {
		return solvers.Wrongf("%d m claimed, but the longest ship of %s that is not fully marked has %d m",
			metres, describeFleet(p.fleet), length*metresPerSquare)
	}
	added, err := p.addedShip(drawn)
	if err != nil {
		return err
	}
	if added.length != length {
		return solvers.Wrongf("%s has %d m, not the %d m claimed", added, added.length*metresPerSquare, metres)
	}

	// No longer ship is left, so the new line of marks is a whole ship.
	result := deadEnd
	if rest, err := (&puzzle{scoutMap: drawn, fleet: p.fleet}).reduce(); err == nil {
		result = new(search).run(ctx, rest, memory)
	}
	switch result {
	case fits:
		return nil
	case deadEnd:
		return solvers.Wrongf("%s leaves no room for the rest of %s", added, describeFleet(p.fleet))
	default:
		return p.unfinished()
	}
}

// changedIn returns the squares that an answer's map alters, apart from lost
// squares that it marks.
func (m scoutMap) changedIn(drawn scoutMap) squares {
	return m.marks.without(drawn.marks).or(m.water.without(drawn.water)).or(drawn.water.without(m.water))
}

// addedShip returns the one ship by which an answer's map differs from m.
func (m scoutMap) addedShip(drawn scoutMap) (ship, error) {
	added := drawn.marks.and(m.lost())
	if changed := m.changedIn(drawn); !changed.empty() {
		p := changed.first()
		return ship{}, solvers.Wrongf("square %s is %q on the map but %q in the answer", p, m.char(p), drawn.char(p))
	}
	if err := checkStraight(drawn.marks); err != nil {
		return ship{}, solvers.Wrongf("%v", err)
	}
	for line := range drawn.marks.ships() {
		if !line.squares().meets(added) {
			continue
		}
		if others := added.without(line.squares()); !others.empty() {
			return ship{}, solvers.Wrongf("more than one ship is added: %s, and another at %s", line, others.first())
		}
		return line, nil
	}
	return ship{}, solvers.Wrongf("no ship is added to the map")
}

// readAnswer reads a length and a map. Rows missing from the end are lost
// squares, which is safe here because the map is compared with the puzzle's.
func readAnswer(ctx context.Context, answer []byte) (metres int, drawn scoutMap, err error) {
	lines := solvers.NewLinesContext(ctx, answer)
	line, ok := lines.Next()
	for ok && len(bytes.TrimSpace(line.Text)) == 0 {
		line, ok = lines.Next()
	}
	if err := lines.Err(); err != nil {
		return 0, scoutMap{}, err
	}
	const longest = 64 // a longer line is not worth a copy
	number := bytes.TrimSpace(line.Text)
	metres, err = strconv.Atoi(string(number[:min(len(number), longest)]))
	if err != nil || len(number) > longest {
		return 0, scoutMap{}, line.Errorf(0, "expected the length in metres alone on a line, found %.12q", line.Text[:min(len(line.Text), longest)])
	}
	drawn, _, err = readMap(&lines, false)
	return metres, drawn, err
}
