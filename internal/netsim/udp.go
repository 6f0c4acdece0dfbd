package netsim

import (
	"bytes"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"
)

// maxQueuedDatagrams bounds what is on its way to one socket, or unread there. The rest is lost.
const maxQueuedDatagrams = 1 << 14

type datagram struct {
	data    []byte
	from    net.Addr
	arrival time.Time
}

type udpSocket struct {
	deadlines

	network *Network
	link    *Link // nil for a server
	addr    *net.UDPAddr
	queue   []datagram // by arrival
	closed  bool
}

// ListenUDP returns a new socket at the client's end of the link.
func (l *Link) ListenUDP() (net.PacketConn, error) {
	n := l.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, net.ErrClosed
	}
	return n.newUDPSocket(n.ephemeral(l.ip), l), nil
}

func (n *Network) newUDPSocket(addr netip.AddrPort, link *Link) *udpSocket {
	s := &udpSocket{network: n, link: link, addr: net.UDPAddrFromAddrPort(addr)}
	s.changed = sync.NewCond(&n.mu)
	n.sockets[addr] = s
	return s
}

func (s *udpSocket) WriteTo(p []byte, addr net.Addr) (int, error) {
	udpAddr, ok := addr.(*net.UDPAddr)
	if !ok {
		return 0, net.InvalidAddrError("netsim: not a UDP address")
	}
	dest := udpAddr.AddrPort()
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	if s.closed {
		return 0, net.ErrClosed
	}
	switch to := s.network.sockets[netip.AddrPortFrom(dest.Addr().Unmap(), dest.Port())]; {
	case to == nil:
	case s.link != nil:
		s.send(p, &s.link.udpUp, to)
	case to.link != nil:
		s.send(p, &to.link.udpDown, to)
	default: // between servers there is no link, and so no fault
		to.enqueue(datagram{bytes.Clone(p), s.addr, time.Now()})
	}
	return len(p), nil
}

func (s *udpSocket) send(p []byte, via *path, to *udpSocket) {
	for range via.datagramCopies(len(p)) {
		to.enqueue(datagram{bytes.Clone(p), s.addr, via.datagramArrival(len(p))})
	}
}

func (s *udpSocket) enqueue(d datagram) {
	i := len(s.queue)
	if i == maxQueuedDatagrams {
		return
	}
	for i > 0 && s.queue[i-1].arrival.After(d.arrival) {
		i--
	}
	s.queue = slices.Insert(s.queue, i, d)
	if i == 0 {
		s.changed.Broadcast()
	}
}

func (s *udpSocket) ReadFrom(p []byte) (int, net.Addr, error) {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	for {
		var next datagram
		if len(s.queue) > 0 {
			next = s.queue[0]
		}
		switch {
		case s.closed:
			return 0, nil, net.ErrClosed
		case reached(s.read):
			return 0, nil, os.ErrDeadlineExceeded
		case reached(next.arrival):
			s.queue[0] = datagram{}
			s.queue = s.queue[1:]
			return copy(p, next.data), next.from, nil
		}
		waitUntil(s.changed, sooner(next.arrival, s.read))
	}
}

func (s *udpSocket) Close() error {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	if s.closed {
		return net.ErrClosed
	}
	s.closed, s.queue = true, nil
	delete(s.network.sockets, s.addr.AddrPort())
	s.changed.Broadcast()
	return nil
}

func (s *udpSocket) LocalAddr() net.Addr { return s.addr }

// SetReadBuffer and SetWriteBuffer do nothing. Without them, quic-go logs a warning.
func (s *udpSocket) SetReadBuffer(int) error  { return nil }
func (s *udpSocket) SetWriteBuffer(int) error { return nil }
