package store

import (
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Errors that callers tell apart.
var (
	ErrNoAnswer     = errors.New("the broker does not answer")
	ErrLoginRefused = errors.New("the broker refuses the login")
	ErrNoJetStream  = errors.New("the server has no JetStream")
	ErrUnavailable  = errors.New("JetStream does not answer")
	ErrNoQueue      = errors.New("there is no queue")
	ErrNotClustered = errors.New("the server is not in a cluster")
)

// A Class says what to do about an error.
type Class int

const (
	// Transient errors pass by themselves, as during an election. Any error
	// that the table does not know is tried again too, and shown if it lasts.
	Transient Class = iota
	// Full errors pass when someone makes room.
	Full
	// Permanent errors need a change of settings.
	Permanent
)

// The server's error codes that are told apart from their class.
const (
	codeNoPeers           jetstream.ErrorCode = 10005
	codeNoLeader          jetstream.ErrorCode = 10008
	codeMaxConsumers      jetstream.ErrorCode = 10026
	codeMaxStreams        jetstream.ErrorCode = 10027
	codeSubjectsOverlap   jetstream.ErrorCode = 10065
	codeNotClustered      jetstream.ErrorCode = 10074
	codeFilterOverlaps    jetstream.ErrorCode = 10100
	codeNoTier            jetstream.ErrorCode = 10120
	codeStreamTooLarge    jetstream.ErrorCode = 10122
	codeWrongLastSequence jetstream.ErrorCode = 10164 // as a cluster says it
)

// serverErrors sorts the errors that our calls can meet. Each has the start of
// the server's text, which a test compares with nats-server's own list.
var serverErrors = map[jetstream.ErrorCode]struct {
	class Class
	text  string
}{
	10004: {Transient, "incomplete results"},
	10005: {Transient, "{err}"}, // no suitable peers
	10007: {Transient, "JetStream cluster not assigned"},
	10008: {Transient, "JetStream system temporarily unavailable"},
	10009: {Transient, "JetStream cluster can not handle request"},
	10014: {Transient, "consumer not found"},
	10058: {Transient, "stream name already in use"}, // another process won the race
	10059: {Transient, "stream not found"},
	10071: {Transient, "wrong last sequence"},
	10118: {Transient, "stream is offline"},
	10119: {Transient, "consumer is offline"},
	10148: {Transient, "consumer already exists"},
	10163: {Transient, "expected last sequence per subject temporarily"},
	10164: {Transient, "wrong last sequence"},
	10167: {Transient, "too many requests"},
	10194: {Transient, "stream is offline"},
	10195: {Transient, "consumer is offline"},

	10002: {Full, "resource limits exceeded for account"},
	10023: {Full, "insufficient resources"},
	10028: {Full, "insufficient memory resources"},
	10047: {Full, "insufficient storage resources"},
	10077: {Full, "{err}"}, // a stream's limit, or a failed write to disk

	10003: {Permanent, "bad request"},
	10025: {Permanent, "invalid JSON"},
	10026: {Permanent, "maximum consumers limit reached"},
	10027: {Permanent, "maximum number of streams reached"},
	10035: {Permanent, "account not found"},
	10039: {Permanent, "JetStream not enabled for account"},
	10052: {Permanent, "{err}"}, // an invalid stream
	10054: {Permanent, "message size exceeds maximum allowed"},
	10065: {Permanent, "subjects overlap with an existing stream"},
	10074: {Permanent, "replicas > 1 not supported"},
	10076: {Permanent, "JetStream not enabled"},
	10099: {Permanent, "multiple non-filtered consumers"},
	10100: {Permanent, "filtered consumer not unique"},
	10109: {Permanent, "invalid operation on sealed stream"},
	10113: {Permanent, "account requires a stream config to have max bytes"},
	10120: {Permanent, "no JetStream default or applicable tiered limit"},
	10121: {Permanent, "consumer max ack pending exceeds"},
	10122: {Permanent, "stream max bytes exceeds account limit"},
	10125: {Permanent, "consumer max request batch exceeds"},
	10185: {Permanent, "JetStream minimum api level required"},
}

// Classify sorts an error.
func Classify(err error) Class {
	_, permanent := errors.AsType[permanentError](err)
	if permanent || errors.Is(err, nats.ErrPermissionViolation) ||
		errors.Is(err, nats.ErrConnectionClosed) || errors.Is(err, nats.ErrMaxPayload) {
		return Permanent
	}
	return serverErrors[errorCode(err)].class
}

func errorCode(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Permanentf returns an error that [Store.Retry] does not try again.
func Permanentf(format string, args ...any) error {
	return permanentError{fmt.Errorf(format, args...)}
}

// A rewordedError has a text for users, and still matches the library's error.
type rewordedError struct {
	text  string
	cause error
}

func (e rewordedError) Error() string { return e.text }
func (e rewordedError) Unwrap() error { return e.cause }

// reword leaves only the server's own words of a refusal, and says what it
// means that nothing serves a request.
func (s *Store) reword(err error) error {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		if api.ErrorCode == codeNoLeader {
			err = errors.Join(err, ErrUnavailable)
		}
		return rewordedError{fmt.Sprintf("%s (error %d)", api.Description, api.ErrorCode), err}
	}
	switch {
	case errors.Is(err, nats.ErrDisconnected): // a forced reconnection cut the request off
		return s.NoAnswer()
	case !errors.Is(err, nats.ErrNoResponders) && !errors.Is(err, jetstream.ErrNoStreamResponse):
		return err
	case s.api != jetstream.DefaultAPIPrefix:
		return fmt.Errorf("%w at %s>", ErrUnavailable, s.api)
	default:
		return ErrUnavailable
	}
}

// detectNoJetStream names the cause of a first call that nothing serves. Later, or
// in a domain, that may only mean that a server or a leaf node's hub is restarting.
func (s *Store) detectNoJetStream(err error) error {
	if errors.Is(err, ErrUnavailable) && errorCode(err) == 0 && s.api == jetstream.DefaultAPIPrefix ||
		errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return permanentError{ErrNoJetStream}
	}
	return err
}
