package actors

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

const (
	minWindow = 256 << 10
	// roomForReceipts is for what a client's window does not count: hours of them, at one a second.
	roomForReceipts = 64 << 10
)

// Serve runs a connection, and returns when it has closed.
func (n *Node) Serve(conn transport.Conn) {
	<-n.open
	limits := n.Limits
	c := &connection{
		node: n, number: n.Opened.Add(1), addr: conn.RemoteAddr(), transport: conn.Kind(), place: transport.PassOf(conn),
		credits: make(chan struct{}, event.MaxFrames), answered: make(chan struct{}, 1),
	}
	maxFrame := max(limits.MaxPacket+wire.PacketOverhead, wire.MaxHello)
	c.Link = link.New(conn, link.Config{
		MaxFrame:   maxFrame,
		ReadAhead:  n.window() + maxFrame + roomForReceipts,
		MaxQueued:  limits.MaxQueuedBytes + wire.MaxServerFrame, // the session's own bound comes first
		Rate:       link.Rate{Messages: limits.PacketRate, Bytes: limits.ByteRate},
		MaxSilence: patience.Silence,
		Untrusted:  true,
		Counters:   n.Counters,
		OnBeat:     c.onBeat,
		OnClose:    c.onClose,
	})
	c.handshake = time.AfterFunc(limits.HandshakeTimeout, func() {
		c.Close(&session.Error{Code: session.Timeout, Reason: fmt.Sprintf("No handshake within %v", limits.HandshakeTimeout)})
	})
	defer c.handshake.Stop()
	if refusal := n.admit(c); refusal != nil {
		c.Close(refusal)
	} else {
		defer n.dismiss(c)
	}
	cause := c.Run(c)
	n.Counters.Close(string(cause.Code))
	n.Log.Debug("connection closed", "address", c.addr.String(), "code", cause.Code, "reason", cause.Reason)
}

// window is how many bytes a client sends before it waits for a receipt: enough for its rate at a round trip
// of 250 ms. The server reads that far ahead of a session that is held up, and so still hears the client's pings.
func (n *Node) window() int { return max(n.Limits.ByteRate/4, minWindow) }

func (n *Node) admit(c *connection) *session.Error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if refusal := cmp.Or(c.place.Refusal(), n.hungUp); refusal != nil {
		return refusal
	}
	n.connections[c] = struct{}{}
	n.connected.Add(1)
	n.Counters.Connections.Add(1)
	return nil
}

func (n *Node) dismiss(c *connection) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.connections, c)
	n.Counters.Connections.Add(-1)
	n.connected.Done()
}

func (n *Node) hangUp(cause *session.Error) {
	n.mu.Lock()
	connections := n.connections
	n.connections, n.hungUp = nil, cause
	n.mu.Unlock()
	for c := range connections {
		c.Close(cause)
	}
}
