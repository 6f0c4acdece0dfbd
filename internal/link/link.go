// Package link turns a connection into messages, for either end. It owns the
// connection's goroutines, so that nothing above it ever waits for a peer.
package link

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// lingerTime is how long a closing link waits for its last bytes to be taken, and
// then for the peer to hang up. Closing a connection discards what is unread, so
// the peer's hang-up is the only proof that it has the reason.
const lingerTime = 2 * time.Second

// Config holds a link's limits.
type Config struct {
	MaxFrame  int  // bytes in a frame from the peer
	MaxQueued int  // bytes waiting for the stream
	Rate      Rate // of the peer's messages
	// ReadAhead is how many bytes of reliable frames may wait for a receiver that blocks, while
	// the stream is read on for pings and other unreliable messages. With zero it is not.
	ReadAhead int
	// MaxSilence is how long the peer may send nothing before the link is lost.
	MaxSilence time.Duration
	// Untrusted says that the peer is a client: its own words for why it
	// closes are not passed on, and it is not pinged before it has spoken.
	Untrusted bool
	Counters  *stats.Counters
	// OnBeat, if set, is called once a second.
	OnBeat func()
	// OnClose, if set, is told the cause as soon as there is one. It must not use the link.
	OnClose func(*session.Error)
}

// Link is one end of a connection. Any goroutine may call its methods; only Run blocks.
type Link struct {
	conn         transport.Conn
	hasDatagrams bool // the connection itself
	lane         atomic.Pointer[lane.Lane]
	config       Config
	heart        heart
	pace         pace
	backlog      backlog
	intake       intake

	wake    chan struct{}
	closing chan struct{}
	behind  atomic.Bool
	writing atomic.Bool // to the stream

	mu       sync.Mutex
	queued   batch
	dispatch dispatch
	scratch  []byte
	sequence uint64 // of unreliable packets
	cause    *session.Error
	linger   *time.Timer
}

// New returns a link that is ready to queue messages. Run sends them.
func New(conn transport.Conn, config Config) *Link {
	l := &Link{
		conn:         conn,
		hasDatagrams: conn.HasDatagrams(),
		config:       config,
		heart:        heart{epoch: time.Now()},
		wake:         make(chan struct{}, 1),
		closing:      make(chan struct{}),
	}
	l.backlog.changed.L = &l.backlog.mu
	return l
}

// HasDatagrams reports whether unreliable messages may be lost. With a lane they may, even while
// the stream stands in for it, so that a view lasts through every change between the two.
func (l *Link) HasDatagrams() bool { return l.hasDatagrams || l.lane.Load() != nil }

// Close sends what is queued, then the cause, and ends the link. The first cause stands.
func (l *Link) Close(cause *session.Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.close(cause)
}

func (l *Link) close(cause *session.Error) {
	if l.cause != nil {
		return
	}
	l.cause = cause
	farewell := wire.Control(&wirepb.Control{Message: &wirepb.Control_Close{Close: wire.Cause(cause)}})
	l.queueReliable(farewell)
	l.linger = time.AfterFunc(lingerTime, l.hangUp)
	close(l.closing)
	if l.config.OnClose != nil {
		l.config.OnClose(cause)
	}
}

// Abort ends the link without waiting for the peer, who has left or is not listening.
func (l *Link) Abort(cause *session.Error) {
	l.Close(cause)
	l.hangUp()
}

func (l *Link) hangUp() { _ = l.conn.Close() } // there is nothing to do about a failed close

// Closing is closed once the link has a cause to end.
func (l *Link) Closing() <-chan struct{} { return l.closing }

// Cause returns why the link ended, or nil while it is open.
func (l *Link) Cause() *session.Error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cause
}
