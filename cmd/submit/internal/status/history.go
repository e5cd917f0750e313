package status

import (
	"slices"
	"time"

	"puzzleq/jobs"
)

// historySpan is how far back the charts reach.
const historySpan = 5 * time.Minute

// A sample is what the workers did between two polls.
type sample struct {
	from, to    time.Time
	rate        float64 // puzzles a second
	busy, slots float64
}

// A history has the oldest sample first.
type history []sample

// extend returns a copy that reaches to the view after. It leaves a gap where
// there was no poll, since nothing is known of that time.
func (h history) extend(before, after View) history {
	h = slices.DeleteFunc(slices.Clone(h), func(s sample) bool { return after.Taken.Sub(s.to) > historySpan })
	elapsed := after.Taken.Sub(before.Taken)
	if elapsed > before.pause()+slowestPoll {
		return h
	}
	s := sample{from: before.Taken, to: after.Taken}
	earlier := before.finishedBy()
	for name, now := range after.finishedBy() {
		// A worker that only missed the last poll would add all that it has ever solved.
		if then, known := earlier[name]; known && now > then {
			s.rate += float64(now-then) / elapsed.Seconds()
		}
	}
	for _, worker := range after.Workers {
		s.busy += float64(worker.Busy)
		s.slots += float64(worker.Concurrency)
	}
	return append(h, s)
}

// finishedBy counts puzzles by their worker's name, which the workers of one
// process share.
func (v View) finishedBy() map[string]uint64 {
	puzzles := make(map[string]uint64, len(v.Workers))
	for _, worker := range v.Workers {
		puzzles[worker.Name] += worker.Puzzles
	}
	return puzzles
}

// mean averages the samples over a period, and reports whether it has any.
func (h history) mean(from, to time.Time) (mean sample, known bool) {
	var covered float64
	for _, s := range h {
		if overlap := min(s.to.Sub(from), to.Sub(s.from), s.to.Sub(s.from), to.Sub(from)).Seconds(); overlap > 0 {
			covered += overlap
			mean.rate += s.rate * overlap
			mean.busy += s.busy * overlap
			mean.slots += s.slots * overlap
		}
	}
	if covered == 0 {
		return sample{from: from, to: to}, false
	}
	return sample{from, to, mean.rate / covered, mean.busy / covered, mean.slots / covered}, true
}

// smoothRates gives each batch the mean of its last few rates. That of a batch
// with a slot or two doubles and halves from one poll to the next.
func (v *View) smoothRates(earlier map[jobs.BatchID][]float64) {
	const polls = 8
	v.rates = map[jobs.BatchID][]float64{}
	for i := range v.Batches {
		batch := &v.Batches[i]
		past := earlier[batch.ID]
		rates := append(slices.Clone(past[max(len(past)-polls+1, 0):]), batch.Rate)
		var sum float64
		for _, rate := range rates {
			sum += rate
		}
		if left := batch.Total - batch.Done; sum > 0 && left > 0 && len(v.Workers) > 0 {
			v.rates[batch.ID] = rates
			batch.Rate = sum / float64(len(rates))
			batch.SecondsLeft = float64(left) / batch.Rate
		}
	}
}

// Rate is the puzzles that the workers recently finished in a second.
func (v View) Rate() float64 {
	const recent = 10 * time.Second
	if len(v.Workers) == 0 {
		return 0
	}
	mean, known := v.history.mean(v.Taken.Add(-recent), v.Taken)
	if !known {
		for _, batch := range v.Batches {
			mean.rate += batch.Rate
		}
	}
	return mean.rate
}
