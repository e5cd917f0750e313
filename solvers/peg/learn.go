package peg

import (
	"context"
	"math"
	"slices"
)

const (
	sampleSize = 512
	// maxPacked and maxCandidates keep the pagodas within a search's overhead.
	maxPacked     = 10
	maxCandidates = 192
	// New pagodas repay their cost if they rule out this share of a sample's endings.
	minGain = 0.2
)

// A sample keeps positions at even steps from a stream of unknown length.
type sample struct {
	kept     []holeSet
	halvings int
	skip     int
}

func (s *sample) add(pegs holeSet) {
	if s.skip--; s.skip < 0 {
		s.keep(pegs)
	}
}

func (s *sample) keep(pegs holeSet) {
	if len(s.kept) == 2*sampleSize {
		for i := range sampleSize {
			s.kept[i] = s.kept[2*i]
		}
		s.kept = s.kept[:sampleSize]
		s.halvings++
	}
	s.kept = append(s.kept, pegs)
	s.skip = 1<<s.halvings - 1
}

// take returns the sample and starts a new one.
func (s *sample) take() []holeSet {
	kept := s.kept
	*s = sample{}
	return kept
}

// A sampled position is one on which the search spent time, with the endings
// that the pagodas so far allow it.
type sampled struct {
	pegs    holeSet
	allowed endingSet
}

// A candidate is a pagoda with each example's weight above the least.
type candidate struct {
	*tabulatedPagoda
	weights []uint8
}

// learn adds the pagodas that would have ruled out most of a sample, by greedy
// set cover. The program must have no cuts or narrowed bounds.
func (f *pagodaFilter) learn(ctx context.Context, lp *linearProgram, sample []holeSet, trials int) {
	if len(f.packed) == maxPacked {
		return
	}
	var examples []sampled
	for _, pegs := range sample {
		if allowed := f.allowed(pegs); allowed != 0 {
			examples = append(examples, sampled{pegs, allowed})
		}
	}
	candidates := f.propose(ctx, lp, examples, min(trials, len(examples)))
	if len(candidates) == 0 {
		return
	}
	var chosen [pagodasPerWord]*tabulatedPagoda
	total := 0.0
	for i := range chosen {
		best, gain := mostUseful(candidates, examples)
		for j := range examples {
			examples[j].allowed &= best.allowed[best.weights[j]]
		}
		chosen[i], total = best.tabulatedPagoda, total+gain
	}
	if total >= minGain*float64(len(examples)) {
		f.packed = append(f.packed, pack(chosen))
	}
}

func mostUseful(candidates []candidate, examples []sampled) (best candidate, bestGain float64) {
	best = candidates[0]
	for _, c := range candidates {
		if gain := c.gain(examples); gain > bestGain {
			best, bestGain = c, gain
		}
	}
	return best, bestGain
}

// gain sums the share of its endings that each example would lose.
func (c candidate) gain(examples []sampled) (gain float64) {
	for i, e := range examples {
		if lost := e.allowed &^ c.allowed[c.weights[i]]; lost != 0 {
			gain += float64(lost.count()) / float64(e.allowed.count())
		}
	}
	return gain
}

// propose tries some of the examples for a pagoda that rules out one of their endings.
func (f *pagodaFilter) propose(ctx context.Context, lp *linearProgram, examples []sampled, trials int) (candidates []candidate) {
	for trial := 0; trial < trials && len(candidates) < maxCandidates && ctx.Err() == nil; trial++ {
		e := examples[trial*len(examples)/trials]
		allowed := slices.Collect(holeSet(e.allowed).all())
		ending := f.endings[allowed[trial%len(allowed)]]
		proof, result := lp.solve(e.pegs, ending)
		if result != infeasible {
			continue
		}
		w, ok := proof.round(lp, e.pegs, ending)
		if !ok {
			continue
		}
		c := candidate{tabulate(w, f.endings), make([]uint8, len(examples))}
		for i, e := range examples {
			c.weights[i] = uint8(w.weigh(e.pegs) - c.least)
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// round scales a certificate down to a pagoda by which pegs weigh less than ending.
func (c *certificate) round(lp *linearProgram, pegs, ending holeSet) (w pagoda, ok bool) {
	const maxWeight = 34
	for largest := 1.0; largest <= maxWeight; largest++ {
		for hole, weight := range c.weights[:lp.holes] {
			w[hole] = int8(math.Round(float64(weight) / certificateScale * largest))
		}
		if w.weigh(pegs) < w.weigh(ending) && w.valid(lp.moves) {
			return w, true
		}
	}
	return w, false
}
