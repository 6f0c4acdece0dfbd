package lane

import (
	"errors"
	"net"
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
	sweeper          *time.Timer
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
	c.conn, c.server, c.sweeper = conn, server, time.AfterFunc(sweepInterval, c.attend)
	c.mu.Unlock()
	for c.attend(); !c.isClosed(); {
		n, err := socket.Read(conn, c.buffer[:])
		switch {
		case err == nil || n > 0: // Windows gives an error with a packet that is too large
			c.take(c.buffer[:n])
		case errors.Is(err, net.ErrClosed):
			return
		default:
			select { // it may pass
			case <-c.closed:
			case <-time.After(sweepInterval):
			}
		}
	}
}

func (c *Client) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

// attend does what is due, and has itself called again.
func (c *Client) attend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.end == nil {
		c.sweeper.Stop()
		return
	}
	c.sweeper.Reset(sweepInterval)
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
}

func (c *Client) take(sealed []byte) {
	var ok bool
	c.arriving, ok = parseHeader(sealed)
	if ok && c.arriving.id == c.id {
		c.receive(sealed, &c.arriving, socket.Path{})
	} else {
		c.owner.Counters.Drop(stats.BadLanePacket, 1)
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
		c.sweeper.Stop()
		_ = c.conn.Close()
	}
}
