package client

import (
	"context"
	"errors"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// table is a [Table] of any type.
type table interface {
	// refresh takes in the entities that entered or changed, and notes those that left.
	refresh(*view) error
	// prune removes the entities that left, or all of them.
	prune(all bool)
	// predict applies a new input.
	predict(input sentInput)
}

// Update is one frame. It brings the tables up to date, runs the handlers for
// what has arrived, and sends the inputs that are due. Entities enter and change
// before packets are handled, and leave after.
//
// Once the session has ended and everything has been passed on, it returns the
// reason, as a [*session.Error]. The tables keep what they last held.
func (c *Client) Update() error {
	ended := c.Err() // read first, so that nothing that came before the end is missed
	c.frame = time.Now()
	c.mu.Lock()
	events := c.inbox.take()
	c.mu.Unlock()

	if err := c.passOn(events); err != nil {
		return c.fail(err)
	}
	if ended != nil {
		return ended
	}
	if c.shown != nil {
		c.startFrame()
		if err := c.sampleInputs(); err != nil {
			return c.fail(err)
		}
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

func (c *Client) passOn(events []event) error {
	if err := c.refresh(); err != nil {
		return err
	}
	for _, e := range events {
		var err error
		switch {
		case e.joined != nil:
			c.show(e.joined)
			if c.onJoin != nil {
				c.onJoin(e.joined.world())
			}
			err = c.refresh()
		case e.left != nil:
			c.show(nil)
			if c.onLeave != nil {
				c.onLeave(e.left)
			}
		default:
			err = c.handle(e.packet)
		}
		if err != nil {
			return err
		}
	}
	for _, t := range c.tables {
		t.prune(false)
	}
	return nil
}

func (c *Client) refresh() error {
	for _, t := range c.tables {
		if c.shown == nil {
			break
		}
		if err := t.refresh(c.shown); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) show(v *view) {
	for _, t := range c.tables {
		t.prune(true)
	}
	c.shown, c.sampler.covered = v, time.Time{}
}

// startFrame records that the player is shown the newest snapshot, unless the last frame was interpolated.
func (c *Client) startFrame() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if v := c.shown; !v.clock.takeUsed() {
		v.seen = wire.Moment(v.Tick * wire.MomentsPerTick)
	}
}

// fail ends the session for something that the client cannot go on from.
func (c *Client) fail(err error) error {
	cause, ok := errors.AsType[*session.Error](err)
	if !ok {
		cause = &session.Error{Code: session.ProtocolError, Reason: err.Error()}
	}
	c.link.Close(cause)
	return cause
}
