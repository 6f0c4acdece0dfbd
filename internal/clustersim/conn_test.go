package clustersim

import (
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// conn is a connection between a client and a node: the node's [event.Conn].
type conn struct {
	node     *node
	client   *client
	number   uint64
	up, down pipe
	broken   bool // nothing more arrives at either end

	cause   *session.Error
	session *event.Actor
	channel *link.Channel
	credits int
	world   *event.Actor // that its datagrams are routed to
}

func (c *conn) HasDatagrams() bool          { return true }
func (c *conn) SendUnreliablePacket([]byte) {}
func (c *conn) SendSnapshot(_, _ []byte)    {}
func (c *conn) Behind() bool                { return true }
func (c *conn) RTT() time.Duration          { return 0 }
func (c *conn) DialsAhead() bool            { return true }
func (c *conn) OnLane() bool                { return false }
func (c *conn) Cause() *session.Error       { return c.cause }
func (c *conn) Refuse(cause *session.Error) { c.Close(cause) }

func (c *conn) Bind(session *event.Actor, channel *link.Channel) {
	c.session, c.channel = session, channel
	c.node.s.observeBind(c)
}

func (c *conn) Allow(frames int) {
	if c.credits == 0 {
		c.node.s.stir()
	}
	if c.credits += frames; c.credits > event.MaxFrames {
		c.node.s.fail([]string{c.client.id}, "%s may have %d frames on their way", c.client.id, c.credits)
	}
}

func (c *conn) Send(message []byte) {
	if c.cause != nil || c.node.dead {
		return
	}
	s, message := c.node.s, slices.Clone(message)
	s.push(&c.down, s.upTo(s.weather.link), func() bool {
		if control, err := wire.ParseControl(message[1:]); err == nil && !c.broken {
			c.client.receive(c, control)
		}
		return true
	})
}

func (c *conn) SendWelcome(w *wirepb.Welcome) {
	c.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Welcome{Welcome: w}}))
}

func (c *conn) Close(cause *session.Error) {
	if c.cause != nil {
		return
	}
	c.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Close{Close: wire.Cause(cause)}}))
	c.cause, c.node.conns = cause, slices.DeleteFunc(c.node.conns, func(other *conn) bool { return other == c })
	if c.session != nil {
		c.node.Send(c.session, event.Disconnected{Conn: c, Cause: cause})
	}
}

// toNode carries something of the client's, which waits while arrive reports false.
func (c *conn) toNode(arrive func() bool) {
	n := c.node
	n.s.push(&c.up, n.s.upTo(n.s.weather.link), func() bool {
		return c.broken || c.cause != nil || n.dead || !n.paused && n.open && arrive()
	})
}

func (c *conn) hello(a *event.Attach, ticket []byte) {
	n := c.node
	c.toNode(func() bool {
		if ticket != nil {
			opened, refusal := n.players.Tickets.Check(ticket, n.s.now)
			if refusal != nil {
				c.Close(refusal)
				return true
			}
			if n.seen < opened.GetRevision() {
				return false
			}
		}
		a.Conn, a.Number = c, c.number
		n.Send(n.Directory, a)
		return true
	})
}

func (c *conn) frame(f event.Frame) {
	c.toNode(func() bool {
		if c.credits == 0 {
			return false
		}
		c.credits--
		f.Conn = c
		c.node.Send(c.session, &f)
		return true
	})
}

func (c *conn) receipt(received uint64) {
	c.toNode(func() bool {
		c.node.Send(c.session, event.Welcomed{Conn: c})
		if err := c.channel.Confirm(c, &wirepb.Receipt{Received: received}); err != nil {
			c.node.s.fail([]string{c.client.id}, "the receipt of %s is refused: %v", c.client.id, err)
		}
		return true
	})
}

// hangUp also keeps new connections out.
func (n *node) hangUp(cause *session.Error) {
	n.hungUp = true
	for _, c := range slices.Clone(n.conns) {
		c.Close(cause)
	}
}
