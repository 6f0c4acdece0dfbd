package actors

import (
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// connection passes what arrives on one link to the session and datagram actors. It is an [event.Conn].
type connection struct {
	*link.Link
	node      *Node
	number    uint64 // in the order of opening
	addr      net.Addr
	transport transport.Kind
	place     *transport.Pass
	handshake *time.Timer
	credits   chan struct{} // holds one for each frame that it may pass on
	datagrams atomic.Int32  // waiting for the datagram actor

	binding  atomic.Pointer[binding]
	answered chan struct{} // gets one when a hello is accepted, or may be followed by another
	// These belong to the goroutine that reads the stream. Others read the first two only once that has handed them over.
	hello     *wirepb.Hello
	offer     lane.Offer // zero without a lane
	confirmed bool
}

// binding is the session that a connection serves.
type binding struct {
	session *event.Actor
	channel *link.Channel
}

func (c *connection) Control(control *wirepb.Control) error {
	b := c.binding.Load()
	if b == nil {
		return c.greet(control.GetHello())
	}
	if !c.confirmed {
		c.confirmed = true
		c.node.send(b.session, event.Welcomed{Conn: c})
	}
	switch r := control.GetRequest(); {
	case control.GetHello() != nil:
		return errSecondHello
	case control.GetReceipt() != nil:
		return b.channel.Confirm(c, control.GetReceipt())
	case r != nil:
		packet := wire.Packet{Type: wire.TypeID(r.GetType()), Seen: wire.Moment(r.GetSeen()), Payload: r.GetPayload(), Request: true}
		packet.Gaps = r.GetGaps()[:min(len(r.GetGaps()), wire.MaxGaps)]
		return c.pass(&event.Frame{Conn: c, Packet: packet, Request: r.GetRequest()})
	default:
		return c.pass(&event.Frame{Conn: c, Control: control})
	}
}

func (c *connection) Reliable(kind wire.Kind, body []byte) error {
	if c.binding.Load() == nil {
		return errNoHello
	}
	if kind != wire.KindPacket {
		return wire.Unexpected(kind)
	}
	packet, err := wire.ParsePacket(body)
	if err != nil {
		return err
	}
	return c.pass(&event.Frame{Conn: c, Packet: packet})
}

// pass gives the session a frame, once there is a credit for it.
func (c *connection) pass(f *event.Frame) error {
	if err := c.checkSize(f.Packet); err != nil {
		return err
	}
	if err := c.screen(f); err != nil {
		return err
	}
	if len(c.credits) == 0 {
		c.node.Counters.HeldFrames.Add(1)
	}
	select {
	case <-c.credits:
		c.node.send(c.binding.Load().session, f)
	case <-c.Closing():
	}
	return nil
}

func (c *connection) Allow(frames int) {
	for range frames {
		c.credits <- struct{}{}
	}
}

func (c *connection) checkSize(p wire.Packet) error {
	if size, limit := len(p.Payload), c.node.Limits.MaxPacket; size > limit {
		return wire.TooLarge("Packet", uint64(size), limit)
	}
	return nil
}

// screen applies [wire.Bounds.Screen] to a packet for a service, and to a join's parameters.
// A world screens its own packets and inputs, since only it knows their types.
func (c *connection) screen(f *event.Frame) error {
	var of protoreflect.MessageType
	payload := &f.Packet.Payload
	if join := f.Control.GetJoin(); join != nil {
		of, _ = protoregistry.GlobalTypes.FindMessageByURL(join.GetParamsType()) // nothing decodes an unknown type
		payload = &join.Params
	} else if route := c.node.config.Routes[f.Packet.Type]; route != nil {
		of = route.Packet
	}
	if of == nil {
		return nil
	}
	clean, zeroed, bad := wire.Bounds{Expansion: c.node.Limits.MaxExpansion}.Screen(of.Descriptor(), *payload)
	if bad != nil {
		return bad
	}
	*payload = clean
	c.node.Counters.Drop(stats.NotFinite, zeroed)
	return nil
}

func (c *connection) Unreliable(kind wire.Kind, body []byte) (err error) {
	d := newDatagram(c, kind, body)
	switch kind {
	case wire.KindReport:
		d.Report, err = wire.ParseReport(d.body)
	case wire.KindUnreliablePacket:
		if d.sequence, d.Packet, err = wire.ParseUnreliablePacket(d.body); err == nil {
			err = c.checkSize(d.Packet)
		}
	default:
		err = wire.Unexpected(kind)
	}
	if err != nil {
		return err
	}
	if c.datagrams.Add(1) > maxDatagrams {
		c.datagrams.Add(-1)
		c.node.Counters.Drop(stats.DatagramFlood, 1)
	} else {
		c.node.send(c.node.Datagrams, d)
	}
	return nil
}

func (c *connection) onBeat() {
	if b := c.binding.Load(); b != nil {
		b.channel.Report()
	}
}

func (c *connection) onClose(cause *session.Error) {
	if b := c.binding.Load(); b != nil {
		c.node.send(b.session, event.Disconnected{Conn: c, Cause: cause})
	}
}
