package actors

import (
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

const (
	// maxFrames is how many of a client's frames may be read but not completed.
	// Beyond it the stream is not read, and the transport slows the client.
	maxFrames = 32
	// maxDatagrams is how many of a client's datagrams may wait in mailboxes. More are dropped.
	maxDatagrams = 256
)

// client is one connection, as all the actors know it. It passes what arrives to
// the session and datagram actors.
type client struct {
	*link.Link
	node      *Node
	session   *actor.PID
	credits   chan struct{} // holds one for each frame that has not completed
	datagrams atomic.Int32
}

func (c *client) Control(control *wirepb.Control) error {
	c.pass(&controlFrame{Control: control})
	return nil
}

func (c *client) Reliable(kind wire.Kind, body []byte) error {
	if kind != wire.KindPacket {
		return wire.Unexpected(kind)
	}
	packet, err := wire.ParsePacket(body)
	if err != nil {
		return err
	}
	if size, limit := len(packet.Payload), c.node.limits.MaxPacket; size > limit {
		return wire.TooLarge("Packet", uint64(size), limit)
	}
	c.pass(&packetFrame{client: c, packet: packet})
	return nil
}

func (c *client) pass(frame any) {
	select {
	case c.credits <- struct{}{}:
		c.node.send(c.session, frame)
	case <-c.Closing():
	}
}

// complete returns the credits of n frames.
func (c *client) complete(n int) {
	for range n {
		<-c.credits
	}
}

func (c *client) Unreliable(kind wire.Kind, body []byte) (err error) {
	d := &datagram{client: c, kind: kind}
	switch kind {
	case wire.KindReport:
		d.report, err = wire.ParseReport(body)
	case wire.KindUnreliablePacket:
		d.sequence, d.packet, err = wire.ParseUnreliablePacket(body)
	default:
		err = wire.Unexpected(kind)
	}
	if err != nil {
		return err
	}
	if c.datagrams.Add(1) > maxDatagrams {
		d.drop(stats.DatagramFlood)
	} else {
		c.node.send(c.node.datagrams, d)
	}
	return nil
}
