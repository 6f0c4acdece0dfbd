package socket

import (
	"errors"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

const readBatch = 8 // as many as quic-go asks for

// reader polls the socket while packets keep coming, and waits for its bell when they stop.
type reader struct {
	socket  syscall.RawConn
	bell    *bell
	emptied bool
	sieve   Sieve // may be nil

	// The present call. A closure in their place would be allocated each time.
	headers         [readBatch]header
	envelopes       [readBatch]envelope
	wanted, got     int
	failure         error
	receiveOrListen func(fd uintptr)
	poll            func(bell uintptr) bool
}

func newReader(socket syscall.RawConn, bell *bell) *reader {
	r := &reader{socket: socket, bell: bell}
	r.receiveOrListen = r.receive
	r.poll = func(fd uintptr) bool {
		r.bell.fd = fd
		if r.socket.Control(r.receiveOrListen) != nil {
			r.failure = net.ErrClosed
		}
		return r.got > 0 || r.failure != nil
	}
	return r
}

// ReadBatch waits for at least one packet. Each message must have one buffer.
func (r *reader) ReadBatch(messages []ipv4.Message, _ int) (n int, err error) {
	for n == 0 && err == nil {
		n, err = r.read(messages)
	}
	return n, err
}

// read returns none if the sieve takes them all.
func (r *reader) read(messages []ipv4.Message) (int, error) {
	if r.emptied {
		time.Sleep(pause)
	}
	r.wanted, r.got, r.failure = min(len(messages), readBatch), 0, nil
	for i := range r.wanted {
		r.headers[i].point(&r.envelopes[i], messages[i].Buffers[0], messages[i].OOB)
	}
	if err := r.bell.raw.Read(r.poll); errors.Is(err, os.ErrDeadlineExceeded) {
		return 0, err
	} else if err != nil {
		return 0, net.ErrClosed
	}
	left := 0
	for i := range r.got {
		h, e, m := &r.headers[i], &r.envelopes[i], &messages[left]
		payload, control := messages[i].Buffers[0][:h.length], messages[i].OOB[:h.Controllen]
		if r.sieve != nil && r.sieve(payload, e.path(control)) {
			continue
		}
		// The caller knows its buffers by their places, so it is the bytes that move up.
		m.N, m.NN, m.Flags, m.Addr = copy(m.Buffers[0], payload), copy(m.OOB, control), int(h.Flags), e.sender()
		left++
	}
	r.emptied = r.got < r.wanted
	return left, r.failure
}

func (r *reader) receive(fd uintptr) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVMMSG, fd, uintptr(unsafe.Pointer(&r.headers)), uintptr(r.wanted), unix.MSG_DONTWAIT, 0, 0)
	switch errno {
	case 0:
		r.got, r.failure = int(n), r.bell.listen(fd, false)
	case unix.EAGAIN:
		r.failure = r.bell.listen(fd, true)
	default:
		r.failure = os.NewSyscallError("recvmmsg", errno)
	}
}
