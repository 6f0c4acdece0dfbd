package client

import (
	"context"
	"time"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// firstSnapshotWait is how long Join waits for a world that has let it in but sends nothing.
const firstSnapshotWait = 2 * time.Second

// World describes a world that the client has joined.
type World struct {
	Kind, Key string
	// Rates are per second.
	TickRate, SnapshotRate, InputRate int
}

// view is one stay in a world. The client's lock guards it.
type view struct {
	*replica.Copy
	filled   chan struct{} // closed at the first snapshot
	clock    clock
	reporter reporter
	seen     wire.Moment // what the player was last shown
}

func (v *view) world() World {
	return World{
		Kind: v.View.GetKind(), Key: v.View.GetKey(),
		TickRate: int(v.View.GetTickRate()), SnapshotRate: int(v.View.GetSnapshotRate()), InputRate: int(v.View.GetInputRate()),
	}
}

// Join takes a seat in a world of the given kind, which the server starts if need
// be. When it returns, the next Update fills the tables. A refusal is a
// [*session.Error]. If ctx ends first, the client ends up in no world.
func (c *Client) Join(ctx context.Context, kind string) error {
	err := c.request(ctx, func(id uint32) *wirepb.Control {
		return &wirepb.Control{Message: &wirepb.Control_Join{Join: &wirepb.Join{Request: id, Kind: wire.Text(kind)}}}
	})
	if err != nil {
		if ctx.Err() != nil {
			c.link.Send(wire.Control(leaveRequest(0)))
		}
		return err
	}
	c.mu.Lock()
	v := c.view
	c.mu.Unlock()
	if v != nil {
		select {
		case <-v.filled:
		case <-time.After(firstSnapshotWait):
		case <-c.Done():
		case <-ctx.Done():
		}
	}
	return nil
}

// Leave gives up the client's seat, if it has one. The session goes on.
func (c *Client) Leave(ctx context.Context) error { return c.request(ctx, leaveRequest) }

func leaveRequest(id uint32) *wirepb.Control {
	return &wirepb.Control{Message: &wirepb.Control_Leave{Leave: &wirepb.Leave{Request: id}}}
}

func (c *Client) request(ctx context.Context, build func(id uint32) *wirepb.Control) error {
	reply := make(chan *session.Error, 1)
	c.mu.Lock()
	c.lastRequest++
	id := c.lastRequest
	c.requests[id] = reply
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.requests, id)
	}()

	c.link.Send(wire.Control(build(id)))
	var failure *session.Error
	select {
	case failure = <-reply:
	case <-c.Done():
		if failure = c.link.Cause(); len(reply) > 0 { // the answer came first
			failure = <-reply
		}
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if failure != nil {
		return failure
	}
	return nil
}

// OnJoin sets a function for Update to call when the client enters a world, before any of its entities.
func (c *Client) OnJoin(joined func(World)) { c.onJoin = joined }

// OnLeave sets a function for Update to call when the client is out of a world
// again, after the tables have emptied.
func (c *Client) OnLeave(left func(cause *session.Error)) { c.onLeave = left }

// World returns the world that the tables show, and whether there is one.
func (c *Client) World() (World, bool) {
	if c.shown == nil {
		return World{}, false
	}
	return c.shown.world(), true
}

// WorldTime estimates what the world's clock read on the server at the last Update.
func (c *Client) WorldTime() time.Duration {
	if c.shown == nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown.clock.arriving(c.frame) + c.link.RTT()/2
}
