package socket

import (
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// tcp is a connection that a [Poller] watches.
type tcp struct {
	net.Conn          // closed, and kept for its addresses
	file     *os.File // blocking, which keeps it out of Go's poller
	forget   func()

	reading, writing transfer
	// drained is set after a short read. More bytes will bring an event, so a read before that is wasted.
	drained bool
	// ending is set once the peer has hung up or the socket has failed. That event may have been the last.
	ending atomic.Bool
}

func newTCP(conn net.Conn, file *os.File) *tcp {
	c := &tcp{Conn: conn, file: file}
	raw, _ := file.SyscallConn() // it fails only for a nil file
	c.reading.prepare("read", unix.SYS_RECVFROM, raw)
	c.writing.prepare("write", unix.SYS_SENDTO, raw)
	return c
}

func (c *tcp) notify(events uint32) {
	if events&(unix.EPOLLRDHUP|unix.EPOLLHUP|unix.EPOLLERR) != 0 {
		c.ending.Store(true)
	}
	if events&^unix.EPOLLOUT != 0 {
		c.reading.wake()
	}
	c.writing.wake()
}

func (c *tcp) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	c.reading.Lock()
	defer c.reading.Unlock()
	if c.drained && !c.ending.Load() {
		<-c.reading.ready
	}
	n, err := c.reading.do(p)
	c.drained = n > 0 && n < len(p)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (c *tcp) Write(p []byte) (written int, err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	for written < len(p) {
		n, err := c.writing.do(p[written:])
		if err != nil {
			return written, err
		}
		written += n
	}
	return written, nil
}

func (c *tcp) Close() error {
	c.forget()
	err := c.file.Close()
	c.notify(unix.EPOLLHUP)
	return err
}

func (c *tcp) SetDeadline(time.Time) error      { return os.ErrNoDeadline }
func (c *tcp) SetReadDeadline(time.Time) error  { return os.ErrNoDeadline }
func (c *tcp) SetWriteDeadline(time.Time) error { return os.ErrNoDeadline }

// transfer is one direction of a connection.
type transfer struct {
	sync.Mutex
	name   string
	socket syscall.RawConn
	ready  chan struct{} // holds one if it is worth trying again

	// The present call. A closure in their place would be allocated each time.
	try     func(fd uintptr)
	buffer  []byte
	moved   uintptr
	failure syscall.Errno
}

func (t *transfer) prepare(name string, call uintptr, socket syscall.RawConn) {
	t.name, t.socket, t.ready = name, socket, make(chan struct{}, 1)
	t.try = func(fd uintptr) {
		t.moved, _, t.failure = unix.RawSyscall6(call, fd, uintptr(unsafe.Pointer(&t.buffer[0])), uintptr(len(t.buffer)), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
	}
}

func (t *transfer) wake() {
	select {
	case t.ready <- struct{}{}:
	default:
	}
}

// do waits until it can move some bytes.
func (t *transfer) do(p []byte) (int, error) {
	t.buffer = p
	defer func() { t.buffer = nil }()
	for t.socket.Control(t.try) == nil {
		switch t.failure {
		case 0:
			return int(t.moved), nil
		case unix.EAGAIN:
			<-t.ready
		default:
			return 0, &net.OpError{Op: t.name, Net: "tcp", Err: os.NewSyscallError(t.name, t.failure)}
		}
	}
	return 0, net.ErrClosed
}
