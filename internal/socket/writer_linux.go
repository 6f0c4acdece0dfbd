package socket

import (
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// writeBatch is small, since the first packet waits for the last, and more saves nothing.
	writeBatch = 16
	// maxQueued is the size that every QUIC path carries. A larger write may be a probe or
	// several packets, so it is sent at once: quic-go learns the path's limits from its error.
	maxQueued = 1200
)

// writer gathers the packets that connections write at about the same time, and sends them in order.
type writer struct {
	socket syscall.RawConn
	family int
	wake   chan struct{}
	send   func(fd uintptr)

	mu        sync.Mutex
	headers   [writeBatch]header
	envelopes [writeBatch]envelope
	copies    [writeBatch]struct{ payload, control []byte }
	queued    int
	last      syscall.Errno // how the last packet sent fared
	stopped   bool
}

func newWriter(socket syscall.RawConn, family int) *writer {
	w := &writer{socket: socket, family: family, wake: make(chan struct{}, 1)}
	w.send = w.sendQueued
	go func() {
		for range w.wake {
			runtime.Gosched() // the connections that are ready to run add their packets first
			w.mu.Lock()
			w.flush()
			w.mu.Unlock()
		}
	}()
	return w
}

// WriteMsgUDP sends a packet with its control messages.
func (w *writer) WriteMsgUDP(payload, control []byte, to *net.UDPAddr) (n, oobn int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	h, e, c := &w.headers[w.queued], &w.envelopes[w.queued], &w.copies[w.queued]
	if w.stopped {
		return 0, 0, net.ErrClosed
	}
	if !e.addressTo(to, w.family) {
		return 0, 0, &net.AddrError{Err: "the socket cannot reach it", Addr: to.String()}
	}
	w.queued++
	if len(payload) > maxQueued {
		h.point(e, payload, control)
		if w.flush(); w.last != 0 {
			return 0, 0, os.NewSyscallError("sendmsg", w.last) // the name that quic-go looks for
		}
		return len(payload), len(control), nil
	}

	c.payload, c.control = append(c.payload[:0], payload...), appendUnsegmented(c.control[:0], control)
	h.point(e, c.payload, c.control)
	switch w.queued {
	case writeBatch:
		w.flush()
	case 1:
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	return len(payload), len(control), nil
}

// appendUnsegmented leaves out the request for GSO. One packet does not need it, and some devices refuse it.
func appendUnsegmented(b, control []byte) []byte {
	for len(control) >= unix.SizeofCmsghdr {
		h, _, rest, err := unix.ParseOneSocketControlMessage(control)
		if err != nil {
			break
		}
		if h.Level != unix.IPPROTO_UDP || h.Type != unix.UDP_SEGMENT {
			b = append(b, control[:len(control)-len(rest)]...)
		}
		control = rest
	}
	return b
}

func (w *writer) flush() {
	if w.queued > 0 {
		_ = w.socket.Control(w.send) // it is closed only after stop
		w.queued = 0
	}
}

func (w *writer) sendQueued(fd uintptr) {
	for rest := w.headers[:w.queued]; len(rest) > 0; {
		n, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, fd, uintptr(unsafe.Pointer(&rest[0])), uintptr(len(rest)), unix.MSG_DONTWAIT, 0, 0)
		for errno == unix.EAGAIN || errno == unix.EINTR { // the send buffer is full, so wait
			n, _, errno = unix.Syscall6(unix.SYS_SENDMMSG, fd, uintptr(unsafe.Pointer(&rest[0])), 1, 0, 0, 0)
		}
		if w.last = errno; errno != 0 {
			n = 1 // the first failed, which says nothing of the others
		}
		rest = rest[n:]
	}
}

func (w *writer) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.flush(); !w.stopped {
		w.stopped = true
		close(w.wake)
	}
}
