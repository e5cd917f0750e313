package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"puzzleq/solvers"
)

// streamConfigs lists the streams in the order in which they claim storage.
func (s *Store) streamConfigs() []jetstream.StreamConfig {
	ns := s.Namespace
	stream := func(name string, size solvers.Bytes, subjects ...string) jetstream.StreamConfig {
		config := jetstream.StreamConfig{
			Name:     strings.ToUpper(string(ns)) + "_" + name,
			Subjects: subjects,
			MaxBytes: int64(size),
			Discard:  jetstream.DiscardNew,
		}
		if s.Private {
			config.Storage = jetstream.MemoryStorage
		}
		return config
	}
	republish := func(from, to string) *jetstream.RePublish {
		return &jetstream.RePublish{Source: ns.Subject(from, "*"), Destination: ns.Subject(to, "{{wildcard(1)}}")}
	}

	batches := stream("BATCHES", 15*solvers.MiB, ns.Subject(batchesToken, "*"), ns.Subject(attemptsToken, ">"))
	batches.MaxMsgsPerSubject = 1
	batches.RePublish = republish(batchesToken, noticesToken)

	jobs := stream("JOBS", solvers.GiB)
	jobs.Retention = jetstream.WorkQueuePolicy
	for _, lane := range Lanes() {
		jobs.Subjects = append(jobs.Subjects, ns.Subject(jobsToken, string(lane), ">"))
	}

	inputs := stream("INPUTS", 2*solvers.GiB, ns.Subject(inputsToken, ">"))
	inputs.AllowDirect = true

	results := stream("RESULTS", 4*solvers.GiB, ns.Subject(resultsToken, "*"), ns.Subject(outputsToken, ">"))
	results.AllowDirect = true
	results.RePublish = republish(resultsToken, storedToken)

	return []jetstream.StreamConfig{batches, results, inputs, jobs}
}

// Repair creates again any stream that was deleted.
func (s *Store) Repair(ctx context.Context) error {
	_, err := s.ensureStreams(ctx)
	return err
}

// ensureStreams creates the streams that are missing. It never updates one that
// is in use, which would undo an operator's limits.
func (s *Store) ensureStreams(ctx context.Context) ([]jetstream.Stream, error) {
	configs := s.streamConfigs()
	streams, err := s.findStreams(ctx, configs)
	if err != nil {
		return nil, err
	}
	for i, want := range configs {
		if streams[i] == nil {
			continue
		}
		if err := checkSettings("stream "+want.Name, streamChecks(streams[i].CachedInfo().Config, want)); err != nil {
			return nil, err
		}
	}
	for i, want := range configs {
		if streams[i] == nil && s.Existing {
			return nil, Permanentf("%w in the namespace %q: the stream %s does not exist", ErrNoQueue, s.Namespace, want.Name)
		}
		if streams[i] == nil {
			if streams[i], err = s.createWithFairRoom(ctx, streams, want); err != nil {
				return nil, err
			}
		}
	}
	return streams, nil
}

// createWithFairRoom creates a stream beside the others, even on a small server.
// No call tells how much room there is, so an earlier stream may have taken too much,
// and is halved if it has never been used.
func (s *Store) createWithFairRoom(ctx context.Context, others []jetstream.Stream, config jetstream.StreamConfig) (jetstream.Stream, error) {
	const least = 256 << 10
	for mayHalve := true; ; {
		largest := slices.MaxFunc(others, func(a, b jetstream.Stream) int { return cmp.Compare(unusedRoom(a), unusedRoom(b)) })
		fair := int64(least)
		if mayHalve {
			fair = max(least, min(config.MaxBytes, unusedRoom(largest)/4))
		}
		stream, refusal := s.createStream(ctx, config, fair)
		if !errors.Is(refusal, errNoRoom) {
			return stream, refusal
		}
		// The room may have gone to this very stream.
		latest, err := s.findStreams(ctx, s.streamConfigs())
		if err != nil || !slices.EqualFunc(latest, others, sameUnusedRoom) {
			return nil, cmp.Or(err, errors.New("another process is creating the streams"))
		}
		if fair == least {
			return nil, refusal
		}
		halved := largest.CachedInfo().Config
		halved.MaxBytes /= 2
		err = s.call(ctx, func(ctx context.Context) error {
			stream, err := s.js.UpdateStream(ctx, halved)
			if err == nil {
				others[slices.Index(others, largest)] = stream
			}
			return err
		})
		mayHalve = err == nil // if this user lacks the right, less than a fair part will do
	}
}

func sameUnusedRoom(a, b jetstream.Stream) bool {
	return (a == nil) == (b == nil) && unusedRoom(a) == unusedRoom(b)
}

// unusedRoom is the max_bytes of a stream that exists and has never held a message.
func unusedRoom(stream jetstream.Stream) int64 {
	if stream == nil || stream.CachedInfo().State.LastSeq > 0 {
		return 0
	}
	return stream.CachedInfo().Config.MaxBytes
}

// findStreams takes one round trip, and leaves nil for a missing stream.
func (s *Store) findStreams(ctx context.Context, configs []jetstream.StreamConfig) ([]jetstream.Stream, error) {
	streams := make([]jetstream.Stream, len(configs))
	group, ctx := Pipeline(ctx)
	for i, config := range configs {
		group.Go(func() error {
			err := s.call(ctx, func(ctx context.Context) (err error) {
				streams[i], err = s.js.Stream(ctx, config.Name)
				return err
			})
			if errors.Is(err, jetstream.ErrStreamNotFound) {
				return nil
			}
			return err
		})
	}
	return streams, group.Wait()
}

var errNoRoom = Permanentf("the server has no room")

// createStream asks for less room or fewer replicas until the server agrees.
func (s *Store) createStream(ctx context.Context, config jetstream.StreamConfig, leastBytes int64) (stream jetstream.Stream, err error) {
	const cluster = 3
	config.Replicas = s.Replicas
	if s.Replicas == 0 && s.Conn.ConnectedClusterName() != "" {
		config.Replicas = cluster
	}
	for {
		err := s.call(ctx, func(ctx context.Context) (err error) {
			stream, err = s.js.CreateStream(ctx, config)
			return err
		})
		code := errorCode(err)
		noRoom := Classify(err) == Full || code == codeStreamTooLarge ||
			code == codeNoPeers && strings.Contains(err.Error(), "insufficient storage")
		tooManyReplicas := code == codeNotClustered || code == codeNoTier ||
			code == codeNoPeers && len(s.Conn.Servers()) < config.Replicas
		switch {
		case err == nil:
			return stream, nil
		case noRoom && config.MaxBytes > leastBytes:
			config.MaxBytes = max(config.MaxBytes/4, leastBytes)
		case tooManyReplicas && s.Replicas == 0 && config.Replicas > 1:
			config.Replicas = 1
		case noRoom:
			return nil, fmt.Errorf("%w for the stream %s; raise its or the account's JetStream storage limit: %w", errNoRoom, config.Name, err)
		case code == codeNotClustered:
			return nil, Permanentf("%d replicas were asked for, but %w", s.Replicas, ErrNotClustered)
		case code == codeNoTier:
			return nil, fmt.Errorf("the account needs JetStream limits for the tier R%d, or the queue another number of replicas: %w", max(config.Replicas, 1), err)
		case code == codeMaxStreams:
			return nil, fmt.Errorf("the queue needs 4 streams; raise the account's max_streams: %w", err)
		case code == codeSubjectsOverlap:
			return nil, fmt.Errorf("the stream %s needs the subjects %s; choose another namespace: %w", config.Name, strings.Join(config.Subjects, " "), err)
		default:
			return nil, fmt.Errorf("creating the stream %s: %w", config.Name, err)
		}
	}
}

// A settingCheck fails on a setting that would lose, strand or leak jobs.
type settingCheck struct {
	failed bool
	remedy string
}

func streamChecks(have, want jetstream.StreamConfig) []settingCheck {
	missesSubject := slices.ContainsFunc(want.Subjects, func(subject string) bool {
		return !slices.Contains(have.Subjects, subject)
	})
	checks := []settingCheck{
		{missesSubject, "subjects must include " + strings.Join(want.Subjects, " ")},
		// Whoever may create a missing stream could read others' jobs by these.
		{len(have.Subjects) > len(want.Subjects), "subjects must be only " + strings.Join(want.Subjects, " ")},
		{len(have.Sources) > 0, "sources must be unset"},
		{have.RePublish != nil && want.RePublish == nil, "republish must be unset"},

		{have.Retention != want.Retention, "retention must be " + want.Retention.String()},
		{have.Storage != want.Storage, "storage must be " + want.Storage.String()},
		{have.Discard != jetstream.DiscardNew, "discard must be new"},
		{have.MaxAge != 0, "max_age must be unlimited"},
		{have.MaxMsgsPerSubject > 0 && want.MaxMsgsPerSubject == 0, "max_msgs_per_subject must be unlimited"},
		{have.DiscardNewPerSubject, "discard_new_per_subject must be off"},
		{have.PersistMode == jetstream.AsyncPersistMode, "persist_mode must be default"},
		{have.AllowDirect && !want.AllowDirect, "allow_direct must be off"},
		{have.NoAck, "no_ack must be off"},
		{have.DenyPurge, "deny_purge must be off"},
		{have.SubjectTransform != nil, "subject_transform must be unset"},
	}
	if re := want.RePublish; re != nil {
		differs := have.RePublish == nil || *have.RePublish != *re
		checks = append(checks, settingCheck{differs, fmt.Sprintf("republish must go from %s to %s", re.Source, re.Destination)})
	}
	return checks
}

func checkSettings(what string, checks []settingCheck) error {
	var remedies []string
	for _, f := range checks {
		if f.failed {
			remedies = append(remedies, f.remedy)
		}
	}
	if remedies == nil {
		return nil
	}
	return Permanentf("the %s has settings that would lose or leak jobs: %s", what, strings.Join(remedies, "; "))
}
