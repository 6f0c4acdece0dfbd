package client

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/session"
)

// maxRenewals is for how many reconnect timeouts after a drop a busy server makes the timeout start again.
const maxRenewals = 3

// OnDrop sets a function for Update to call when the connection is lost, and the
// client starts trying to get it back. Meanwhile reliable packets wait, and no inputs are sampled.
// A move to another node of a cluster is not a drop, unless it fails.
func (c *Client) OnDrop(dropped func(cause *session.Error)) { c.onDrop = dropped }

// OnReconnect sets a function for Update to call when the connection is back. If the
// session was not resumed, as after a server's crash, the packets that were on their
// way are lost; the player is the same, and keeps its seat if the server has it.
func (c *Client) OnReconnect(reconnected func(resumed bool)) { c.onReconnect = reconnected }

// connect returns the client's first connection.
func (c *Client) connect(ctx context.Context) (*connection, error) {
	s := c.newSearch(func() {})
	s.nodes.add(c.given...)
	s.deadline = time.Now().Add(busyPatience) // also for redirects that lead nowhere
	r, err := s.run(ctx)
	if _, refused := errors.AsType[*session.Error](err); err != nil && !refused {
		err = unreachable{err}
	}
	return r, err
}

// unreachable gives a code to an error that no server has sent.
type unreachable struct{ error }

func (u unreachable) Unwrap() []error {
	return []error{&session.Error{Code: session.Unreachable, Reason: u.Error()}, u.error}
}

// stayConnected replaces each connection that ends, until the client ends for good.
func (c *Client) stayConnected(r *connection) {
	defer close(c.stopped)
	for r != nil {
		spare := c.attend(r)
		if cause, ended := errors.AsType[*session.Error](c.Err()); ended {
			r.channel.Flush()
			r.Close(cause)
		}
		cause := r.Cause()
		if cause.Code == session.Moved {
			cause = link.ErrLost // it did not say where
		}
		if !passes(cause) {
			c.end(cause)
		}
		if <-r.finished; c.Err() != nil {
			spare.hangUp()
			return
		}
		r = c.reconnect(r, cause, spare)
	}
}

// passes reports whether a connection that ended so is worth replacing.
func passes(cause *session.Error) bool {
	return cause.Code == session.Lost || cause.Code == session.Overflow || cause.Code == session.Moved
}

// reconnect returns the connection that follows old, or ends the client. It uses or closes the spare, which may be nil.
func (c *Client) reconnect(old *connection, cause *session.Error, spare *attempt) *connection {
	ctx, cancel := context.WithCancel(c.alive)
	defer cancel()
	deadline := time.AfterFunc(math.MaxInt64, cancel)
	defer deadline.Stop()
	var dropped time.Time
	drop := sync.OnceFunc(func() {
		c.noteDrop(old, cause)
		dropped = time.Now()
		deadline.Reset(c.config.ReconnectTimeout)
	})

	if cause.Code == session.Lost && old.redirect == nil {
		c.fallback.lost(old)
	}
	s := c.newSearch(drop)
	s.persistent, s.resume = true, cause.Code != session.Overflow
	s.onBusy = func() {
		if time.Since(dropped)/maxRenewals < c.config.ReconnectTimeout {
			deadline.Reset(c.config.ReconnectTimeout)
		}
	}
	others := slices.Concat(old.listed, c.given)
	rand.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] }) // so that a dead node's clients spread out
	s.nodes.add(old.node)
	s.nodes.add(others...)
	if old.redirect != nil {
		s.move(ctx, *old.redirect, spare)
	} else {
		spare.hangUp()
		drop()
		s.next.Reset(jitter(firstPause))
	}

	r, err := s.run(ctx)
	if _, ranOut := errors.AsType[exhausted](err); ranOut {
		c.end(cmp.Or(s.badTicket, link.ErrLost))
	} else if refusal, ok := errors.AsType[*session.Error](err); ok {
		c.end(refusal)
	}
	return r
}

// noteDrop tells the game that the connection is lost, or ends a client that does not reconnect.
func (c *Client) noteDrop(old *connection, cause *session.Error) {
	if c.config.ReconnectTimeout < 0 {
		c.end(cause)
	}
	if old.moving.Store(false); c.Err() != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox.add(event{notice: func() {
		if c.onDrop != nil {
			c.onDrop(cause)
		}
	}})
}
