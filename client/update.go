package client

import (
	"context"
	"errors"
	"time"

	"github.com/tactus-go/tactus/internal/step"
	"github.com/tactus-go/tactus/session"
)

// maxRefillWait is how long Update keeps an old view on show for want of a snapshot in the new one.
const maxRefillWait = 500 * time.Millisecond

// table is a [Table] of any type.
type table interface {
	// merge takes in the entities that entered or changed, and notes those that left. The caller holds the lock.
	merge(*view) error
	// announce calls OnEnter and OnChange for what merge took in.
	announce()
	// prune removes the entities that left, but not those that a packet which is held for a tick came before.
	prune(heldFor uint64)
	// detach lets go of the view, and of all its entities.
	detach()
	// owned appends the player's entities as the server last sent them.
	owned(step.State, []stamp) (step.State, []stamp)
	figures() *stage
}

// Update is one frame. It brings the tables up to date, runs the handlers for
// what has arrived, and sends the inputs that are due. Entities enter and change
// before packets are handled, and leave after.
//
// Once the client has ended and everything has been passed on, it returns the
// reason, as a [*session.Error]. The tables keep what they last held.
func (c *Client) Update() error {
	if c.failure != nil {
		return c.failure
	}
	ended := c.Err() // read first, so that nothing that came before the end is missed
	c.frame, c.timeline.known, c.timeline.noted = time.Now(), false, false
	if err := c.passOn(ended != nil); err != nil {
		return c.fail(err)
	}
	if ended != nil {
		return ended
	}
	if c.shown != nil && c.shown.link.Cause() == nil {
		c.startFrame()
		if err := c.sampleInputs(); err != nil {
			return c.fail(err)
		}
	}
	for _, t := range c.tables {
		t.figures().present(false)
	}
	return nil
}

// Run calls Update 60 times a second, and then frame if it is not nil, until the
// session or ctx ends. It returns why.
func (c *Client) Run(ctx context.Context, frame func()) error {
	ticker := time.NewTicker(time.Second / 60)
	defer ticker.Stop()
	for {
		if err := c.Update(); err != nil {
			return err
		}
		if frame != nil {
			frame()
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (c *Client) passOn(ended bool) error {
	// One lock covers both, so that no entity leaves ahead of a packet that came before.
	c.mu.Lock()
	if !ended && c.awaitsRefill() {
		c.mu.Unlock()
		return nil
	}
	events, heldFor := c.takeEvents()
	err := c.merge()
	c.mu.Unlock()
	if err != nil {
		return err
	}
	c.announce()
	for _, e := range events {
		switch {
		case e.joined != nil:
			err = c.enter(e.joined)
		case e.notice != nil:
			e.notice()
		default:
			err = c.handle(e.packet)
		}
		if err != nil {
			return err
		}
	}
	for _, t := range c.tables {
		t.prune(heldFor)
	}
	return nil
}

// awaitsRefill reports whether the world on show has a new view, on a new connection, that is about
// to be whole. To enter it now would show empty tables. The caller holds the lock.
func (c *Client) awaitsRefill() bool {
	old, v := c.shown, c.view
	return old != nil && v != nil && v.link != old.link && v.Whole == 0 && c.frame.Sub(v.clock.epoch) < maxRefillWait &&
		v.View.GetKind() == old.View.GetKind() && v.View.GetKey() == old.View.GetKey()
}

func (c *Client) enter(v *view) error {
	c.show(v)
	if c.onJoin != nil {
		c.onJoin(v.world())
	}
	c.mu.Lock()
	err := c.merge()
	c.mu.Unlock()
	if err == nil {
		c.announce()
	}
	return err
}

func (c *Client) merge() error {
	if c.shown == nil {
		return nil
	}
	c.timeline.newest, c.timeline.heard, c.settledInput = c.shown.Tick, c.shown.Heard(), c.shown.SettledInput()
	for _, t := range c.tables {
		if err := t.merge(c.shown); err != nil {
			return err
		}
	}
	return nil
}

// announce runs the game's functions only when all tables are up to date, since one may read another.
func (c *Client) announce() {
	for _, t := range c.tables {
		t.figures().admit()
	}
	c.predictor.reconcile()
	for _, t := range c.tables {
		t.announce()
	}
}

func (c *Client) show(v *view) {
	for _, t := range c.tables {
		t.detach()
	}
	c.shown, c.timeline, c.predictor.prediction = v, timeline{}, prediction{}
	c.sampler.covered, c.sampler.presses = time.Time{}, nil
}

// fail ends the session for something that the client cannot go on from.
func (c *Client) fail(err error) error {
	cause, ok := errors.AsType[*session.Error](err)
	if !ok {
		cause = &session.Error{Code: session.ProtocolError, Reason: err.Error()}
	}
	c.failure = cause
	c.end(cause)
	return cause
}
