package status

import (
	"fmt"
	"net/http"
)

// serveMetrics writes Prometheus's text format itself. They are all gauges, and
// that project's library would slow every start of submit.
func (s *site) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	view := s.watcher.View()
	if view.Stale != nil { // an autoscaler must not act on old figures
		http.Error(w, "the figures are out of date: the broker is away or does not answer", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	describe := func(name, help string) {
		fmt.Fprintf(w, "# HELP puzzleq_fleet_%[1]s %[2]s\n# TYPE puzzleq_fleet_%[1]s gauge\n", name, help)
	}
	gauge := func(name, help string, value float64) {
		describe(name, help)
		fmt.Fprintf(w, "puzzleq_fleet_%s %g\n", name, value)
	}
	t := view.Totals()
	gauge("backlog_puzzles", "Puzzles that are queued or running.", float64(t.Backlog))
	gauge("wanted_slots", "Slots that would finish the backlog in a minute, at most one for each puzzle.", float64(t.WantedSlots))
	gauge("active_batches", "Batches that are neither finished nor cancelled.", float64(t.Active))
	gauge("workers", "Workers that answer.", float64(t.Workers))
	gauge("troubled_workers", "Workers that say they cannot work.", float64(t.Troubled))
	gauge("slots", "Puzzles that the workers can solve at once.", float64(t.Slots))
	gauge("busy_slots", "Puzzles that they are solving.", float64(t.Busy))
	var longest float64
	if len(view.Running) > 0 {
		longest = view.Running[0].Seconds
	}
	gauge("longest_running_seconds", "The age of the oldest running puzzle.", longest)

	describe("store_used_ratio", "The share of its limit in bytes that a stream holds; 0 if it has none.")
	for _, store := range view.Stores {
		fmt.Fprintf(w, "puzzleq_fleet_store_used_ratio{store=%q} %g\n", storeName(store), used(store))
	}
}
