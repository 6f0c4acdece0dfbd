package link

import (
	"fmt"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxUnreliableBacklog is how many bytes may wait before unreliable messages are dropped.
	maxUnreliableBacklog = 64 << 10
	// staleAfter is how long a datagram may wait before a newer one takes its place.
	staleAfter = 100 * time.Millisecond
	// maxIdleBuffer is the largest buffer that is kept for the next write.
	maxIdleBuffer = 32 << 10
	// maxWebSocketMessage keeps a slow link from looking silent to a browser, which shows nothing
	// of a message until it has all of it. With its header, one fits the library's buffer of 4 KiB.
	maxWebSocketMessage = 4000
)

// batch is what the writer sends in one go. The buffers hold frames.
type batch struct {
	stream, datagrams []byte
	report            []byte // for datagrams too, apart so that it can be taken back
	marks             []mark // one for each of the datagrams that is no snapshot's
	hasSnapshot       bool
}

// mark says when a frame was queued, and where it ends.
type mark struct {
	at  time.Duration
	end int
}

func (b *batch) reset() {
	*b = batch{stream: recycle(b.stream), datagrams: recycle(b.datagrams), report: recycle(b.report), marks: b.marks[:0]}
}

// dropStale drops the datagrams that have waited for too long, and returns how many of them had marks.
func (b *batch) dropStale(now time.Duration) int {
	stale := 0
	for stale < len(b.marks) && now-b.marks[stale].at > staleAfter {
		stale++
	}
	b.datagrams, b.marks = dropMarked(b.datagrams, b.marks, stale)
	return stale
}

// dropMarked drops the first marks, and the frames up to the end of the last of them.
func dropMarked(frames []byte, marks []mark, count int) ([]byte, []mark) {
	if count == 0 {
		return frames, marks
	}
	size := marks[count-1].end
	for i := range marks {
		marks[i].end -= size
	}
	return slices.Delete(frames, 0, size), slices.Delete(marks, 0, count)
}

func recycle(b []byte) []byte {
	if cap(b) > maxIdleBuffer {
		return nil
	}
	return b[:0]
}

// Send queues a copy of a reliable message for the stream. If the peer is too far behind
// to take it, the link closes.
func (l *Link) Send(message []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.admit(len(message)) {
		l.queueReliable(message)
	}
}

// SendUnreliablePacket sends a copy of the message of a reliable packet unreliably, or drops it if the link is behind.
func (l *Link) SendUnreliablePacket(packet []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sequence++
	l.scratch = wire.AppendUnreliablePacket(recycle(l.scratch), l.sequence, packet)
	if ln := l.workingLane(); ln != nil && len(l.scratch) <= transport.MaxDatagram {
		l.sendPacket(ln, l.scratch)
	} else {
		l.sendUnreliable(l.scratch)
	}
}

// sendUnreliable queues a copy of a message for the connection. A datagram replaces those that have gone stale.
func (l *Link) sendUnreliable(message []byte) {
	q := &l.queued
	if !l.hasDatagrams || len(message) > transport.MaxDatagram {
		l.offer(&q.stream, message)
		return
	}
	now := time.Since(l.heart.epoch)
	stale := q.dropStale(now)
	if stale > 0 {
		l.config.Counters.Drop(stats.SlowLink, stale)
	}
	queued := l.offer(&q.datagrams, message)
	if queued {
		q.marks = append(q.marks, mark{at: now, end: len(q.datagrams)})
	}
}

// offer queues an unreliable message if its queue has room, and reports whether it did.
func (l *Link) offer(queue *[]byte, message []byte) bool {
	if len(*queue) > maxUnreliableBacklog {
		l.config.Counters.Drop(stats.SlowLink, 1)
		return false
	}
	if !l.admit(len(message)) {
		return false
	}
	*queue = wire.AppendFrame(*queue, message)
	l.wakeWriter()
	return true
}

// SendReport queues a copy of one report, as frames that each go in a datagram. Call WithdrawReport first.
// Where nothing else takes them, the frames go on the stream and are never dropped.
func (l *Link) SendReport(frames []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ln := l.workingLane(); ln != nil {
		for r := wire.NewReader(frames); r.Len() > 0; {
			l.sendOnLane(ln, lane.State, l.withTaken(r.Bytes(r.Varint())))
		}
		return
	}
	queue := &l.queued.stream
	if l.hasDatagrams {
		queue = &l.queued.report
	}
	if l.admit(len(frames)) {
		*queue = append(*queue, frames...)
		l.wakeWriter()
	}
}

// WithdrawReport takes back the last report if it is still waiting, and reports whether it was.
func (l *Link) WithdrawReport() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	waiting := len(l.queued.report) > 0
	l.queued.report = l.queued.report[:0]
	return waiting
}

// SendSnapshot queues a copy of one snapshot: the frame of a changes message, if it has one, and frames
// that each go in a datagram.
func (l *Link) SendSnapshot(changes, datagrams []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ln := l.workingLane(); ln != nil {
		if len(changes) > 0 {
			changes, datagrams = l.sendExpress(ln, changes, datagrams)
		}
		for r := wire.NewReader(datagrams); r.Len() > 0; {
			l.sendOnLane(ln, lane.State, r.Bytes(r.Varint()))
		}
		datagrams = nil
	}
	if len(changes)+len(datagrams) == 0 || !l.admit(len(changes)) {
		return
	}
	if len(changes) > 0 {
		l.queueCopies()
		l.queued.stream = append(l.queued.stream, changes...)
		l.dispatch.frames++
	}
	if l.hasDatagrams {
		l.queued.datagrams = append(l.queued.datagrams, datagrams...)
	} else {
		l.queued.stream = append(l.queued.stream, datagrams...)
	}
	l.wakeForSnapshot()
}

func (l *Link) wakeForSnapshot() {
	l.queued.hasSnapshot = true
	l.behind.Store(true)
	l.wakeWriter()
}

// Behind reports whether the last snapshot is still waiting for the transport, or the lane has no room for another.
func (l *Link) Behind() bool {
	ln := l.workingLane()
	return l.behind.Load() || ln != nil && !ln.Affords(lane.State)
}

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
		if len(taken.stream) == 0 && len(taken.report)+len(taken.datagrams) > 0 {
			l.conn.FlushDatagrams()
		}
		taken.reset()
	}
}

// sendDatagrams sends each frame in a datagram, and returns how many bytes went.
func (l *Link) sendDatagrams(frames []byte) (sent int) {
	for r := wire.NewReader(frames); r.Len() > 0; {
		datagram := r.Bytes(r.Varint())
		if l.conn.SendDatagram(datagram) != nil {
			break // as good as lost
		}
		sent += len(datagram)
	}
	return sent
}

func (l *Link) flush(b *batch) error {
	sent := l.sendDatagrams(b.report) + l.sendDatagrams(b.datagrams) + len(b.stream)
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
