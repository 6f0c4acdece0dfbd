package lane

import (
	"errors"
	"net"
	"os"
	"time"

	"github.com/tactus-go/tactus/internal/socket"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

const (
	// While a lane does not work, the pause between probes doubles from the first to the last.
	firstPause, lastPause = 250 * time.Millisecond, 4 * time.Second
	// keepAlive is the longest time without a packet. It keeps a NAT's mapping, and finds out a dead lane.
	keepAlive = 2 * time.Second
)

// Client is a client's end of a lane.
type Client struct {
	*Lane
	closed chan struct{}
	// These belong to Run.
	buffer   [maxPacket + 1]byte
	arriving packet
	// The lane's lock guards these.
	conn             net.PacketConn // nil until Run
	server           *net.UDPAddr
	pause, nextProbe time.Duration
}

// Accept returns the lane that a welcome offers, or nil if it offers none. It does not work until Run.
func Accept(welcome *wirepb.Welcome, owner Owner) (*Client, error) {
	terms := welcome.GetLane()
	cipher, ok := chooseCipher(welcome.GetFeatures())
	if !ok {
		return nil, nil
	}
	l, err := newLane(owner, terms.GetId(), cipher, terms.GetClientKey(), terms.GetServerKey())
	if err != nil {
		return nil, err
	}
	c := &Client{Lane: l, closed: make(chan struct{}), pause: firstPause}
	l.end = c
	return c, nil
}

// Run tries the lane again and again, and receives on it, until it is closed. That closes conn too.
func (c *Client) Run(conn net.PacketConn, server *net.UDPAddr) {
	defer conn.Close()
	defer c.Close()
	c.mu.Lock()
	c.conn, c.server = conn, server
	c.mu.Unlock()
	for c.attend() {
		due := time.Now().Add(sweepInterval)
		if conn.SetReadDeadline(due) != nil {
			return
		}
		if err := c.read(); errors.Is(err, os.ErrDeadlineExceeded) {
			continue
		}
		select { // another error may pass: Windows fails a read for a packet that is too large
		case <-c.closed:
		case <-time.After(time.Until(due)):
		}
	}
}

// attend does what is due, and reports whether the lane is open.
func (c *Client) attend() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.end == nil {
		return false
	}
	now := c.now()
	c.sweep(now)
	switch {
	case c.Working():
		c.pause, c.nextProbe = firstPause, now
		if now-c.sent.askedAt >= keepAlive {
			c.send(now, kindProbe, padding[:tokenSize])
		}
	case now >= c.nextProbe:
		c.send(now, kindProbe, padding[:]) // a path that loses large packets must not pass for working
		c.pause, c.nextProbe = min(2*c.pause, lastPause), now+c.pause
	}
	return true
}

// read receives until the socket's deadline, or another error.
func (c *Client) read() error {
	for {
		n, err := socket.Read(c.conn, c.buffer[:])
		if err != nil {
			return err
		}
		var ok bool
		c.arriving, ok = parseHeader(c.buffer[:n])
		if ok && c.arriving.id == c.id {
			c.receive(c.buffer[:n], &c.arriving, socket.Path{})
		} else {
			c.owner.Counters.Drop(stats.BadLanePacket, 1)
		}
	}
}

func (c *Client) transmit(sealed []byte) {
	if c.conn != nil {
		_, _ = c.conn.WriteTo(sealed, c.server) // as good as lost
	}
}

func (c *Client) arrived(now time.Duration, p *packet, _ socket.Path) bool {
	if p.kind == kindChallenge && len(p.body) >= tokenSize {
		c.send(now, kindResponse, p.body[:tokenSize])
	}
	return true
}

func (c *Client) release() {
	close(c.closed)
	if c.conn != nil {
		_ = c.conn.Close()
	}
}
