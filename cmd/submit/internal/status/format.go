package status

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"puzzleq/jobs"
)

// none stands for a figure that does not apply.
const none = "-"

func number[N int | uint64](n N) string { return humanize.Comma(int64(n)) }

func batches(n int) string { return english.Plural(n, "batch", "") }

// perSecond writes a rate in the unit that needs no leading zeros.
func perSecond(rate float64) string {
	switch {
	case rate >= 10:
		return number(int(math.Round(rate))) + "/s"
	case rate >= 1 || rate == 0:
		return fmt.Sprintf("%.2g/s", rate)
	case rate >= 1.0/60:
		return fmt.Sprintf("%.2g/min", rate*60)
	default:
		return fmt.Sprintf("%.2g/h", rate*3600)
	}
}

// percent rounds down, so that 100% means all.
func percent(share float64) string { return fmt.Sprintf("%d%%", int(100*share+1e-9)) }

// seconds is duration for the API's unit. It ends at a century, short of overflow.
func seconds(s float64) string { return duration(time.Duration(min(s, 3e9) * float64(time.Second))) }

// duration writes a duration in its two largest units, as in "3m05s".
func duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch d = max(d, 0).Round(time.Second); {
	case d == 0:
		return "<1s"
	case d < time.Minute:
		return d.String()
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < day:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%dd%02dh", d/day, d%day/time.Hour)
	}
}

// storeName is a stream's name without its namespace, as in "jobs".
func storeName(store jobs.StoreStatus) string {
	return strings.ToLower(store.Stream[strings.LastIndex(store.Stream, "_")+1:])
}

// used is the share of its limit that a store holds.
func used(store jobs.StoreStatus) float64 { return share(store.Bytes, store.MaxBytes) }

// share is part over whole, from 0 to 1.
func share[N ~int | ~int64 | ~float64](part, whole N) float64 {
	if whole <= 0 {
		return 0
	}
	return min(float64(part)/float64(whole), 1)
}
