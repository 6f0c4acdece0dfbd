package link

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

const (
	pingInterval = time.Second
	// maxConnectionSilence is how long a lane may hide that its WebSocket has died. QUIC finds that out by itself.
	maxConnectionSilence = 8 * time.Second
)

// heart pings the peer, to measure the round trip and to notice silence.
type heart struct {
	epoch time.Time
	// When the peer was last heard, since epoch: in any way, and on the connection itself.
	heard, heardConnection atomic.Int64
	// deaf is set while the receiver holds up the stream. Silence then says nothing
	// of the peer, and only the transport can tell that the connection is broken.
	deaf, broken atomic.Bool
	// spoken is set at the peer's first byte. A client does not read a spare
	// connection, so a ping before that would come back as a long round trip.
	spoken atomic.Bool
	// finished is set once the peer's close has been read. It has nothing more to say.
	finished atomic.Bool
	rtt      atomic.Int64
	// pinging is set while a ping is on its way round the writer.
	pinging atomic.Bool

	mu       sync.Mutex
	timer    *time.Timer
	nextPing time.Duration
	stopped  bool
}

// RTT returns the smoothed round-trip time, or zero before the first measurement.
func (l *Link) RTT() time.Duration { return time.Duration(l.heart.rtt.Load()) }

// beat runs on the timer's goroutine.
func (l *Link) beat() {
	if !l.checkPulse() || l.config.Untrusted && !l.heart.spoken.Load() {
		return
	}
	if l.hasDatagrams && l.writing.Load() && !l.OnLane() {
		l.pingRoundWriter()
	} else {
		l.Ping()
	}
	if l.config.OnBeat != nil {
		l.config.OnBeat()
	}
}

// checkPulse gives up a silent peer, or else sets the timer again. It reports whether a ping is due.
func (l *Link) checkPulse() bool {
	h := &l.heart
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopped {
		return false
	}
	now := time.Since(h.epoch)
	deaf := h.deaf.Load()
	if deaf || h.finished.Load() {
		h.hearConnection()
	}
	deadline := time.Duration(h.heard.Load()) + l.config.MaxSilence
	if !l.hasDatagrams {
		deadline = min(deadline, time.Duration(h.heardConnection.Load())+max(l.config.MaxSilence, maxConnectionSilence))
	}
	if now >= deadline || deaf && h.broken.Load() {
		l.Abort(&session.Error{Code: session.Lost, Reason: "Connection lost: the other end fell silent"})
		return false
	}
	due := now >= h.nextPing
	if due {
		h.nextPing = now + pingInterval
	}
	h.timer.Reset(min(h.nextPing, deadline) - now)
	return due
}

// pingRoundWriter does not wait for a writer that is held up by the stream. One lost
// packet hides all that follows it from the peer, who would take that for silence.
func (l *Link) pingRoundWriter() {
	if l.heart.pinging.Swap(true) {
		return
	}
	defer l.heart.pinging.Store(false)
	ping := appendStamp(nil, wire.KindPing, l.heart.stamp())
	l.config.Counters.BytesSent.Add(uint64(len(ping)))
	_ = l.conn.SendDatagram(ping) // as good as lost
}

// startBeating sends no ping yet, since the first frame must be the handshake's.
func (l *Link) startBeating() {
	l.heart.mu.Lock()
	defer l.heart.mu.Unlock()
	l.heart.timer = time.AfterFunc(pingInterval, l.beat)
}

func (h *heart) hear() { h.heard.Store(int64(time.Since(h.epoch))) }

func (h *heart) hearConnection() {
	now := int64(time.Since(h.epoch))
	h.heard.Store(now)
	h.heardConnection.Store(now)
}

// Ping measures the round trip now, rather than at the next beat.
func (l *Link) Ping() { l.sendStamp(wire.KindPing, l.heart.stamp()) }

// sendStamp sends a ping or a pong. Beside QUIC it takes the lane: it would wake several goroutines at each end, and need an ack.
func (l *Link) sendStamp(kind wire.Kind, stamp uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.scratch = appendStamp(recycle(l.scratch), kind, stamp)
	if ln := l.workingLane(); ln != nil && l.hasDatagrams {
		l.sendOnLane(ln, lane.State, l.scratch)
	} else {
		l.sendUnreliable(l.scratch)
	}
}

func (h *heart) stamp() uint64 { return uint64(time.Since(h.epoch).Microseconds()) }

func appendStamp(b []byte, kind wire.Kind, stamp uint64) []byte {
	return binary.AppendUvarint(append(b, byte(kind)), stamp)
}

// echo answers a ping, or learns from a pong.
func (l *Link) echo(kind wire.Kind, body []byte) error {
	r := wire.NewReader(body)
	stamp := r.Varint()
	if r.Err() != nil {
		return wire.Malformed("ping", r.Err())
	}
	if kind == wire.KindPing {
		l.sendStamp(wire.KindPong, stamp)
		return nil
	}
	now := l.heart.stamp()
	if stamp > now {
		return nil // not one of ours
	}
	sample := time.Duration(now-stamp) * time.Microsecond
	if previous := l.RTT(); previous > 0 {
		sample = (previous + sample) / 2
	}
	l.heart.rtt.Store(int64(sample))
	return nil
}

func (h *heart) stop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopped = true
	h.timer.Stop()
}
