package link

import (
	"sync"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// backlog is the reliable frames that have been read, and wait for the receiver.
// While it has any, a goroutine of its own delivers them.
type backlog struct {
	mu      sync.Mutex
	changed sync.Cond
	frames  []byte
	size    int // of the messages, including the one that is being delivered
}

// readAhead leaves a reliable message to be delivered in its turn. It waits while the backlog is full.
func (l *Link) readAhead(receiver Receiver, message []byte) {
	b := &l.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.size > l.config.ReadAhead {
		l.heart.deaf.Store(true)
		b.changed.Wait()
		l.heart.deaf.Store(false)
	}
	if b.size == 0 {
		go l.deliverBacklog(receiver)
	} else if endsSession(message) {
		l.heart.finished.Store(true)
	}
	b.frames = wire.AppendFrame(b.frames, message)
	b.size += len(message)
}

// endsSession reports whether a message is a close after which the peer will not send its frames again.
func endsSession(message []byte) bool {
	if wire.Kind(message[0]) != wire.KindControl {
		return false
	}
	control, _ := wire.ParseControl(message[1:]) // a fault is found in its turn
	return control.GetClose() != nil && session.Code(control.GetClose().GetCode()) != session.Lost
}

func (l *Link) deliverBacklog(receiver Receiver) {
	for more := true; more; {
		message := l.backlog.take()
		l.deliverReliable(receiver, message)
		more = l.backlog.release(len(message))
	}
}

func (b *backlog) take() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := wire.NewReader(b.frames)
	message := r.Bytes(r.Varint())
	b.frames = b.frames[len(b.frames)-r.Len():]
	return message[:len(message):len(message)]
}

// release gives back the room of a message that has been delivered, and reports whether another waits.
func (b *backlog) release(size int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.size -= size
	if b.size == 0 {
		b.frames = nil
	}
	b.changed.Broadcast()
	return b.size > 0
}

// wait returns when every frame has been delivered.
func (b *backlog) wait() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.size > 0 {
		b.changed.Wait()
	}
}
