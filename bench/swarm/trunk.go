package swarm

import (
	"errors"
	"net"
	"net/netip"
	"sync"

	"golang.org/x/net/ipv4"
)

const (
	// lanesPerTrunk is few enough for a tick's snapshots to fit the smallest buffer that Linux allows by default.
	lanesPerTrunk = 64
	sendBatch     = 16
	maxPacket     = 1200
)

// trunk is one socket that carries the lanes of many bots to one server, in batches.
type trunk struct {
	server  netip.AddrPort
	socket  *net.UDPConn
	batched *ipv4.PacketConn
	wake    chan struct{}

	mu       sync.Mutex
	lanes    map[laneID]*line
	outgoing []ipv4.Message
	queued   int
}

// laneID is where docs/protocol.md puts it: in bytes 8 to 11.
type laneID [4]byte

func laneOf(packet []byte) (id laneID, ok bool) {
	if len(packet) < 12 || packet[0] != 0x80 {
		return id, false
	}
	return laneID(packet[8:]), true
}

func newMessages(n int) []ipv4.Message {
	messages := make([]ipv4.Message, n)
	for i := range messages {
		messages[i].Buffers = [][]byte{make([]byte, maxPacket)}
	}
	return messages
}

func dialTrunk(server netip.AddrPort) (*trunk, error) {
	socket, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(server))
	if err != nil {
		return nil, err
	}
	_ = socket.SetReadBuffer(4 << 20) // as far as the system allows
	return &trunk{
		server: server, socket: socket, batched: ipv4.NewPacketConn(socket), wake: make(chan struct{}, 1),
		lanes: map[laneID]*line{}, outgoing: newMessages(sendBatch),
	}, nil
}

// add reports false if the trunk is full.
func (t *trunk) add(l *line) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.lanes) == lanesPerTrunk || t.lanes[l.id] != nil {
		return false
	}
	t.lanes[l.id] = l
	return true
}

func (t *trunk) remove(l *line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.lanes, l.id)
}

func (t *trunk) send(packet []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	buffer := &t.outgoing[t.queued].Buffers[0]
	*buffer = append((*buffer)[:0], packet...)
	t.queued++
	switch t.queued {
	case sendBatch:
		t.flush()
	case 1:
		select {
		case t.wake <- struct{}{}:
		default:
		}
	}
}

func (t *trunk) flush() {
	for rest := t.outgoing[:t.queued]; len(rest) > 0; {
		n, _ := t.batched.WriteBatch(rest, 0) // one that fails is lost, as while the server is down
		rest = rest[max(n, 1):]
	}
	t.queued = 0
}

// sendRest sends what does not fill a batch, until closed is.
func (t *trunk) sendRest(closed <-chan struct{}) {
	defer t.socket.Close()
	for {
		select {
		case <-t.wake:
			t.mu.Lock()
			t.flush()
			t.mu.Unlock()
		case <-closed:
			return
		}
	}
}

// receive passes each packet to its bot, until the socket is closed.
func (t *trunk) receive() {
	incoming := newMessages(lanesPerTrunk)
	for {
		n, err := t.batched.ReadBatch(incoming, 0)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		t.mu.Lock()
		for _, m := range incoming[:max(n, 0)] {
			packet := m.Buffers[0][:m.N]
			if id, ok := laneOf(packet); ok && t.lanes[id] != nil {
				t.lanes[id].deliver(packet)
			}
		}
		t.mu.Unlock()
	}
}
