package lane

import (
	"crypto/rand"
	"encoding/binary"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/socket"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// Port is the lanes' share of a server's UDP socket. It has no goroutine or timer for each lane.
type Port struct {
	counters *stats.Counters
	outbox   *outbox
	arriving packet // belongs to the socket's reader

	mu      sync.Mutex
	lanes   map[uint32]*Lane
	sweeper *time.Timer // nil while it is neither set nor running
	swept   []*Lane     // belongs to the sweeper
}

// NewPort returns a port, and the socket that takes the place of conn for all other packets.
// The port receives only while that is being read.
func NewPort(conn net.PacketConn, counters *stats.Counters) (*Port, net.PacketConn) {
	p := &Port{counters: counters, lanes: map[uint32]*Lane{}}
	shared := socket.Share(conn, p.take)
	p.outbox = newOutbox(shared, counters)
	return p, shared
}

// Close follows the closing of the lanes. It leaves the socket open.
func (p *Port) Close() { p.outbox.close() }

// Offer is a new lane, with what its client must be told.
type Offer struct {
	Lane    *Lane
	Feature string
	Terms   *wirepb.Lane
}

// Open returns a lane with fresh keys, which must be closed. It returns the zero value if none of a hello's features is a lane's.
func (p *Port) Open(features []string, owner Owner) Offer {
	c, ok := chooseCipher(features)
	if !ok {
		return Offer{}
	}
	terms := &wirepb.Lane{ClientKey: c.newKey(), ServerKey: c.newKey()}
	l, err := newLane(owner, 0, c, terms.GetServerKey(), terms.GetClientKey())
	if err != nil {
		panic(err) // the keys are ours
	}
	l.end = &serverEnd{lane: l, port: p}
	p.add(l)
	terms.Id = l.id
	return Offer{l, c.feature, terms}
}

// add gives a lane an id that cannot be guessed, so that a stranger's packet costs only a look in the map.
func (p *Port) add(l *Lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l.id == 0 || p.lanes[l.id] != nil {
		var id [4]byte
		rand.Read(id[:])
		l.id = binary.BigEndian.Uint32(id[:])
	}
	p.lanes[l.id] = l
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(sweepInterval, p.sweep)
	}
}

func (p *Port) forget(id uint32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.lanes, id)
}

func (p *Port) find(id uint32) *Lane {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lanes[id]
}

// take is given every packet of the socket, and reports whether it is the port's.
func (p *Port) take(b []byte, from socket.Path) bool {
	if !isLanes(b) {
		return false
	}
	var ok bool
	p.arriving, ok = parseHeader(b)
	if l := p.find(p.arriving.id); ok && l != nil {
		l.receive(b, &p.arriving, from)
	} else {
		p.counters.Drop(stats.BadLanePacket, 1)
	}
	return true
}

func (p *Port) sweep() {
	p.mu.Lock()
	p.swept = slices.AppendSeq(p.swept[:0], maps.Values(p.lanes))
	p.mu.Unlock()
	for _, l := range p.swept {
		l.mu.Lock()
		if l.end != nil {
			l.sweep(l.now())
		}
		l.mu.Unlock()
	}
	clear(p.swept)

	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.lanes) > 0 {
		p.sweeper.Reset(sweepInterval)
	} else {
		p.sweeper = nil
	}
}
