package eventtest

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// Conn is an [event.Conn] that keeps what it is given.
type Conn struct {
	Closed  *session.Error // or refused
	Credits int
	Welcome *wirepb.Welcome

	heard []string
}

// Heard returns the control messages since it was last called, as in "Welcome View Reply(1) Reply(2,busy)".
func (c *Conn) Heard() string {
	heard := strings.Join(c.heard, " ")
	c.heard = nil
	return heard
}

// Send ignores all but control messages.
func (c *Conn) Send(message []byte) {
	control, err := wire.ParseControl(message[1:])
	if wire.Kind(message[0]) != wire.KindControl || err != nil {
		return
	}
	_, name, _ := strings.Cut(fmt.Sprintf("%T", control.GetMessage()), "_")
	if reply := control.GetReply(); reply.GetError() != nil {
		name += fmt.Sprintf("(%d,%s)", reply.GetRequest(), reply.GetError().GetCode())
	} else if reply != nil {
		name += fmt.Sprintf("(%d)", reply.GetRequest())
	}
	c.heard, c.Welcome = append(c.heard, name), cmp.Or(control.GetWelcome(), c.Welcome)
}

// Close keeps the first cause.
func (c *Conn) Close(cause *session.Error) { c.Closed = cmp.Or(c.Closed, cause) }

// Refuse closes.
func (c *Conn) Refuse(cause *session.Error) { c.Close(cause) }

// Cause returns Closed.
func (c *Conn) Cause() *session.Error { return c.Closed }

// Allow panics where a real connection would block.
func (c *Conn) Allow(frames int) {
	c.Credits += frames
	if c.Credits > event.MaxFrames {
		panic("a connection was given more credits than it can hold")
	}
}

// Bind does nothing.
func (*Conn) Bind(*event.Actor, *link.Channel) {}

// SendWelcome sends it as it is.
func (c *Conn) SendWelcome(w *wirepb.Welcome) {
	c.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Welcome{Welcome: w}}))
}

// OnLane is false.
func (*Conn) OnLane() bool { return false }

// DialsAhead is true.
func (*Conn) DialsAhead() bool { return true }

// RTT is zero.
func (*Conn) RTT() time.Duration { return 0 }

// HasDatagrams is false.
func (*Conn) HasDatagrams() bool { return false }

// Behind is false.
func (*Conn) Behind() bool { return false }

// SendUnreliablePacket does nothing.
func (*Conn) SendUnreliablePacket([]byte) {}

// SendSnapshot does nothing.
func (*Conn) SendSnapshot(_, _ []byte) {}
