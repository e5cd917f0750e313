package main

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"

	"puzzleq/cmd/internal/config"
	"puzzleq/jobs"
	"puzzleq/jobs/local"
)

// A session is a client, and the connection under it.
type session struct {
	*jobs.Client
	conn *nats.Conn // nil for a private broker, which ends with the process
}

func (s session) close() {
	if s.conn != nil {
		config.Disconnect(s.conn)
	}
}

// connectExisting opens the queue at NATS_URL, and fails rather than create it.
func (f brokerFlags) connectExisting(ctx context.Context, s settings, command string, client jobs.ClientConfig, notice func(line string)) (session, error) {
	if err := needBroker(s, command); err != nil {
		return session{}, err
	}
	queueConfig := s.Puzzleq.Queue(s.NATS)
	queueConfig.Existing = true
	return f.dial(ctx, s, queueConfig, f.clientConfig(s, client, notice))
}

func needBroker(s settings, command string) error {
	if s.NATS.URL == nil {
		return fmt.Errorf("%s needs NATS_URL, since a private broker ends with this process; start `worker`, which prints one", command)
	}
	return nil
}

// connect opens the queue at NATS_URL, or else starts a private broker and worker.
func (f brokerFlags) connect(ctx context.Context, s settings, client jobs.ClientConfig, notice func(line string)) (session, error) {
	queueConfig := s.Puzzleq.Queue(s.NATS)
	client = f.clientConfig(s, client, notice)
	if s.NATS.URL != nil {
		return f.dial(ctx, s, queueConfig, client)
	}
	work, err := s.Puzzleq.Worker()
	if err != nil {
		return session{}, err
	}
	config.LimitMemory(work.Memory)
	private, err := local.Start(ctx, local.Config{Worker: work, Client: client, LimitNames: queueConfig.LimitNames})
	if err != nil {
		return session{}, fromQueue(err)
	}
	return session{Client: private.Client}, nil
}

func (f brokerFlags) clientConfig(s settings, client jobs.ClientConfig, notice func(line string)) jobs.ClientConfig {
	client.Patience, client.MaxInput = f.Patience, s.Puzzleq.MaxInput
	if notice != nil {
		client.OnStall = func(cause error) { notice("waiting: " + config.WithRemedy(cause).Error()) }
	}
	return client
}

func (f brokerFlags) dial(ctx context.Context, s settings, queueConfig jobs.Config, client jobs.ClientConfig) (session, error) {
	conn, err := s.NATS.Connect(config.Submitter)
	if err != nil {
		return session{}, fromQueue(err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, f.Patience, fmt.Errorf("%w after %s for the queue to open", jobs.ErrStalled, f.Patience))
	defer cancel()
	queueConfig.OnStall = client.OnStall
	queue, err := jobs.Open(ctx, conn, queueConfig)
	if err != nil {
		conn.Close()
		return session{}, fromQueue(err)
	}
	return session{Client: jobs.NewClient(queue, client), conn: conn}, nil
}

// forEach passes each result on, in one variable that it reuses. It returns as
// soon as the results end in an error, by when their batch is closed. Their
// iterator may return much later, if it is reading a pipe.
func forEach(results jobs.Results, each func(*jobs.Result)) error {
	ended := make(chan error, 1)
	go func() {
		var result jobs.Result
		var err error
		for result, err = range results {
			if err != nil {
				ended <- err
				return
			}
			each(&result)
		}
		ended <- nil
	}()
	return fromQueue(<-ended)
}

// detach is [jobs.Client.Detach], but returns as soon as the batch fails, even if
// all is still reading a pipe.
func (s session) detach(ctx context.Context, batch jobs.Batch, all jobs.Jobs) (jobs.BatchID, error) {
	var id jobs.BatchID
	ended := make(chan error, 2)
	batch.OnAbort = func(err error) { ended <- err }
	go func() {
		var err error
		id, err = s.Detach(ctx, batch, all)
		ended <- err
	}()
	if err := <-ended; err != nil {
		return "", err
	}
	return id, nil
}
