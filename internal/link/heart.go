package link

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

const pingInterval = time.Second

// heart pings the peer, to measure the round trip and to notice silence.
type heart struct {
	epoch time.Time
	heard atomic.Int64 // when, since epoch
	// deaf is set while the receiver holds up the stream. Silence then says nothing of the peer.
	deaf atomic.Bool
	rtt  atomic.Int64

	mu       sync.Mutex
	timer    *time.Timer
	nextPing time.Duration
	stopped  bool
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
	now := time.Since(h.epoch)
	if h.deaf.Load() {
		h.hear()
	}
	deadline := time.Duration(h.heard.Load()) + l.config.MaxSilence
	if now >= deadline {
		l.Abort(&session.Error{Code: session.Lost, Reason: "Connection lost: the other end fell silent"})
		return
	}
	if now >= h.nextPing {
		h.nextPing = now + pingInterval
		l.Ping()
		if l.config.OnBeat != nil {
			l.config.OnBeat()
		}
	}
	h.timer.Reset(min(h.nextPing, deadline) - now)
}

// startBeating sends no ping yet, since the first frame must be the handshake's.
func (l *Link) startBeating() {
	l.heart.mu.Lock()
	defer l.heart.mu.Unlock()
	l.heart.timer = time.AfterFunc(pingInterval, l.beat)
}

func (h *heart) hear() { h.heard.Store(int64(time.Since(h.epoch))) }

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
