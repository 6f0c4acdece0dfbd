package link

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const readBuffer = 2 << 10

// The ends of a link that need no more words.
var (
	ErrLost   = &session.Error{Code: session.Lost, Reason: "Connection lost"}
	ErrClosed = &session.Error{Code: session.Closed, Reason: "The client closed the connection"}
)

// Receiver takes the peer's messages. An error closes the link.
type Receiver interface {
	// Control and Reliable are called in order, one at a time. While they block, the stream
	// is read no further than Config.ReadAhead; they must return once the link is closing. They may keep the bytes.
	Control(*wirepb.Control) error
	Reliable(kind wire.Kind, body []byte) error
	// Unreliable may be called on several goroutines at once, and must not block or keep the bytes.
	Unreliable(kind wire.Kind, body []byte) error
}

// Run carries messages in both directions until the connection is closed and
// the link's goroutines have ended. It returns the cause.
func (l *Link) Run(receiver Receiver) *session.Error {
	var running sync.WaitGroup
	running.Go(l.write)
	if l.hasDatagrams {
		running.Go(func() { l.readDatagrams(receiver) })
	}
	l.startBeating()
	l.readStream(receiver)

	l.Abort(ErrLost)
	l.lane.Load().Close()
	running.Wait()
	l.linger.Stop()
	l.heart.stop()
	return l.Cause()
}

func (l *Link) readStream(receiver Receiver) {
	r := bufio.NewReaderSize(meter{l}, readBuffer)
	for {
		message, err := wire.BorrowFrame(r, l.config.MaxFrame)
		switch {
		case err != nil:
			l.backlog.wait()
			if bad, ok := errors.AsType[*session.Error](err); ok {
				l.Close(bad)
				_, _ = io.Copy(io.Discard, r) // the framing is lost; wait for the hang-up
			}
			return
		case wire.Kind(message[0]).Unreliable():
			l.check(l.deliverUnreliable(receiver, message))
		case l.config.ReadAhead > 0:
			l.readAhead(receiver, message)
		default:
			l.heart.deaf.Store(true)
			l.deliverReliable(receiver, message)
			l.heart.deaf.Store(false)
		}
	}
}

func (l *Link) deliverReliable(receiver Receiver, message []byte) {
	l.holdBack(len(message))
	if wire.Kind(message[0]) == wire.KindExpress {
		_, err := l.takeExpress(receiver, message[1:])
		l.check(err)
		return
	}
	l.check(l.deliverFrame(receiver, message))
	l.check(l.countFrame(receiver))
}

func (l *Link) deliverFrame(receiver Receiver, message []byte) error {
	switch kind, body := wire.Kind(message[0]), message[1:]; {
	case kind == wire.KindControl:
		control, err := wire.ParseControl(body)
		if err != nil {
			return err
		}
		if cause := control.GetClose(); cause != nil {
			l.Abort(l.peerCause(wire.Error(cause)))
		}
		if l.isClosing() {
			return nil
		}
		return receiver.Control(control)
	case l.isClosing():
		return nil
	default:
		return receiver.Reliable(kind, body)
	}
}

func (l *Link) peerCause(given *session.Error) *session.Error {
	switch {
	case !l.config.Untrusted:
		return given
	case given.Code == session.Lost:
		return ErrLost
	default:
		return ErrClosed
	}
}

func (l *Link) readDatagrams(receiver Receiver) {
	for {
		message, err := l.conn.ReceiveDatagram()
		if err != nil {
			l.heart.broken.Store(true)
			return
		}
		l.received(len(message))
		l.check(l.deliverUnreliable(receiver, message))
	}
}

func (l *Link) deliverUnreliable(receiver Receiver, message []byte) error {
	if len(message) == 0 {
		return wire.Malformed("datagram", errors.New("it is empty"))
	}
	switch kind, body := wire.Kind(message[0]), message[1:]; {
	case l.isClosing(), !l.affords(len(message)):
		return nil
	case !kind.Unreliable():
		return wire.Unexpected(kind)
	case kind == wire.KindPing || kind == wire.KindPong:
		return l.echo(kind, body)
	default:
		return receiver.Unreliable(kind, body)
	}
}

// check closes the link if a message could not be taken.
func (l *Link) check(err error) {
	if err == nil {
		return
	}
	cause, ok := errors.AsType[*session.Error](err)
	if !ok {
		cause = wire.Malformed("message", err)
	}
	l.Close(cause)
}

func (l *Link) isClosing() bool {
	select {
	case <-l.closing:
		return true
	default:
		return false
	}
}

func (l *Link) received(size int) {
	l.config.Counters.BytesReceived.Add(uint64(size))
	l.heart.spoken.Store(true)
	l.heart.hearConnection()
}

// meter reads the stream, and counts what arrives.
type meter struct{ link *Link }

func (m meter) Read(p []byte) (int, error) {
	n, err := m.link.conn.Read(p)
	m.link.received(n)
	return n, err
}
