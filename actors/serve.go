package actors

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// maxSilence is how long a client may send nothing, not even a ping.
const maxSilence = 8 * time.Second

const (
	minWindow = 256 << 10
	// roomForReceipts is for what a client's window does not count: hours of them, at one a second.
	roomForReceipts = 64 << 10
)

// Serve runs a connection, and returns when it has closed.
func (n *Node) Serve(conn transport.Conn) {
	<-n.open
	limits := n.config.Limits
	c := &connection{node: n, number: n.opened.Add(1), addr: conn.RemoteAddr(), place: transport.PassOf(conn), bound: make(chan struct{})}
	c.relogin = make(chan struct{})
	maxFrame := max(limits.MaxPacket+wire.PacketOverhead, wire.MaxHello)
	c.Link = link.New(conn, link.Config{
		MaxFrame:   maxFrame,
		ReadAhead:  n.window() + maxFrame + roomForReceipts,
		MaxQueued:  limits.MaxQueuedBytes + wire.MaxServerFrame, // the session's own bound comes first
		Rate:       link.Rate{Messages: limits.PacketRate, Bytes: limits.ByteRate},
		MaxSilence: maxSilence,
		Untrusted:  true,
		Counters:   n.counters,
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
	n.counters.Close(string(cause.Code))
	n.log.Debug("connection closed", "address", c.addr.String(), "code", cause.Code, "reason", cause.Reason)
}

// window is how many bytes a client sends before it waits for a receipt: enough for its rate at a round trip
// of 250 ms. The server reads that far ahead of a session that is held up, and so still hears the client's pings.
func (n *Node) window() int { return max(n.config.Limits.ByteRate/4, minWindow) }

func (n *Node) admit(c *connection) *session.Error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if refusal := cmp.Or(c.place.Refusal(), n.hungUp); refusal != nil {
		return refusal
	}
	n.connections[c] = struct{}{}
	n.connected.Add(1)
	n.counters.Connections.Add(1)
	return nil
}

func (n *Node) dismiss(c *connection) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.connections, c)
	n.counters.Connections.Add(-1)
	n.connected.Done()
}
