// Package netsim is a seeded, faulty network of UDP and TCP sockets in memory.
//
// It is made for testing/synctest: every wait blocks durably, and it runs no
// goroutine of its own. Create and use a Network inside one bubble.
package netsim

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"syscall"
)

const firstEphemeralPort = 49152

// Network joins servers to clients, each of which has a Link of its own.
// It and its sockets may be used from any goroutine.
type Network struct {
	seed uint64
	done chan struct{}

	mu        sync.Mutex // guards the network with all its links and sockets
	closed    bool
	links     uint32
	lastPort  uint16
	sockets   map[netip.AddrPort]*udpSocket
	listeners map[netip.AddrPort]*tcpListener
	conns     map[*tcpConn]struct{}
}

// New returns an empty network. The seed decides the fate of each link's nth packet in each direction.
func New(seed uint64) *Network {
	return &Network{
		seed:      seed,
		done:      make(chan struct{}),
		sockets:   map[netip.AddrPort]*udpSocket{},
		listeners: map[netip.AddrPort]*tcpListener{},
		conns:     map[*tcpConn]struct{}{},
	}
}

// Listen returns a server's sockets at a literal address such as "127.0.0.1:4433".
// Port 0 picks a free port. The address can be bound again once both are closed.
func (n *Network) Listen(addr string) (net.PacketConn, net.Listener, error) {
	local, err := netip.ParseAddrPort(addr)
	if err != nil {
		return nil, nil, fmt.Errorf("netsim: listen on %q: %w", addr, err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, nil, net.ErrClosed
	}
	if local.Port() == 0 {
		local = n.ephemeral(local.Addr())
	}
	if n.inUse(local) {
		return nil, nil, fmt.Errorf("netsim: listen on %s: %w", local, syscall.EADDRINUSE)
	}
	return n.newUDPSocket(local, nil), n.newTCPListener(local), nil
}

// NewLink returns the path of a new client, which has a loopback address of its own.
func (n *Network) NewLink(faults Faults) *Link { return n.NewLinkFrom(netip.Addr{}, faults) }

// NewLinkFrom is NewLink for a client at a given address, unless that is the zero value.
func (n *Network) NewLinkFrom(ip netip.Addr, faults Faults) *Link {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.links++
	id := n.links
	l := &Link{
		network: n,
		ip:      cmp.Or(ip, netip.AddrFrom4([4]byte{127, 1 + byte(id>>16), byte(id >> 8), byte(id)})),
		faults:  faults,
	}
	for i, p := range []*path{&l.udpUp, &l.udpDown, &l.tcpUp, &l.tcpDown} {
		*p = path{faults: &l.faults, free: &l.free[i%2], random: rand.New(rand.NewPCG(n.seed, uint64(id)<<2|uint64(i)))}
	}
	return l
}

// Close closes every socket, which ends every wait.
func (n *Network) Close() {
	n.mu.Lock()
	if !n.closed {
		close(n.done)
	}
	n.closed = true
	var open []io.Closer
	for _, s := range n.sockets {
		open = append(open, s)
	}
	for _, l := range n.listeners {
		open = append(open, l)
	}
	for c := range n.conns {
		open = append(open, c)
	}
	n.mu.Unlock()
	for _, socket := range open {
		_ = socket.Close()
	}
}

func (n *Network) inUse(addr netip.AddrPort) bool {
	return n.sockets[addr] != nil || n.listeners[addr] != nil
}

func (n *Network) ephemeral(ip netip.Addr) netip.AddrPort {
	for {
		n.lastPort = max(n.lastPort+1, firstEphemeralPort)
		if addr := netip.AddrPortFrom(ip, n.lastPort); !n.inUse(addr) {
			return addr
		}
	}
}
