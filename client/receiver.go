package client

import (
	"errors"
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

// event is something for Update to pass on: a packet, or a change of world.
type event struct {
	packet wire.Packet
	joined *view
	left   *session.Error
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
	select {
	case in.emptied <- struct{}{}:
	default:
	}
	return events
}

// receiver takes the server's messages, on the connection's goroutines.
type receiver struct {
	*Client
	newestUnreliable uint64
}

func (r *receiver) Control(control *wirepb.Control) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.welcome == nil:
		return r.greet(control.GetWelcome())
	case control.GetReply() != nil:
		if reply := r.requests[control.GetReply().GetRequest()]; reply != nil {
			delete(r.requests, control.GetReply().GetRequest())
			reply <- wire.Error(control.GetReply().GetError())
		}
	case control.GetView() != nil:
		copied, err := replica.NewCopy(control.GetView())
		if err != nil {
			return err
		}
		r.view = &view{Copy: copied, filled: make(chan struct{}), clock: newClock(control.GetView())}
		r.inbox.add(event{joined: r.view})
	case control.GetLeft() != nil:
		r.view = nil
		r.inbox.add(event{left: wire.Error(control.GetLeft())})
	}
	return nil
}

func (r *receiver) greet(welcome *wirepb.Welcome) error {
	if welcome == nil {
		return wire.Malformed("handshake", errors.New("the server's first control message must be a welcome"))
	}
	if welcome.GetVersion() != wire.Version {
		return wire.WrongVersion(wire.Version, welcome.GetVersion())
	}
	r.welcome = welcome
	close(r.welcomed)
	r.link.Ping()
	return nil
}

func (r *receiver) Reliable(kind wire.Kind, body []byte) error {
	switch kind {
	case wire.KindChanges:
		return r.snapshot(body, kind)
	case wire.KindPacket:
		packet, err := wire.ParsePacket(body)
		for err == nil && !r.enqueue(packet) {
			select {
			case <-r.inbox.emptied:
			case <-r.Done():
				return nil
			}
		}
		return err
	default:
		return wire.Unexpected(kind)
	}
}

func (r *receiver) enqueue(packet wire.Packet) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.inbox.size >= maxInbox {
		return false
	}
	r.inbox.add(event{packet: packet})
	return true
}

func (r *receiver) Unreliable(kind wire.Kind, body []byte) error {
	switch kind {
	case wire.KindSnapshot:
		return r.snapshot(body, kind)
	case wire.KindUnreliablePacket:
		sequence, packet, err := wire.ParseUnreliablePacket(body)
		r.mu.Lock()
		defer r.mu.Unlock()
		if err == nil && sequence > r.newestUnreliable && r.inbox.size < maxInbox/2 {
			r.newestUnreliable = sequence
			r.inbox.add(event{packet: packet})
		}
		return err
	default:
		return wire.Unexpected(kind)
	}
}

func (r *receiver) snapshot(body []byte, kind wire.Kind) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	v := r.view
	if v == nil {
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
		r.snapshots++
		v.clock.observe(now, v.Tick, tick, v.Ack.Newest-ack.Newest)
	}
	if kind == wire.KindChanges && !isClosed(v.filled) {
		close(v.filled)
	}
	if v.reporter.owes(v.Ack, now) {
		r.report(v, now)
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
