package client

import (
	"bytes"
	"time"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// Control, Reliable and Unreliable take the server's messages, on the connection's goroutines.
func (r *connection) Control(control *wirepb.Control) error {
	switch {
	case control.GetRedirect() != nil:
		return r.takeRedirect(control.GetRedirect())
	case control.GetWait() != nil:
		r.takeWait(control.GetWait())
		return nil
	case control.GetRelogin() != nil:
		return r.takeRelogin()
	case !isClosed(r.welcomed):
		return r.takeWelcome(control.GetWelcome())
	case control.GetReceipt() != nil:
		return r.channel.Confirm(control.GetReceipt().GetReceived())
	}
	r.channel.Receive(len(control.GetReply().GetPayload()))
	if approach := control.GetApproach(); approach != nil {
		select {
		case r.approaches <- approach.GetAddress():
		case <-r.Closing():
		}
		return nil
	}
	c := r.client
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case control.GetReply() != nil:
		c.takeReply(control.GetReply())
	case control.GetView() != nil:
		copied, err := replica.NewCopy(control.GetView())
		if err != nil {
			return err
		}
		copied.Blind = c.config.NoEntities
		c.view = &view{Copy: copied, link: r.Link, changed: time.Now(), clock: newClock(control.GetView())}
		c.inbox.add(event{joined: c.view})
		c.wakeWaiters()
	case control.GetPace() != nil && c.view != nil:
		c.view.clock.pace(control.GetPace().GetStride())
	case control.GetNodes() != nil:
		r.listed = listedBy(r.node, control.GetNodes().GetAddresses())
	case control.GetLeft() != nil:
		c.takeLeft(wire.Error(control.GetLeft()))
	}
	return nil
}

// takeLeft ends the present view. The caller holds the lock.
func (c *Client) takeLeft(cause *session.Error) {
	c.joins.wanted = false
	if c.view == nil {
		return
	}
	c.view = nil
	c.wakeWaiters()
	c.inbox.add(event{notice: func() {
		if c.show(nil); c.onLeave != nil {
			c.onLeave(cause)
		}
	}})
}

func (r *connection) Reliable(kind wire.Kind, body []byte) error {
	switch {
	case !isClosed(r.welcomed):
		return errNoWelcome
	case kind == wire.KindChanges:
		return r.snapshot(body, kind)
	case kind != wire.KindPacket:
		return wire.Unexpected(kind)
	}
	packet, err := wire.ParsePacket(body)
	if err != nil {
		return err
	}
	for !r.enqueue(packet) {
		select {
		case <-r.client.inbox.emptied:
		case <-r.Closing():
			return nil // it is not counted, so a resume brings it again
		}
	}
	r.channel.Receive(len(body))
	return nil
}

func (r *connection) enqueue(packet wire.Packet) bool {
	c := r.client
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inbox.size >= maxInbox {
		return false
	}
	e := event{packet: packet}
	if v := c.view; v != nil && v.link == r.Link {
		if v.PacketsWait = true; packet.Seen > 0 {
			e.fence = fence{view: v, tick: uint64(packet.Seen / wire.MomentsPerTick), arrived: time.Now()}
		}
	}
	c.inbox.add(e)
	return true
}

func (r *connection) Unreliable(kind wire.Kind, body []byte) error {
	switch kind {
	case wire.KindSnapshot:
		return r.snapshot(body, kind)
	case wire.KindUnreliablePacket:
		sequence, packet, err := wire.ParseUnreliablePacket(bytes.Clone(body))
		r.client.mu.Lock()
		defer r.client.mu.Unlock()
		if err == nil && sequence > r.newestUnreliable && r.client.inbox.size < maxInbox/2 {
			r.newestUnreliable = sequence
			r.client.inbox.add(event{packet: packet})
		}
		return err
	default:
		return wire.Unexpected(kind)
	}
}

func (r *connection) snapshot(body []byte, kind wire.Kind) error {
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	v := r.client.view
	if v == nil || v.link != r.Link {
		return nil
	}
	tick, ack := v.Tick, v.Ack
	apply := v.ApplySnapshot
	if kind == wire.KindChanges {
		apply = v.ApplyChanges
	}
	if err := apply(body); err != nil {
		return err
	}
	now := time.Now()
	if v.Tick > tick {
		r.client.snapshots++
		v.clock.observe(now, v.Tick, tick, v.Ack.Newest-ack.Newest, v.MovedFrom)
	} else if v.Ack.Newest > ack.Newest && v.afterChanges {
		v.clock.widen(v.Ack.Newest-ack.Newest, v.MovedFrom)
	}
	v.afterChanges = v.Tick > tick && kind == wire.KindChanges
	if kind == wire.KindChanges {
		v.changed = now
		r.client.wakeWaiters()
	}
	if v.reporter.owes(v.Ack, now) {
		r.client.report(v, now)
	}
	return nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
