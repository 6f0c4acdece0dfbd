package lane

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/socket"
	"github.com/tactus-go/tactus/internal/stats"
)

const (
	// firstIndex has every lane wrap its 16-bit sequence number within seconds, so that no fault there can hide.
	firstIndex = 1<<16 - 256
	// sweepInterval is how often a lane looks at its deadlines.
	sweepInterval = 100 * time.Millisecond
	// ackDelay is how long an ack waits, at least, for a message to ride with.
	ackDelay = 50 * time.Millisecond
	// While an ack is awaited, a probe follows after probeAfter, and the lane stops
	// working after giveUpAfter. The shortest round trip is added to both.
	probeAfter  = 200 * time.Millisecond
	giveUpAfter = 600 * time.Millisecond
)

// buffers are for sealing. One for each lane would be a kilobyte that is never in the cache.
var buffers = sync.Pool{New: func() any { return new([maxPacket]byte) }}

// Owner is what a lane needs of its connection.
type Owner struct {
	// Receive takes the peer's messages, one at a time. It must not block, or keep the bytes.
	Receive  func(message []byte)
	Counters *stats.Counters
}

// end is what differs between a server's lane and a client's. Its methods are called under the lane's lock.
type end interface {
	// transmit sends a packet to the peer. It does not keep the bytes.
	transmit(sealed []byte)
	// arrived sees each true packet, and reports whether the peer's address is known.
	arrived(now time.Duration, p *packet, from socket.Path) bool
	release()
}

// Lane is one end of a lane. Any goroutine may call its methods, and none waits for the peer.
type Lane struct {
	owner   Owner
	id      uint32
	epoch   time.Time // times are counted from here
	working atomic.Bool

	mu       sync.Mutex
	end      end // nil once closed
	out, in  *direction
	sent     sent
	received received
	budget   budget
}

func newLane(owner Owner, id uint32, c cipher, ownKey, peersKey []byte) (*Lane, error) {
	out, outErr := c.newDirection(ownKey)
	in, inErr := c.newDirection(peersKey)
	return &Lane{owner: owner, id: id, epoch: time.Now(), out: out, in: in, sent: newSent(), budget: newBudget()}, cmp.Or(outErr, inErr)
}

func (l *Lane) now() time.Duration { return time.Since(l.epoch) }

// Working reports whether messages should take the lane now. A nil lane never works.
func (l *Lane) Working() bool { return l != nil && l.working.Load() }

func (l *Lane) setWorking(working bool) {
	switch {
	case l.working.Swap(working) == working:
	case working:
		l.owner.Counters.Lanes.Add(1)
	default:
		l.owner.Counters.Lanes.Add(-1)
	}
}

// Affords reports whether the path has room for a message of a class.
func (l *Lane) Affords(class Class) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.budget.affords(l.now(), class)
}

// Send sends a message of up to [wire.MaxDatagram] bytes, whether or not the lane affords it. It does not keep the bytes.
func (l *Lane) Send(class Class, message []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.end != nil {
		now := l.now()
		l.budget.spend(now, class, len(message))
		l.send(now, kindMessage, message)
	}
}

func (l *Lane) send(now time.Duration, k kind, body []byte) {
	buffer := buffers.Get().(*[maxPacket]byte)
	defer buffers.Put(buffer)
	l.end.transmit(l.seal(buffer[:], now, k, body))
}

func (l *Lane) seal(buffer []byte, now time.Duration, k kind, body []byte) []byte {
	return l.out.seal(buffer, &packet{kind: k, index: l.sent.add(now, k), id: l.id, feedback: l.received.report(now), body: body})
}

// receive takes a packet whose header, in p, has the lane's id. Only one goroutine calls it.
func (l *Lane) receive(sealed []byte, p *packet, from socket.Path) {
	switch {
	case !l.open(sealed, p, from):
		l.owner.Counters.Drop(stats.BadLanePacket, 1)
	case p.kind == kindMessage:
		l.owner.Receive(p.body)
	}
}

func (l *Lane) open(sealed []byte, p *packet, from socket.Path) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.end == nil || !l.in.open(sealed, p) {
		return false
	}
	now := l.now()
	l.received.add(now, p)
	reachable := l.end.arrived(now, p, from)
	if p.index != l.received.newest {
		return true // its feedback is old
	}
	if news, ok := l.sent.acknowledge(now, p.feedback); ok {
		if !l.Working() {
			news = l.budget.resume(now, news)
		}
		l.budget.learn(now, news)
		l.setWorking(reachable)
	}
	return true
}

// sweep does what is due. The caller holds the lock.
func (l *Lane) sweep(now time.Duration) {
	rtt := l.budget.baseRTT
	if l.Working() && l.sent.waiting && now-l.sent.waitingSince >= giveUpAfter+rtt {
		l.setWorking(false)
		l.sent.oldest = l.sent.next
		l.owner.Counters.LaneFallbacks.Add(1)
	}
	switch {
	case l.Working() && l.sent.waiting && now-l.sent.askedAt >= probeAfter+rtt:
		l.send(now, kindProbe, padding[:tokenSize])
	case l.received.owing && now-l.received.owingSince >= ackDelay:
		l.send(now, kindAck, nil)
	}
}

// Close ends the lane. It may be called many times, and on nil.
func (l *Lane) Close() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.end != nil {
		l.end.release()
		l.end = nil
		l.setWorking(false)
	}
}
