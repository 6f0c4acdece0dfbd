package link

import (
	"fmt"
	"slices"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxUnreliableBacklog is how many bytes may wait before unreliable messages are dropped.
	maxUnreliableBacklog = 64 << 10
	// maxIdleBuffer is the largest buffer that is kept for the next write.
	maxIdleBuffer = 32 << 10
	// maxWebSocketMessage keeps a slow link from looking silent to a browser, which shows nothing
	// of a message until it has all of it. With its header, one fits the library's buffer of 4 KiB.
	maxWebSocketMessage = 4000
)

// batch is what the writer sends in one go. Both buffers hold frames.
type batch struct {
	stream, datagrams []byte
	hasSnapshot       bool
}

func (b *batch) reset() {
	*b = batch{stream: recycle(b.stream), datagrams: recycle(b.datagrams)}
}

func recycle(b []byte) []byte {
	if cap(b) > maxIdleBuffer {
		return nil
	}
	return b[:0]
}

// Send queues a copy of a message for the stream. If the peer is too far behind
// to take it, the link closes.
func (l *Link) Send(message []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.admit(len(message)) {
		l.queued.stream = wire.AppendFrame(l.queued.stream, message)
		l.wakeWriter()
	}
}

// SendUnreliable queues a copy of an unreliable message, or drops it if the link is behind.
func (l *Link) SendUnreliable(message []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sendUnreliable(message)
}

// SendUnreliablePacket is SendUnreliable for the message of a reliable packet.
func (l *Link) SendUnreliablePacket(packet []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sequence++
	l.scratch = wire.AppendUnreliablePacket(recycle(l.scratch), l.sequence, packet)
	l.sendUnreliable(l.scratch)
}

func (l *Link) sendUnreliable(message []byte) {
	lane := &l.queued.stream
	if l.hasDatagrams && len(message) <= transport.MaxDatagram {
		lane = &l.queued.datagrams
	}
	if len(*lane) > maxUnreliableBacklog {
		l.config.Counters.Drop(stats.SlowLink, 1)
	} else if l.admit(len(message)) {
		*lane = wire.AppendFrame(*lane, message)
		l.wakeWriter()
	}
}

// SendSnapshot queues a copy of one snapshot: frames for the stream, and frames
// that each go in a datagram.
func (l *Link) SendSnapshot(stream, datagrams []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.admit(len(stream)) {
		l.queued.stream = append(l.queued.stream, stream...)
		l.queued.datagrams = append(l.queued.datagrams, datagrams...)
		l.queued.hasSnapshot = true
		l.behind.Store(true)
		l.wakeWriter()
	}
}

// Behind reports whether the last snapshot is still waiting for the transport.
func (l *Link) Behind() bool { return l.behind.Load() }

// admit reports whether size more bytes may be queued.
func (l *Link) admit(size int) bool {
	if l.cause == nil && len(l.queued.stream)+size > l.config.MaxQueued {
		l.queued.reset()
		l.close(&session.Error{
			Code:   session.Overflow,
			Reason: fmt.Sprintf("Connection too slow: more than %d bytes were waiting to be sent", l.config.MaxQueued),
		})
	}
	return l.cause == nil
}

func (l *Link) wakeWriter() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// write is the writer goroutine. It makes the calls that block on a slow peer.
func (l *Link) write() {
	var taken batch
	for range l.wake {
		l.mu.Lock()
		taken, l.queued = l.queued, taken
		last := l.cause != nil
		l.mu.Unlock()

		if err := l.flush(&taken); err != nil {
			return // the reader sees the same failure, after whatever the peer said last
		}
		if last {
			l.linger.Reset(lingerTime)
			return
		}
		if taken.hasSnapshot {
			l.behind.Store(false)
		}
		// This comes last: on a busy core it returns long after the snapshot has gone.
		if len(taken.stream) == 0 && len(taken.datagrams) > 0 {
			l.conn.FlushDatagrams()
		}
		taken.reset()
	}
}

func (l *Link) flush(b *batch) error {
	sent := len(b.stream)
	for r := wire.NewReader(b.datagrams); r.Len() > 0; {
		datagram := r.Bytes(r.Varint())
		if l.conn.SendDatagram(datagram) != nil {
			break // as good as lost
		}
		sent += len(datagram)
	}
	l.config.Counters.BytesSent.Add(uint64(sent))
	if len(b.stream) == 0 {
		return nil
	}
	l.writing.Store(true)
	defer l.writing.Store(false)
	size := len(b.stream)
	if l.conn.Kind() == transport.WebSocket {
		size = maxWebSocketMessage
	}
	for piece := range slices.Chunk(b.stream, size) {
		if _, err := l.conn.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
