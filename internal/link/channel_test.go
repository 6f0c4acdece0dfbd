package link

import (
	"net"
	"testing"
	"testing/synctest"

	"github.com/tactus-go/tactus/internal/wire"
)

func TestNothingPassesAChannelThatHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		a, b, c := start(near), start(far), NewChannel(100)
		if err := c.Attach(a.Link, 0, func(uint64) {}); err != nil {
			t.Fatal(err)
		}
		c.Receive(a.Link, 1)
		c.End(ErrClosed)
		c.Report() // it owes a receipt, and has no link

		if c.Send([]byte{byte(wire.KindPacket)}) {
			t.Error("it took a message")
		}
		if c.Receive(a.Link, 1) {
			t.Error("it counted a frame")
		}
		if c.Attach(b.Link, 0, func(uint64) {}) == nil {
			t.Error("it moved to another link")
		}
		if cause := <-b.ended; cause.Code != ErrClosed.Code {
			t.Errorf("the peer was told %v", cause)
		}
	})
}
