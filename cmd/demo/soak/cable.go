package soak

import (
	"context"
	"io"
	"net"
	"sync"

	"github.com/tactus-go/tactus/client"
)

// cable is one player's network. Cutting it closes the sockets under the transport, which can then say no goodbye.
type cable struct {
	network client.Network

	mu        sync.Mutex
	sockets   []io.Closer
	unplugged bool
}

func (c *cable) ListenUDP() (net.PacketConn, error) {
	socket, err := c.network.ListenUDP()
	if err == nil {
		c.keep(socket)
	}
	return socket, err
}

func (c *cable) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	socket, err := c.network.DialTCP(ctx, addr)
	if err == nil {
		c.keep(socket)
	}
	return socket, err
}

func (c *cable) keep(socket io.Closer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sockets = append(c.sockets, socket); c.unplugged {
		_ = socket.Close()
	}
}

// cut closes the sockets so far, and if it is for good, all later ones too.
func (c *cable) cut(forGood bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, socket := range c.sockets {
		_ = socket.Close() // the client may have done so
	}
	c.sockets, c.unplugged = nil, forGood
}

type loopback struct{}

func (loopback) ListenUDP() (net.PacketConn, error) { return net.ListenPacket("udp", "127.0.0.1:0") }

func (loopback) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}
