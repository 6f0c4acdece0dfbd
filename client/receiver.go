package client

import (
	"bytes"
	"time"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxInbox is how many bytes may wait for Update. Beyond it the stream is not read.
	maxInbox = 16 << 20
	// eventSize is what an event counts for, besides its payload.
	eventSize = 96
)

// event is something for Update to pass on: a packet, a new view, or else a notice to run.
type event struct {
	packet wire.Packet
	joined *view
	notice func()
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

func (in *inbox) take() []event {
	events := in.events
	in.events, in.size = nil, 0
	signal(in.emptied)
	return events
}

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
		c.view = &view{Copy: copied, link: r.Link, filled: make(chan struct{}), clock: newClock(control.GetView())}
		c.inbox.add(event{joined: c.view})
		signal(c.viewArrived)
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
	for !r.client.enqueue(packet) {
		select {
		case <-r.client.inbox.emptied:
		case <-r.Closing():
			return nil // it is not counted, so a resume brings it again
		}
	}
	r.channel.Receive(len(body))
	return nil
}

func (c *Client) enqueue(packet wire.Packet) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inbox.size >= maxInbox {
		return false
	}
	c.inbox.add(event{packet: packet})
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
		v.clock.observe(now, v.Tick, tick, v.Ack.Newest-ack.Newest)
	}
	if kind == wire.KindChanges && !isClosed(v.filled) {
		close(v.filled)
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
