package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/session"
)

const (
	// headStart is how long a redirect's node, or an address given to Connect, is tried alone.
	headStart = time.Second
	// Pauses between attempts are jittered, down to half of these.
	firstPause, shortPause, longPause = 100 * time.Millisecond, time.Second, 2 * time.Second
	// maxHops is how many redirects in a row are followed without a pause.
	maxHops = 8
)

// search tries nodes, and follows their redirects, until one welcomes the client.
// Many may be dialled at once, but only one connection at a time says hello.
type search struct {
	client *Client
	nodes  rota
	resume bool
	// persistent makes it go round the nodes until its context ends. Otherwise each gets one try.
	persistent bool
	// deadline, if set, ends a persistent search at the first attempt that is due after it.
	deadline time.Time
	// onSetback is called whenever the way to a welcome turns out not to be straight.
	onSetback func()
	// onBusy is called whenever a server turns the client away for now.
	onBusy func()

	race     race
	next     *time.Timer // for the next attempt
	attempts int
	hops     int
	backoff  backoff
	failures map[transport.Node]error // the latest of each
	// badTicket outlasts other failures, since it points to a fault in the cluster.
	badTicket *session.Error
}

func (c *Client) newSearch(onSetback func()) *search {
	return &search{
		client: c, onSetback: onSetback, onBusy: func() {}, race: newRace(c.dial), next: time.NewTimer(0), failures: map[transport.Node]error{},
	}
}

// run returns a connection that was welcomed. Its error is a refusal that is final, or else an [exhausted].
func (s *search) run(ctx context.Context) (*connection, error) {
	defer s.race.abandon()
	for ctx.Err() == nil && (s.persistent || len(s.failures) < len(s.nodes)) {
		select {
		case <-ctx.Done():
		case <-s.next.C:
			if s.persistent && !s.deadline.IsZero() && time.Until(s.deadline) <= 0 {
				return nil, s.giveUp(ctx)
			}
			s.onSetback()
			s.tryNext(ctx)
		case a := <-s.race.finished:
			if s.race.forget(a); a.err != nil {
				s.fail(a.node, a.err)
			} else if r, err := s.greet(ctx, a); r != nil || err != nil {
				return r, err
			}
		}
	}
	return nil, s.giveUp(ctx)
}

func (s *search) tryNext(ctx context.Context) {
	s.hops = 0
	s.attempts++
	s.next.Reset(s.pause())
	i := slices.IndexFunc(s.nodes, func(node transport.Node) bool {
		return s.persistent || s.failures[node] == nil && !s.race.isDialling(node)
	})
	if i >= 0 {
		s.start(ctx, lead{node: s.nodes[i]})
	}
}

func (s *search) start(ctx context.Context, to lead) {
	s.nodes.putLast(to.node)
	to.kind = cmp.Or(to.kind, s.client.fallback.kind())
	s.race.start(ctx, to)
}

func (s *search) pause() time.Duration {
	switch {
	case !s.persistent:
		return headStart
	case len(s.nodes) > 1 || s.attempts <= 1:
		return jitter(shortPause)
	default:
		return jitter(longPause)
	}
}

// follow goes where a node has sent the client, at once.
func (s *search) follow(ctx context.Context, to lead) {
	s.persistent = true // a cluster is there, and may take seconds to notice a dead node
	if s.hops++; s.hops > maxHops {
		s.fail(to.node, fmt.Errorf("connect to %s: %w", to.node, errTooManyHops))
		s.next.Reset(s.pause())
		return
	}
	s.start(ctx, to)
	s.next.Reset(headStart)
}

// move is follow, on the spare if that is open to the same node.
func (s *search) move(ctx context.Context, to lead, spare *attempt) {
	if spare == nil || spare.node != to.node {
		spare.hangUp()
		s.follow(ctx, to)
		return
	}
	s.nodes.putLast(to.node)
	s.race.enter(&attempt{lead: to, conn: spare.conn, spare: true})
	s.next.Reset(headStart)
}

// greet says hello. It returns neither a connection nor an error if the search goes on.
func (s *search) greet(ctx context.Context, a *attempt) (*connection, error) {
	r, err := s.client.greet(ctx, a, s.resume, s.giveUpSession)
	if err == nil {
		return r, nil
	}
	cause, _ := errors.AsType[*session.Error](err)
	err = fmt.Errorf("connect to %s: %w", a.node, err)
	switch {
	case r.redirect != nil:
		s.follow(ctx, *r.redirect)
	case cause == nil: // the context has ended
		s.fail(a.node, err)
	case a.spare:
		s.follow(ctx, a.lead)
	case cause.Code == session.BadTicket && a.ticket != nil:
		s.badTicket = cause
		s.follow(ctx, lead{node: a.node, kind: a.kind})
	case cause.Code == session.Lost && s.client.fallback.canReplace(r):
		s.onSetback()
		s.race.abandon()
		s.client.fallback.unanswered()
		s.start(ctx, lead{node: a.node})
		s.next.Reset(s.pause())
	case s.mayPass(cause):
		// The hello may have been taken, and a server refuses connections older than a session's latest.
		s.race.abandon()
		s.persistent = s.persistent || cause.Code == session.Busy
		if cause.Code == session.Busy && !s.deadline.IsZero() { // a player who is coming back does not hang back
			s.next.Reset(min(s.backoff.next(), time.Until(s.deadline)))
		} else {
			s.next.Reset(s.pause())
		}
		s.fail(a.node, err)
	default:
		return nil, err
	}
	return nil, nil //nolint:nilnil // the search goes on
}

// giveUpSession turns to logging in, after a refused resume.
func (s *search) giveUpSession() {
	s.onSetback()
	s.race.abandon()
	s.client.fallback.acquit()
	s.resume, s.attempts = false, 0
}

// mayPass reports whether a handshake that ended so is worth another try.
func (s *search) mayPass(cause *session.Error) bool {
	return passes(cause) || cause.Code == session.Shutdown && len(s.nodes) > 1 ||
		slices.Contains([]session.Code{session.Timeout, session.Internal, session.Busy, session.BadTicket}, cause.Code)
}

func (s *search) fail(node transport.Node, err error) {
	s.onSetback()
	s.client.fallback.acquit()
	s.failures[node] = err
	if isBusy(err) || transport.IsTurnedAway(err) {
		s.onBusy()
	}
	if !s.persistent {
		s.next.Reset(0)
	}
}

// exhausted says what went wrong at each node.
type exhausted struct{ error }

func (e exhausted) Unwrap() error { return e.error }

func (s *search) giveUp(ctx context.Context) error {
	for _, a := range s.race.abandon() {
		if s.failures[a.node] != nil {
			continue
		}
		if s.failures[a.node] = a.err; ctx.Err() == nil {
			s.failures[a.node] = fmt.Errorf("cannot connect to %s: it did not answer in time", a.node)
		}
	}
	var errs []error
	if s.badTicket != nil {
		errs = append(errs, s.badTicket)
	}
	for _, node := range s.nodes {
		errs = append(errs, s.failures[node])
	}
	if !errors.Is(errors.Join(errs...), ctx.Err()) {
		errs = append(errs, ctx.Err())
	}
	return exhausted{cmp.Or(errors.Join(errs...), error(link.ErrLost))}
}
