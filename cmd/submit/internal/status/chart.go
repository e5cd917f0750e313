package status

import (
	"fmt"
	"math"
	"time"
)

// A chart has a column for each few seconds of the history.
type chart struct {
	Title, Top string // Top labels the height of the plot
	Columns    []column
}

type column struct {
	Known           bool
	Height, Ceiling float64 // as shares of the plot's
	Label           string
}

// charts plots the throughput, and the busy slots against all slots.
func (v View) charts(now time.Time) [2]chart {
	const width = 5 * time.Second
	means := make([]sample, historySpan/width)
	rate, busy := chart{Title: "Throughput"}, chart{Title: "Busy slots"}
	rate.Columns, busy.Columns = make([]column, len(means)), make([]column, len(means))

	// Columns keep to the clock, so that one does not change once it is past.
	if v.Stale == nil {
		now = v.Taken
	}
	first := now.Truncate(width).Add(width - historySpan)
	var peak sample
	for i := range means {
		from := first.Add(time.Duration(i) * width)
		means[i], rate.Columns[i].Known = v.history.mean(from, from.Add(width))
		peak.rate, peak.slots = max(peak.rate, means[i].rate), max(peak.slots, means[i].slots)
	}
	rate.Top, busy.Top = "peak "+perSecond(peak.rate), "of "+number(int(math.Round(peak.slots)))
	for i, mean := range means {
		if rate.Columns[i].Known {
			at := mean.from.Format(time.TimeOnly)
			rate.Columns[i] = column{true, share(mean.rate, peak.rate), 0, at + ": " + perSecond(mean.rate)}
			busy.Columns[i] = column{true, share(mean.busy, peak.slots), share(mean.slots, peak.slots), fmt.Sprintf("%s: %.0f of %.0f", at, mean.busy, mean.slots)}
		}
	}
	return [2]chart{rate, busy}
}
