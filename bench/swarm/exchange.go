package swarm

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
)

// maxWaiting is how many packets may wait for a bot. More are lost, as at a socket.
const maxWaiting = 64

// exchange is a client.Network on which the bots' lanes share a few sockets. With one each, the
// bots' system calls would fill their core long before the server's. Connections keep their own.
type exchange struct {
	closed  chan struct{}
	closing sync.Once
	running sync.WaitGroup

	mu     sync.Mutex
	trunks []*trunk
}

func newExchange() *exchange { return &exchange{closed: make(chan struct{})} }

// close follows the closing of the clients.
func (e *exchange) close() {
	e.closing.Do(func() { close(e.closed) })
	e.running.Wait()
}

func (*exchange) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}

func (e *exchange) ListenUDP() (net.PacketConn, error) {
	own, err := net.ListenUDP("udp", nil)
	if err != nil {
		return nil, err
	}
	return &line{UDPConn: own, exchange: e}, nil
}

// connect puts a line on a trunk to a server.
func (e *exchange) connect(l *line, server netip.AddrPort) (*trunk, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, t := range e.trunks {
		if t.server == server && t.add(l) {
			return t, nil
		}
	}
	t, err := dialTrunk(server)
	if err != nil {
		return nil, err
	}
	t.add(l)
	e.trunks = append(e.trunks, t)
	e.running.Go(t.receive)
	e.running.Go(func() { t.sendRest(e.closed) })
	return t, nil
}

// line is a bot's socket. It moves to a trunk if it writes a lane's packet, which a lane does before it reads.
type line struct {
	*net.UDPConn
	exchange *exchange

	isLane   atomic.Bool
	incoming chan *[]byte // closed with the line

	mu     sync.Mutex
	id     laneID
	trunk  *trunk
	closed bool
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (l *line) WriteTo(packet []byte, to net.Addr) (int, error) {
	id, isLanes := laneOf(packet)
	server, isUDP := to.(*net.UDPAddr)
	if !isLanes || !isUDP {
		return l.UDPConn.WriteTo(packet, to)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return 0, net.ErrClosed
	}
	if l.trunk == nil {
		l.id, l.incoming = id, make(chan *[]byte, maxWaiting)
		t, err := l.exchange.connect(l, server.AddrPort())
		if err != nil {
			return 0, err
		}
		l.trunk = t
		l.isLane.Store(true)
	}
	l.trunk.send(packet)
	return len(packet), nil
}

func (l *line) deliver(packet []byte) {
	copied := buffers.Get().(*[]byte)
	*copied = append((*copied)[:0], packet...)
	select {
	case l.incoming <- copied:
	default:
	}
}

// ReadFrom gives no address with a lane's packet.
func (l *line) ReadFrom(b []byte) (int, net.Addr, error) {
	if !l.isLane.Load() {
		return l.UDPConn.ReadFrom(b)
	}
	packet, open := <-l.incoming
	if !open {
		return 0, nil, net.ErrClosed
	}
	defer buffers.Put(packet)
	return copy(b, *packet), nil, nil
}

func (l *line) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.trunk != nil && !l.closed {
		l.trunk.remove(l)
		close(l.incoming)
	}
	l.closed = true
	return l.UDPConn.Close()
}
