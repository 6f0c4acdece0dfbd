package netsim

import (
	"cmp"
	"math/rand/v2"
	"net/netip"
	"time"
)

const (
	minReorderDelay   = 20 * time.Millisecond  // more than a 60 Hz tick, so that a packet is overtaken
	minRetransmission = 200 * time.Millisecond // Linux's least retransmission timeout
	maxRetransmits    = 8
	defaultQueue      = 200 * time.Millisecond
	udpHeaders        = 40 + 8 // with IPv6
)

// Faults describes a link, in each direction alike. The zero value is a perfect link.
type Faults struct {
	// Latency is the one-way delay. Jitter adds up to that much more to each
	// packet, without changing their order.
	Latency, Jitter time.Duration
	// Loss, Reorder and Duplicate are each packet's chances, from 0 to 1.
	// TCP shows loss as delay, and hides the other two.
	Loss, Reorder, Duplicate float64
	// Down is an outage: UDP is lost and TCP stalls.
	Down bool
	// BlockUDP loses UDP only, as a firewall would.
	BlockUDP bool
	// Bandwidth is in bytes a second, for UDP and TCP together. Zero is no limit.
	Bandwidth int
	// MTU is the largest IPv6 packet that passes. UDP beyond it is lost, with no notice. Zero is no limit.
	MTU int
	// Queue is how long a datagram may wait for the bandwidth before it is lost. The default is 200 ms.
	Queue time.Duration
}

// Link is one client's path to every server.
type Link struct {
	network *Network
	ip      netip.Addr
	faults  Faults

	udpUp, udpDown, tcpUp, tcpDown path
	free                           [2]time.Time // up and down
}

// Set changes the link's faults for whatever is sent from now on.
func (l *Link) Set(faults Faults) {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	outageChanged := l.faults.Down != faults.Down
	l.faults = faults
	if !outageChanged {
		return
	}
	for c := range l.network.conns {
		if c.link == l {
			c.in.setStalled(faults.Down, faults.Latency)
			c.changed.Broadcast()
		}
	}
}

// path is one direction of a link, for one protocol.
type path struct {
	faults *Faults
	random *rand.Rand
	last   time.Time  // the latest arrival of a datagram that kept its place
	free   *time.Time // when all that was sent so far in this direction will have left
}

func (p *path) chance(probability float64) bool {
	return probability > 0 && p.random.Float64() < probability
}

func (p *path) delay() time.Duration {
	if p.faults.Jitter <= 0 {
		return p.faults.Latency
	}
	return p.faults.Latency + time.Duration(p.random.Int64N(int64(p.faults.Jitter)))
}

// depart returns when so many more bytes will have left.
func (p *path) depart(size int) time.Time {
	if p.faults.Bandwidth <= 0 {
		return time.Now()
	}
	*p.free = later(*p.free, time.Now()).Add(time.Duration(size) * time.Second / time.Duration(p.faults.Bandwidth))
	return *p.free
}

// datagramCopies returns how many copies of the next datagram arrive.
func (p *path) datagramCopies(size int) int {
	switch {
	case p.faults.MTU > 0 && udpHeaders+size > p.faults.MTU, time.Until(*p.free) > cmp.Or(p.faults.Queue, defaultQueue):
		return 0
	case p.faults.Down || p.faults.BlockUDP || p.chance(p.faults.Loss):
		return 0
	case p.chance(p.faults.Duplicate):
		return 2
	default:
		return 1
	}
}

func (p *path) datagramArrival(size int) time.Time {
	p.last = later(p.last, p.depart(size).Add(p.delay()))
	if p.chance(p.faults.Reorder) {
		return p.last.Add(max(p.faults.Latency/2, minReorderDelay))
	}
	return p.last
}

func (p *path) segmentArrival(size int) time.Time {
	delay := p.delay()
	for i := 0; i < maxRetransmits && p.chance(p.faults.Loss); i++ {
		delay += max(2*p.faults.Latency, minRetransmission)
	}
	return p.depart(size).Add(delay)
}
