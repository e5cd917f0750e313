package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A Pause is a consumer that an operator has paused. It lets pulls run out as an
// empty one does, so only its settings show it.
type Pause struct {
	Source Source    `json:"source"`
	Until  time.Time `json:"until"`
}

func (p Pause) Error() string {
	return fmt.Sprintf("the consumer %s is paused until %s", p.Source, p.Until.UTC().Format(time.RFC3339))
}

// Pauses lists the paused consumers of some packs, in order. It leaves out one
// that cannot be read, since a worker's pulls meet any other fault.
func (s *Store) Pauses(ctx context.Context, queued map[Address]int) []Pause {
	if s.Private {
		return nil
	}
	var pauses []Pause
	listed := map[Source]bool{}
	for address := range queued {
		if src := address.Source(); !listed[src] {
			listed[src], pauses = true, append(pauses, Pause{Source: src})
		}
	}
	group, ctx := Pipeline(ctx)
	for i := range pauses {
		group.Go(func() error {
			var consumer jetstream.Consumer
			err := s.call(ctx, func(ctx context.Context) (err error) {
				consumer, err = s.jobs.Consumer(ctx, pauses[i].Source.String())
				return err
			})
			if err == nil && consumer.CachedInfo().Paused {
				pauses[i].Until = *consumer.CachedInfo().Config.PauseUntil
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	pauses = slices.DeleteFunc(pauses, func(p Pause) bool { return p.Until.IsZero() })
	slices.SortFunc(pauses, func(a, b Pause) int { return strings.Compare(a.Source.String(), b.Source.String()) })
	return pauses
}
