package main

import (
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"puzzleq/jobs/broker"
)

// host starts the broker of a worker that is given none.
func host(s settings, log zerolog.Logger) (*broker.Broker, error) {
	login, err := s.NATS.HostLogin()
	if err != nil {
		return nil, err
	}
	dir, err := s.storeDir()
	if err != nil {
		return nil, err
	}
	hosted, err := broker.Host(broker.Config{
		Listen: s.Puzzleq.Listen, StoreDir: dir, Log: log,
		Token: login.Token, User: login.User, Password: login.Password,
	})
	if err != nil {
		return nil, withRemedy(err)
	}
	log.Info().Str("url", hosted.URL).Str("store", dir).Msg("hosting the broker; use NATS_URL=" + hosted.URL)
	if hosted.Crashed {
		log.Warn().Msg("the last run did not stop cleanly; queued jobs will run in child processes")
	}
	return hosted, nil
}

// withRemedy adds the setting that mends an error of [broker.Host].
func withRemedy(err error) error {
	var remedy string
	switch inUse, isInUse := errors.AsType[*broker.InUseError](err); {
	case isInUse && inUse.URL == "":
		remedy = "join it with the NATS_URL that it prints"
	case isInUse:
		remedy = "join it with NATS_URL=" + inUse.URL
	case errors.Is(err, broker.ErrNoLogin), errors.Is(err, broker.ErrBadLogin):
		remedy = "set NATS_TOKEN, or NATS_USER and NATS_PASSWORD"
	case errors.As(err, new(*broker.ListenError)):
		remedy = "set PUZZLEQ_LISTEN to a free address of the form 127.0.0.1:4222, or NATS_URL to join a running broker"
	case errors.As(err, new(*broker.StoreError)):
		remedy = "set PUZZLEQ_STORE_DIR to a writable folder with room"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, remedy)
}
