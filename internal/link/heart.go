package link

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

const (
	pingInterval = time.Second
	// maxSilentBeats is how many pings in a row may pass with nothing heard.
	maxSilentBeats = 8
)

// heart pings the peer, to measure the round trip and to notice silence.
type heart struct {
	epoch time.Time
	heard atomic.Bool
	// deaf is set while the receiver holds up the stream. Silence then says nothing of the peer.
	deaf atomic.Bool
	rtt  atomic.Int64

	mu      sync.Mutex
	timer   *time.Timer
	silent  int
	stopped bool
}

// RTT returns the smoothed round-trip time, or zero before the first measurement.
func (l *Link) RTT() time.Duration { return time.Duration(l.heart.rtt.Load()) }

func (l *Link) beat() {
	h := &l.heart
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopped {
		return
	}
	if h.silent++; h.heard.Swap(false) || h.deaf.Load() {
		h.silent = 0
	}
	if h.silent > maxSilentBeats {
		l.Close(&session.Error{Code: session.Lost, Reason: "Connection lost: the other end fell silent"})
		return
	}
	if h.timer == nil { // the first frame must be the handshake's
		h.timer = time.AfterFunc(pingInterval, l.beat)
		return
	}
	l.Ping()
	h.timer.Reset(pingInterval)
}

// Ping measures the round trip now, rather than at the next beat.
func (l *Link) Ping() {
	l.sendStamp(wire.KindPing, uint64(time.Since(l.heart.epoch).Microseconds()))
}

func (l *Link) sendStamp(kind wire.Kind, stamp uint64) {
	l.SendUnreliable(binary.AppendUvarint([]byte{byte(kind)}, stamp))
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
	now := uint64(time.Since(l.heart.epoch).Microseconds())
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
