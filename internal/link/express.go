package link

// Where entities enter and leave in most ticks, the stream would cost more than all the rest. So a changes
// message may take the lane, and goes on the stream only if the client does not soon say that it has it:
//
//	express: kind, number, reliable frames before it, length, changes message, and perhaps a snapshot
//	taken:   kind, number, a report

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/wire"
)

const (
	// reportWait covers the time until a client's next report.
	reportWait = 50 * time.Millisecond
	// maxRoundTrip bounds the wait, and so the copies, when a stall has stretched the last pings.
	maxRoundTrip = time.Second
	// maxEarly is how far ahead of its turn an express message is kept.
	maxEarly = 64
	// maxExpress leaves room in a lane's packet for the kind and three numbers.
	maxExpress = wire.MaxDatagram - (1 + 3*binary.MaxVarintLen64)
)

// dispatch is the sending end. The link's lock guards all but its atomics.
type dispatch struct {
	sent, taken atomic.Uint64
	frames      uint64        // reliable ones given to the stream, without copies
	quietAt     time.Duration // before it, an express message might overtake a packet or a control

	copies []byte // as frames, of the last few that were sent
	marks  []mark // one for each
	timer  *time.Timer
}

// intake is the receiving end. Its lock keeps the lane and the stream from delivering at once.
type intake struct {
	mu     sync.Mutex
	taken  atomic.Uint64
	frames uint64
	// waiting is by number. Were early ones dropped, a lane that is faster than the stream would never get its turn back.
	waiting map[uint64]express
}

type express struct {
	after   uint64 // so many frames
	changes []byte
}

// patience is how long it may take to hear that an express message was taken.
func (l *Link) patience() time.Duration { return min(l.RTT(), maxRoundTrip)*5/4 + reportWait }

// sendExpress sends a changes message on the lane if it can, with the first of the datagrams if that fits.
// It returns the frames that are left for the stream and for datagrams. The caller holds the lock.
func (l *Link) sendExpress(ln *lane.Lane, changes, datagrams []byte) (_, _ []byte) {
	d, now := &l.dispatch, time.Since(l.heart.epoch)
	if len(changes) > maxExpress || now < d.quietAt {
		return changes, datagrams
	}
	d.forgetTaken()
	message := binary.AppendUvarint(append(recycle(l.scratch), byte(wire.KindExpress)), d.sent.Add(1))
	message = append(binary.AppendUvarint(message, d.frames), changes...)
	d.copies = wire.AppendFrame(d.copies, message)
	d.marks = append(d.marks, mark{at: now, end: len(d.copies)})
	l.awaitTaken(now)

	r := wire.NewReader(datagrams)
	if first := r.Bytes(r.Varint()); len(message)+len(first) <= wire.MaxDatagram {
		message, datagrams = append(message, first...), datagrams[len(datagrams)-r.Len():]
	}
	l.sendOnLane(ln, lane.State, message)
	l.scratch = message
	return nil, datagrams
}

// forgetTaken drops the copies that the client no longer needs.
func (d *dispatch) forgetTaken() {
	taken := len(d.marks) - int(d.sent.Load()-d.taken.Load())
	d.copies, d.marks = dropMarked(d.copies, d.marks, max(0, taken))
}

func (l *Link) awaitTaken(now time.Duration) {
	d := &l.dispatch
	if wait := d.marks[0].at + l.patience() - now; d.timer == nil {
		d.timer = time.AfterFunc(wait, l.checkTaken)
	} else {
		d.timer.Reset(wait)
	}
}

func (l *Link) checkTaken() {
	l.mu.Lock()
	defer l.mu.Unlock()
	d, now := &l.dispatch, time.Since(l.heart.epoch)
	switch d.forgetTaken(); {
	case len(d.marks) == 0:
	case now < d.marks[0].at+l.patience():
		l.awaitTaken(now)
	case l.admit(len(d.copies)):
		l.queueCopies()
		l.wakeForSnapshot()
	}
}

// queueCopies gives the stream what the client may lack. It comes before any other reliable frame.
func (l *Link) queueCopies() {
	d := &l.dispatch
	d.forgetTaken()
	l.queued.stream = append(l.queued.stream, d.copies...)
	d.copies, d.marks = recycle(d.copies), d.marks[:0]
}

// queueReliable queues a packet or a control.
func (l *Link) queueReliable(message []byte) {
	l.queueCopies()
	l.queued.stream = wire.AppendFrame(l.queued.stream, message)
	l.dispatch.frames++
	l.dispatch.quietAt = time.Since(l.heart.epoch) + l.patience()
	l.wakeWriter()
}

// takeExpress delivers the changes in their turn, and returns what follows them.
func (l *Link) takeExpress(receiver Receiver, body []byte) (rest []byte, err error) {
	r := wire.NewReader(body)
	number, frames := r.Varint(), r.Varint()
	changes := r.Bytes(r.Varint())
	switch {
	case l.config.Untrusted:
		return nil, wire.Unexpected(wire.KindExpress)
	case r.Err() != nil || !bytes.HasPrefix(changes, []byte{byte(wire.KindChanges)}):
		return nil, wire.Malformed("express message", errors.New("it holds no changes"))
	}
	in := &l.intake
	in.mu.Lock()
	defer in.mu.Unlock()
	if taken := in.taken.Load(); number > taken && number-taken <= maxEarly {
		if in.waiting == nil {
			in.waiting = map[uint64]express{}
		}
		in.waiting[number] = express{after: frames, changes: slices.Clone(changes[1:])}
	}
	return body[len(body)-r.Len():], l.deliverWaiting(receiver)
}

// countFrame follows each reliable frame but the express ones, and delivers those that have waited for it.
func (l *Link) countFrame(receiver Receiver) error {
	l.intake.mu.Lock()
	defer l.intake.mu.Unlock()
	l.intake.frames++
	return l.deliverWaiting(receiver)
}

// deliverWaiting delivers the changes whose turn has come. The caller holds the intake's lock.
func (l *Link) deliverWaiting(receiver Receiver) error {
	for in := &l.intake; ; {
		number := in.taken.Load() + 1
		next, ok := in.waiting[number]
		if !ok || next.after != in.frames || l.isClosing() {
			return nil
		}
		delete(in.waiting, number)
		if err := receiver.Reliable(wire.KindChanges, next.changes); err != nil {
			return err
		}
		in.taken.Store(number) // no sooner: once the server knows, the next frame comes without a copy before it
	}
}

// withTaken puts the number of the last express message before a report, if there has been one. The caller holds the lock.
func (l *Link) withTaken(report []byte) []byte {
	taken := l.intake.taken.Load()
	l.scratch = append(binary.AppendUvarint(append(recycle(l.scratch), byte(wire.KindTaken)), taken), report...)
	if taken == 0 || len(l.scratch) > wire.MaxDatagram {
		return report
	}
	return l.scratch
}

// takeTaken notes what the client has, and returns the report that follows. Only the lane's goroutine calls it.
func (l *Link) takeTaken(body []byte) (rest []byte, err error) {
	d, r := &l.dispatch, wire.NewReader(body)
	number := r.Varint()
	if r.Err() != nil || number > d.sent.Load() {
		return nil, wire.Malformed("report", errors.New("it has taken an express message that was never sent"))
	}
	d.taken.Store(max(number, d.taken.Load()))
	return body[len(body)-r.Len():], nil
}
