package lane

import (
	"sync"

	"github.com/tactus-go/tactus/internal/socket"
	"github.com/tactus-go/tactus/internal/stats"
)

// maxWaiting is how many bytes may wait for the socket: a few ticks of a full server.
const maxWaiting = 8 << 20

// outbox gathers the packets of all lanes, and its one goroutine sends them. So no world waits for the socket.
type outbox struct {
	counters *stats.Counters
	stopped  chan struct{}

	mu      sync.Mutex
	changed sync.Cond
	waiting batch
	closed  bool
}

type batch struct {
	packets []socket.Packet
	bytes   []byte // the packets' data; one that was added before this grew keeps the old array
}

func newOutbox(to socket.Shared, counters *stats.Counters) *outbox {
	o := &outbox{counters: counters, stopped: make(chan struct{})}
	o.changed.L = &o.mu
	go func() {
		defer close(o.stopped)
		for taken := new(batch); o.swap(taken); {
			to.WritePackets(taken.packets)
		}
	}()
	return o
}

// add queues a copy of a packet.
func (o *outbox) add(sealed []byte, to socket.Path) {
	o.mu.Lock()
	defer o.mu.Unlock()
	b, start := &o.waiting, len(o.waiting.bytes)
	if start >= maxWaiting {
		o.counters.Drop(stats.SlowLink, 1)
		return
	}
	b.bytes = append(b.bytes, sealed...)
	b.packets = append(b.packets, socket.Packet{Data: b.bytes[start:], To: to})
	o.changed.Signal()
}

// swap waits for packets, and takes them in exchange for a batch that has been sent. It reports false once closed.
func (o *outbox) swap(b *batch) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.waiting.packets) == 0 && !o.closed {
		o.changed.Wait()
	}
	*b, o.waiting = o.waiting, batch{b.packets[:0], b.bytes[:0]}
	return !o.closed
}

func (o *outbox) close() {
	o.mu.Lock()
	o.closed = true
	o.changed.Signal()
	o.mu.Unlock()
	<-o.stopped
}
