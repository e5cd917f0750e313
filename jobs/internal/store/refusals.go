package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// refusals are what the server denies the connection as a whole, as after a
// reload of its users. They answer no request, so only the connection's error
// handler hears of them.
type refusals struct {
	mu           sync.Mutex
	login        error
	loginAt      time.Time
	subscription *deniedSubscription // one of them; a needed one, if any is
}

type deniedSubscription struct {
	subject, queue string
	needed         bool // the queue cannot work without it
	cause          error
}

var (
	loginErrors  = []error{nats.ErrAuthorization, nats.ErrAuthExpired, nats.ErrAuthRevoked, nats.ErrAccountAuthExpired}
	deniedFormat = regexp.MustCompile(`Violation for Subscription to "(\S+)"(?: using queue "(\S+)")?`)
)

// watchRefusals adds to the connection's error handler.
func (s *Store) watchRefusals() {
	next := s.Conn.ErrorHandler()
	s.Conn.SetErrorHandler(func(conn *nats.Conn, subscription *nats.Subscription, err error) {
		s.noteRefusal(err)
		if next != nil {
			next(conn, subscription, err)
		}
	})
}

func (s *Store) noteRefusal(err error) {
	r := &s.refusals
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(loginErrors, err) {
		r.login, r.loginAt = rewordedError{fmt.Sprintf("%v: %v", ErrLoginRefused, err), errors.Join(ErrLoginRefused, ErrNoAnswer, err)}, time.Now()
	}
	denied := s.parseDenial(err)
	if denied != nil && (r.subscription == nil || denied.needed && !r.subscription.needed) {
		r.subscription = denied
		s.resubscribeWhenAllowed(denied, time.Second/2)
	}
}

// parseDenial returns nil unless err denies one of this queue's subscriptions.
func (s *Store) parseDenial(err error) *deniedSubscription {
	if !errors.Is(err, nats.ErrPermissionViolation) {
		return nil
	}
	match := deniedFormat.FindStringSubmatch(err.Error())
	if match == nil {
		return nil
	}
	denied := &deniedSubscription{subject: match[1], queue: match[2], cause: lacksPermission(err)}
	rest, inNamespace := strings.CutPrefix(denied.subject, string(s.Namespace)+".")
	token, _, _ := strings.Cut(rest, ".")
	inbox := s.Conn.NewInbox()
	switch {
	case strings.HasPrefix(denied.subject, inbox[:strings.LastIndex(inbox, ".")+1]):
		denied.needed = true
	case inNamespace && token == storedToken: // a feed goes on by reading the stream
		return nil
	case inNamespace:
		denied.needed = token == noticesToken || token == lanesToken || token == workersToken
	case token != "$SRV":
		return nil
	}
	return denied
}

func lacksPermission(violation error) error {
	return fmt.Errorf("the NATS user lacks a permission: %w", violation)
}

// resubscribeWhenAllowed tries a subscription after longer and longer pauses.
// The server never restores one that it has dropped, and only a new connection
// renews the library's own inbox. That renews every subscription, so any other
// that is still denied is then reported again.
func (s *Store) resubscribeWhenAllowed(denied *deniedSubscription, pause time.Duration) {
	const maxPause = 8 * time.Second
	time.AfterFunc(pause, func() {
		if s.Conn.IsClosed() || s.deniedSubscription() != denied {
			return
		}
		if !s.maySubscribe(denied) {
			s.resubscribeWhenAllowed(denied, min(2*pause, maxPause))
			return
		}
		s.refusals.mu.Lock()
		s.refusals.subscription = nil
		s.refusals.mu.Unlock()
		_ = s.Conn.ForceReconnect() // fails only on a closed connection
	})
}

func (s *Store) maySubscribe(denied *deniedSubscription) bool {
	before := s.Conn.LastError()
	subscription, err := s.Conn.QueueSubscribeSync(denied.subject, denied.queue)
	if err != nil || subscription.Unsubscribe() != nil || s.Ping(context.Background()) != nil {
		return false
	}
	return s.violationSince(before) == nil
}

func (s *Store) deniedSubscription() *deniedSubscription {
	s.refusals.mu.Lock()
	defer s.refusals.mu.Unlock()
	return s.refusals.subscription
}

// Denial names a subscription that the queue needs, for as long as the server
// denies it.
func (s *Store) Denial() error {
	if denied := s.deniedSubscription(); denied != nil && denied.needed {
		return denied.cause
	}
	return nil
}

// deniedSince names a permission that the server has denied since an earlier
// error, which the server reports apart from the request that it refused.
func (s *Store) deniedSince(earlier, otherwise error) error {
	if err := s.Denial(); err != nil {
		return err
	}
	violation := s.violationSince(earlier)
	if denied := s.parseDenial(violation); violation == nil || denied != nil && !denied.needed {
		return otherwise
	}
	return lacksPermission(violation)
}

func (s *Store) violationSince(earlier error) error {
	if last := s.Conn.LastError(); errors.Is(last, nats.ErrPermissionViolation) && !errors.Is(last, earlier) {
		return last
	}
	return nil
}

// NoAnswer returns [ErrNoAnswer], in the server's words if it refuses the login.
func (s *Store) NoAnswer() error {
	const recent = 5 * time.Second // each attempt to reconnect is refused anew
	r := &s.refusals
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.login != nil && time.Since(r.loginAt) < recent {
		return r.login
	}
	return ErrNoAnswer
}
