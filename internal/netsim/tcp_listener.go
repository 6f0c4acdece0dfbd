package netsim

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"time"
)

// synInterval is how often a client tries to connect during an outage.
const synInterval = time.Second

type tcpListener struct {
	network *Network
	addr    netip.AddrPort
	changed *sync.Cond
	backlog []*tcpConn
	closed  bool
}

func (n *Network) newTCPListener(addr netip.AddrPort) *tcpListener {
	l := &tcpListener{network: n, addr: addr, changed: sync.NewCond(&n.mu)}
	n.listeners[addr] = l
	return l
}

// DialTCP connects to a server at a literal address, which takes a round trip.
func (l *Link) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	remote, err := netip.ParseAddrPort(addr)
	if err != nil {
		return nil, fmt.Errorf("netsim: dial %q: %w", addr, err)
	}
	for {
		wait, answered := l.sendSYN()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-l.network.done:
			return nil, net.ErrClosed
		case <-time.After(wait):
		}
		if answered {
			return l.connect(remote)
		}
	}
}

func (l *Link) sendSYN() (wait time.Duration, answered bool) {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	if l.faults.Down {
		return synInterval, false
	}
	return time.Until(l.tcpUp.segmentArrival(0)) + time.Until(l.tcpDown.segmentArrival(0)), true
}

func (l *Link) connect(remote netip.AddrPort) (net.Conn, error) {
	n := l.network
	n.mu.Lock()
	defer n.mu.Unlock()
	listener := n.listeners[remote]
	if listener == nil || n.closed {
		return nil, fmt.Errorf("netsim: dial %s: %w", remote, syscall.ECONNREFUSED)
	}
	client, server := l.newTCPPair(n.ephemeral(l.ip), remote)
	listener.backlog = append(listener.backlog, server)
	listener.changed.Broadcast()
	return client, nil
}

func (l *tcpListener) Accept() (net.Conn, error) {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	for len(l.backlog) == 0 {
		if l.closed {
			return nil, net.ErrClosed
		}
		l.changed.Wait()
	}
	c := l.backlog[0]
	l.backlog[0] = nil
	l.backlog = l.backlog[1:]
	return c, nil
}

func (l *tcpListener) Close() error {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	if l.closed {
		return net.ErrClosed
	}
	for _, c := range l.backlog {
		_ = c.closeLocked()
	}
	l.closed, l.backlog = true, nil
	delete(l.network.listeners, l.addr)
	l.changed.Broadcast()
	return nil
}

func (l *tcpListener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.addr) }
