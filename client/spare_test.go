package client_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

func (g *guest) approach(to string) {
	g.send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Approach{Approach: &wirepb.Approach{Address: to}}}))
}

// leadTo returns the script of a node that has its client approach an address, and after a pause redirects it to node B.
func (k *cluster) leadTo(approached string, pause time.Duration) func(*guest) {
	return func(g *guest) {
		g.welcome()
		g.approach(approached)
		k.note("answered: %t", g.read().GetApproached() != nil)
		for range pause / time.Second {
			g.send(wire.Receipt(1)) // against silence
			time.Sleep(time.Second)
		}
		g.redirect(nodeB)
	}
}

// socketCounter counts a client's sockets.
type socketCounter struct {
	client.Network
	udp, tcp atomic.Int32
}

func (n *socketCounter) ListenUDP() (net.PacketConn, error) {
	n.udp.Add(1)
	return n.Network.ListenUDP()
}

func (n *socketCounter) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	n.tcp.Add(1)
	return n.Network.DialTCP(ctx, addr)
}

func (k *cluster) countSockets() (expect func(udp, tcp int32)) {
	n := &socketCounter{Network: k.config.Network}
	k.config.Network = n
	return func(udp, tcp int32) {
		k.t.Helper()
		if n.udp.Load() != udp || n.tcp.Load() != tcp {
			k.t.Errorf("got %d UDP and %d TCP sockets, want %d and %d", n.udp.Load(), n.tcp.Load(), udp, tcp)
		}
	}
}

func TestARedirectsHelloIsSaidOnTheSpare(t *testing.T) {
	for transport, sockets := range map[client.Transport][2]int32{client.QUIC: {2, 0}, client.WebTransport: {2, 0}, client.WebSocket: {0, 2}} {
		inCluster(t, func(_ *testing.T, k *cluster) {
			k.config.Transport = transport
			expectSockets := k.countSockets()
			k.node(nodeA, k.leadTo("http://"+nodeB, 0))
			k.node(nodeB, func(g *guest) {
				g.welcome()
				k.note("answered again: %t", g.read().GetApproached() != nil) // the welcome has not counted it
			})
			frames(k.dial(nodeA), time.Second, nil)
			k.expect(nodeA+": login []", "answered: true", nodeB+": resume 1 [ticket]", "answered again: true")
			expectSockets(sockets[0], sockets[1])
		})
	}
}

func TestWithoutAGoodSpareAMoveDialsAtOnceOverTheSameTransport(t *testing.T) {
	for name, tc := range map[string]struct {
		approached              string
		handshakeTimeout, pause time.Duration
		sockets                 int32
	}{
		"the server has dropped it": {"http://" + nodeB, 500 * time.Millisecond, time.Second, 3},
		"it is too old":             {"http://" + nodeB, time.Minute, 5 * time.Second, 3},
		"it leads elsewhere":        {"http://" + nodeC, 0, 0, 3},
		"its address is invalid":    {"not an address", 0, 0, 2},
	} {
		t.Run(name, func(t *testing.T) {
			inCluster(t, func(_ *testing.T, k *cluster) {
				expectSockets := k.countSockets()
				k.node(nodeA, k.leadTo(tc.approached, tc.pause))
				k.handshakeTimeout = tc.handshakeTimeout
				k.node(nodeB, welcomes)
				k.node(nodeC, welcomes)
				frames(k.dial(nodeA), tc.pause+100*time.Millisecond, nil)
				k.expect(nodeA+": login []", "answered: true", nodeB+": resume 1 [ticket]")
				expectSockets(tc.sockets, 0)
			})
		})
	}
}

func TestASpareThatIsRefusedIsNoDrop(t *testing.T) {
	inCluster(t, func(_ *testing.T, k *cluster) {
		var refused atomic.Bool
		k.node(nodeA, k.leadTo("http://"+nodeB, 0))
		k.node(nodeB, func(g *guest) {
			if refused.Swap(true) {
				g.welcome()
			} else {
				g.close(session.Replaced)
			}
		})
		frames(k.dial(nodeA), 100*time.Millisecond, nil)
		k.expect(nodeA+": login []", "answered: true", nodeB+": resume 1 [ticket]", nodeB+": resume 1 [ticket]")
	})
}

func TestASpareIsClosedByANewerApproachAndWithItsClient(t *testing.T) {
	inCluster(t, func(_ *testing.T, k *cluster) {
		k.config.Transport = client.WebSocket // a node sees such a connection before its first byte
		k.node(nodeA, func(g *guest) {
			g.welcome()
			for range 2 {
				g.approach("http://" + nodeB)
				g.read()
			}
			g.read()
			g.close(session.Closed)
		})
		k.node(nodeB, welcomes)
		c := k.dial(nodeA)
		frames(c, 200*time.Millisecond, nil)
		k.note("closed: %d", k.silent.Load())
		c.Close()
		time.Sleep(10 * time.Millisecond)
		k.note("closed: %d", k.silent.Load())
		k.expect(nodeA+": login []", "closed: 1", "closed: 2")
	})
}
