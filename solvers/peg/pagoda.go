package peg

import (
	"math"
	"math/bits"
)

// A pagoda function gives each hole a weight, such that no jump lands on more
// weight than it takes off the board. A position's weight therefore never rises,
// and it cannot reach an ending that weighs more.
type pagoda [maxHoles]int8

func (w *pagoda) weigh(pegs holeSet) (sum int) {
	for hole := range pegs.all() {
		sum += int(w[hole])
	}
	return sum
}

// extremes returns the least and the most that any position weighs.
func (w *pagoda) extremes() (least, most int) {
	for _, weight := range w {
		least, most = least+min(int(weight), 0), most+max(int(weight), 0)
	}
	return least, most
}

// valid reports whether w is a pagoda whose range of weights fits in a byte.
// Exactness rests on this test in integers, not on how w was found.
func (w *pagoda) valid(moves []move) bool {
	for _, m := range moves {
		if int(w[m.to]) > int(w[m.from])+int(w[m.over]) {
			return false
		}
	}
	least, most := w.extremes()
	return most-least <= math.MaxUint8
}

// An endingSet is a set of indices into a list of endings.
type endingSet uint64

const (
	maxEndings = 64
	// maxEndingSize bounds the pegs of an ending. With more, they are too many.
	maxEndingSize = 3
)

func (e endingSet) count() int { return bits.OnesCount64(uint64(e)) }

// A tabulatedPagoda has the endings that each weight of a position allows.
type tabulatedPagoda struct {
	pagoda
	least   int
	allowed [256]endingSet // by weight above least
}

func tabulate(w pagoda, endings []holeSet) *tabulatedPagoda {
	t := &tabulatedPagoda{pagoda: w}
	t.least, _ = w.extremes()
	for i, ending := range endings {
		t.allowed[w.weigh(ending)-t.least] |= 1 << i
	}
	for i := 1; i < len(t.allowed); i++ {
		t.allowed[i] |= t.allowed[i-1]
	}
	return t
}

const pagodasPerWord = 8

// packedPagodas weigh a position by eight pagodas at once, each in one byte of
// a word.
type packedPagodas struct {
	weights *sumTable
	offset  uint64 // keeps every byte from going negative
	tables  [pagodasPerWord][256]endingSet
}

func pack(pagodas [pagodasPerWord]*tabulatedPagoda) *packedPagodas {
	p := new(packedPagodas)
	var weights [maxHoles]uint64
	for i, t := range pagodas {
		for hole, weight := range t.pagoda {
			weights[hole] += uint64(weight) << (8 * i)
		}
		p.offset -= uint64(t.least) << (8 * i)
		p.tables[i] = t.allowed
	}
	p.weights = newSumTable(&weights)
	return p
}

func (p *packedPagodas) allowed(pegs holeSet) endingSet {
	w, t := p.weights.sum(pegs)+p.offset, &p.tables
	return t[0][byte(w)] & t[1][byte(w>>8)] & t[2][byte(w>>16)] & t[3][byte(w>>24)] &
		t[4][byte(w>>32)] & t[5][byte(w>>40)] & t[6][byte(w>>48)] & t[7][byte(w>>56)]
}

// A pagodaFilter rules out positions from which its pagodas allow none of its
// endings. The zero value has no pagodas, and rules out nothing.
type pagodaFilter struct {
	endings []holeSet // nil if they are too many to list
	packed  []*packedPagodas
}

func (f *pagodaFilter) rulesOut(pegs holeSet) bool { return f.packed != nil && f.allowed(pegs) == 0 }

func (f *pagodaFilter) allowed(pegs holeSet) endingSet {
	allowed := endingSet(1)<<len(f.endings) - 1
	for _, p := range f.packed {
		if allowed &= p.allowed(pegs); allowed == 0 {
			break
		}
	}
	return allowed
}

// setEndings lists the endings of the plays that leave least to most pegs. Any of
// them can be continued until there is no jump, so only such endings are listed.
// If they are too many, the filter stays as it was: an earlier, wider range of
// endings is still right.
func (f *pagodaFilter) setEndings(s *shape, start, region holeSet, least, most int) {
	if most > maxEndingSize {
		return
	}
	endings := make([]holeSet, 0, maxEndings)
	for size := least; size <= most; size++ {
		for ending := range s.endings(region, size, s.class(start)) {
			if !s.open(ending).empty() {
				continue
			}
			if len(endings) == maxEndings {
				return
			}
			endings = append(endings, ending.byRow)
		}
	}
	if len(endings) != len(f.endings) {
		*f = pagodaFilter{endings: endings}
	}
}
