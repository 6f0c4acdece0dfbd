package socket

import (
	"errors"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// udp has the methods that quic-go looks for, to use ECN, GSO and batched reads.
type udp struct {
	file  *os.File // blocking, which keeps it out of Go's poller
	local net.Addr
	*reader
	*writer
}

// Batched returns a socket that takes the place of conn, and reads and writes many
// packets at a time. A packet may wait about a millisecond to be read, and a small one
// that cannot be sent is lost without an error. One goroutine at a time may read.
//
// It returns conn itself if that is no UDP socket, or the system lacks what it takes.
func Batched(conn net.PacketConn) net.PacketConn {
	plain, ok := conn.(*net.UDPConn)
	if !ok {
		return conn
	}
	bell, err := newBell()
	if err != nil {
		return conn
	}
	var family int
	file, err := detach(plain, func(fd int) (err error) {
		family, err = unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
		return err
	})
	if err != nil {
		_ = bell.Close()
		return conn
	}
	raw, _ := file.SyscallConn() // it fails only for a nil file
	return &udp{file, plain.LocalAddr(), newReader(raw, bell), newWriter(raw, family)}
}

// Close sends what is queued first.
func (u *udp) Close() error {
	u.stop()
	return errors.Join(u.bell.Close(), u.file.Close())
}

func (u *udp) LocalAddr() net.Addr                   { return u.local }
func (u *udp) SyscallConn() (syscall.RawConn, error) { return u.file.SyscallConn() }
func (u *udp) SetReadDeadline(t time.Time) error     { return u.bell.SetReadDeadline(t) }
func (u *udp) SetWriteDeadline(time.Time) error      { return os.ErrNoDeadline }
func (u *udp) SetDeadline(time.Time) error           { return os.ErrNoDeadline }
func (u *udp) SetReadBuffer(bytes int) error         { return u.setOption(unix.SO_RCVBUF, bytes) }
func (u *udp) SetWriteBuffer(bytes int) error        { return u.setOption(unix.SO_SNDBUF, bytes) }

func (u *udp) setOption(option, value int) error {
	return control(u.reader.socket, func(fd int) error { return unix.SetsockoptInt(fd, unix.SOL_SOCKET, option, value) })
}

func (u *udp) ReadMsgUDP(b, oob []byte) (n, oobn, flags int, from *net.UDPAddr, err error) {
	one := []ipv4.Message{{Buffers: [][]byte{b}, OOB: oob}}
	_, err = u.ReadBatch(one, 0)
	from, _ = one[0].Addr.(*net.UDPAddr)
	return one[0].N, one[0].NN, one[0].Flags, from, err
}

func (u *udp) ReadFrom(b []byte) (int, net.Addr, error) {
	n, _, _, from, err := u.ReadMsgUDP(b, nil)
	if err != nil {
		return 0, nil, err
	}
	return n, from, nil
}

func (u *udp) WriteTo(b []byte, to net.Addr) (int, error) {
	addr, ok := to.(*net.UDPAddr)
	if !ok {
		return 0, unix.EINVAL
	}
	n, _, err := u.WriteMsgUDP(b, nil, addr)
	return n, err
}
