package socket

import (
	"errors"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pause is how long packets gather once a socket has been emptied. It
// spares a wake-up for each of them, and is the shortest sleep that Go has.
const pause = time.Millisecond

// bell is an epoll set that stands in for the socket in Go's poller. The socket
// itself would wake a thread there for every packet, even while nobody reads.
type bell struct {
	*os.File
	raw       syscall.RawConn
	fd        uintptr // valid inside raw.Read
	listening bool
}

func newBell() (*bell, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	b := &bell{File: os.NewFile(uintptr(fd), "epoll")}
	b.raw, _ = b.SyscallConn() // it fails only for a nil file
	// Only a file that the poller has taken has deadlines.
	if err = errors.Join(err, b.SetReadDeadline(time.Time{})); err != nil {
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

// listen says whether the socket's packets ring the bell. One that has just come does so too.
func (b *bell) listen(socket uintptr, on bool) error {
	if on == b.listening {
		return nil
	}
	operation, event := uintptr(unix.EPOLL_CTL_DEL), unix.EpollEvent{Events: unix.EPOLLIN}
	if on {
		operation = unix.EPOLL_CTL_ADD
	}
	if _, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_CTL, b.fd, operation, socket, uintptr(unsafe.Pointer(&event)), 0, 0); errno != 0 {
		return os.NewSyscallError("epoll_ctl", errno)
	}
	b.listening = on
	return nil
}
