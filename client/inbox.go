package client

import (
	"context"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
)

const (
	// maxInbox is how many bytes may wait for Update. Beyond it the stream is not read.
	maxInbox = 16 << 20
	// eventSize is what an event counts for, besides its payload.
	eventSize = 96
	// maxStandstill is how long anything waits for a view that has stopped filling, as when the world's Update keeps failing.
	maxStandstill = 2 * time.Second
)

// event is something for Update to pass on: a packet, a new view, or else a notice to run.
type event struct {
	packet wire.Packet
	fence  fence
	joined *view
	notice func()
}

// fence holds a packet back until its view is whole by a tick, and so has the entities that came before the packet.
type fence struct {
	view    *view // nil holds nothing
	tick    uint64
	arrived time.Time
}

type inbox struct {
	events  []event
	size    int
	emptied chan struct{}
}

func (in *inbox) add(e event) {
	in.events = append(in.events, e)
	in.size += eventSize + len(e.packet.Payload)
}

// holds returns for how much longer a fence may hold. The caller holds the lock.
func (c *Client) holds(f fence, now time.Time) time.Duration {
	v := f.view
	if v == nil || v != c.view || v.Whole >= f.tick || v.link.Cause() != nil || c.inbox.size >= maxInbox {
		return 0
	}
	return max(0, maxStandstill-min(now.Sub(f.arrived), now.Sub(v.changed)))
}

// takeEvents returns the events up to the first that is held, and the tick that holds it, or zero. The caller holds the lock.
func (c *Client) takeEvents() (events []event, heldFor uint64) {
	in := &c.inbox
	events, in.events = in.events, nil
	if i := slices.IndexFunc(events, func(e event) bool { return c.holds(e.fence, c.frame) > 0 }); i >= 0 {
		events, in.events, heldFor = events[:i:i], events[i:], events[i].fence.tick
	} else if c.view != nil {
		c.view.PacketsWait = false
	}
	for _, e := range events {
		in.size -= eventSize + len(e.packet.Payload)
	}
	signal(in.emptied)
	return events, heldFor
}

// awaitPackets waits until Update can pass on all that has arrived.
func (c *Client) awaitPackets(ctx context.Context) {
	c.mu.Lock()
	var last fence
	for _, e := range c.inbox.events {
		if e.fence.view != nil {
			last = e.fence
		}
	}
	c.mu.Unlock()
	c.await(ctx, func(now time.Time) time.Duration { return c.holds(last, now) })
}

// await waits for as long as a function says, and asks it again at each change to the view. It calls it with the lock held.
func (c *Client) await(ctx context.Context, longer func(now time.Time) time.Duration) {
	for ctx.Err() == nil && c.Err() == nil {
		c.mu.Lock()
		if c.viewChanged == nil {
			c.viewChanged = make(chan struct{})
		}
		wait, changed := longer(time.Now()), c.viewChanged
		c.mu.Unlock()
		if wait <= 0 {
			return
		}
		select {
		case <-changed:
		case <-time.After(wait):
		case <-c.Done():
		case <-ctx.Done():
		}
	}
}

// wakeWaiters tells await that the view has changed. The caller holds the lock.
func (c *Client) wakeWaiters() {
	if c.viewChanged != nil {
		close(c.viewChanged)
		c.viewChanged = nil
	}
}
