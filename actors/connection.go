package actors

import (
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// maxDatagrams is how many of a connection's datagrams may wait in one mailbox. More are dropped.
const maxDatagrams = 256

// connection passes what arrives on one link to the session and datagram actors.
type connection struct {
	*link.Link
	node      *Node
	number    uint64 // in the order of opening
	addr      net.Addr
	place     *transport.Pass
	handshake *time.Timer
	datagrams atomic.Int32 // waiting for the datagram actor

	dialsAhead bool // set before it is bound

	// The session actor sets binding, and then closes bound.
	binding atomic.Pointer[binding]
	bound   chan struct{}
	// These belong to the goroutine that reads the stream. Refuse uses them while that waits in greet.
	greeted, confirmed, takesRelogin bool
	relogin                          chan struct{} // closed to ask for a login; nil once that is done
}

// binding is the session that a connection serves.
type binding struct {
	client  *client
	channel *link.Channel
}

// What a connection tells its session.
type (
	// frame is a packet, a request, or with control set, anything else that is numbered.
	frame struct {
		own
		binding
		control *wirepb.Control
		packet  wire.Packet
		request uint32
	}
	// welcomed says that the client has its new resume token.
	welcomed struct {
		own
		connection *connection
	}
	disconnected struct {
		own
		connection *connection
		cause      *session.Error
	}
)

func (c *connection) Control(control *wirepb.Control) error {
	if !c.greeted {
		c.greeted = true
		err := c.greet(control.GetHello())
		if c.binding.Load() != nil {
			c.place.Settle()
		}
		return err
	}
	b := c.binding.Load()
	if !c.confirmed {
		c.confirmed = true
		c.node.send(b.client.pid, &welcomed{connection: c})
	}
	switch r := control.GetRequest(); {
	case control.GetHello() != nil:
		return errSecondHello
	case control.GetReceipt() != nil:
		return b.channel.Confirm(c.Link, control.GetReceipt())
	case r != nil:
		packet := wire.Packet{Type: wire.TypeID(r.GetType()), Seen: wire.Moment(r.GetSeen()), Payload: r.GetPayload(), Request: true}
		return c.pass(&frame{packet: packet, request: r.GetRequest()})
	default:
		return c.pass(&frame{control: control})
	}
}

func (c *connection) Reliable(kind wire.Kind, body []byte) error {
	if !c.greeted {
		return errNoHello
	}
	if kind != wire.KindPacket {
		return wire.Unexpected(kind)
	}
	packet, err := wire.ParsePacket(body)
	if err != nil {
		return err
	}
	return c.pass(&frame{packet: packet})
}

// pass gives the session a frame, once there is a credit for it.
func (c *connection) pass(f *frame) error {
	if err := c.checkSize(f.packet); err != nil {
		return err
	}
	if err := c.screen(f); err != nil {
		return err
	}
	f.binding = *c.binding.Load()
	if len(f.client.credits) == maxFrames {
		c.node.counters.HeldFrames.Add(1)
	}
	select {
	case f.client.credits <- struct{}{}:
	case <-c.Closing():
		return nil
	}
	if !f.channel.Receive(c.Link, len(f.packet.Payload), func() { c.node.send(f.client.pid, f) }) {
		<-f.client.credits
	}
	return nil
}

func (c *connection) checkSize(p wire.Packet) error {
	if size, limit := len(p.Payload), c.node.config.Limits.MaxPacket; size > limit {
		return wire.TooLarge("Packet", uint64(size), limit)
	}
	return nil
}

// screen applies [wire.Bounds.Screen] to a packet for a service, and to a join's parameters.
// A world screens its own packets and inputs, since only it knows their types.
func (c *connection) screen(f *frame) error {
	var of protoreflect.MessageType
	payload := &f.packet.Payload
	if join := f.control.GetJoin(); join != nil {
		of, _ = protoregistry.GlobalTypes.FindMessageByURL(join.GetParamsType()) // nothing decodes an unknown type
		payload = &join.Params
	} else if route := c.node.routes[f.packet.Type]; route != nil {
		of = route.Packet
	}
	if of == nil {
		return nil
	}
	clean, zeroed, bad := wire.Bounds{Expansion: c.node.config.Limits.MaxExpansion}.Screen(of.Descriptor(), *payload)
	if bad != nil {
		return bad
	}
	*payload = clean
	c.node.counters.Drop(stats.NotFinite, zeroed)
	return nil
}

func (c *connection) Unreliable(kind wire.Kind, body []byte) (err error) {
	d := &datagram{connection: c, kind: kind}
	switch kind {
	case wire.KindReport:
		d.report, err = wire.ParseReport(body)
	case wire.KindUnreliablePacket:
		if d.sequence, d.packet, err = wire.ParseUnreliablePacket(body); err == nil {
			err = c.checkSize(d.packet)
		}
	default:
		err = wire.Unexpected(kind)
	}
	if err != nil {
		return err
	}
	if c.datagrams.Add(1) > maxDatagrams {
		c.datagrams.Add(-1)
		c.node.counters.Drop(stats.DatagramFlood, 1)
	} else {
		c.node.send(c.node.datagrams, d)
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
		c.node.send(b.client.pid, &disconnected{connection: c, cause: cause})
	}
}
