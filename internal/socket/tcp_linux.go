package socket

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

type tcp struct {
	net.Conn
	reading, writing transfer
}

// Direct returns a connection that behaves as conn does, with cheaper reads and writes.
func Direct(conn net.Conn) net.Conn {
	plain, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, err := plain.SyscallConn()
	if err != nil {
		return conn
	}
	c := &tcp{Conn: conn}
	// These two skip the file layer's checks, which read and write go through.
	c.reading.prepare("read", unix.SYS_RECVFROM, raw.Read)
	c.writing.prepare("write", unix.SYS_SENDTO, raw.Write)
	return c
}

func (c *tcp) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	c.reading.Lock()
	defer c.reading.Unlock()
	n, err := c.reading.do(p)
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

// transfer is one direction of a connection.
type transfer struct {
	sync.Mutex
	name    string
	wait    func(try func(fd uintptr) bool) error
	try     func(fd uintptr) bool
	buffer  []byte
	moved   uintptr
	failure syscall.Errno
}

func (t *transfer) prepare(name string, call uintptr, wait func(func(fd uintptr) bool) error) {
	t.name, t.wait = name, wait
	t.try = func(fd uintptr) bool {
		t.moved, _, t.failure = unix.RawSyscall6(call, fd, uintptr(unsafe.Pointer(&t.buffer[0])), uintptr(len(t.buffer)), 0, 0, 0)
		return t.failure != unix.EAGAIN
	}
}

// do waits until it can move some bytes.
func (t *transfer) do(p []byte) (int, error) {
	t.buffer = p
	err := t.wait(t.try)
	switch t.buffer = nil; {
	case err != nil:
		return 0, err
	case t.failure != 0:
		return 0, &net.OpError{Op: t.name, Net: "tcp", Err: os.NewSyscallError(t.name, t.failure)}
	default:
		return int(t.moved), nil
	}
}
