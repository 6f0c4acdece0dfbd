package socket

import (
	"net"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Poller watches TCP connections in place of Go's own, which wakes a thread for each segment that
// comes. The zero value is ready. It has a goroutine for as long as it has connections.
type Poller struct {
	mu    sync.Mutex
	set   *set // nil while there are none
	conns map[int32]*tcp
}

// Adopt returns a connection that takes the place of conn, which nobody may be reading or writing.
// Its bytes may wait about a millisecond to be read, and it has no deadlines.
//
// It returns conn itself if that is no TCP socket, or the system lacks what it takes.
func (p *Poller) Adopt(conn net.Conn) net.Conn {
	plain, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.set == nil {
		s, err := newSet()
		if err != nil {
			return conn
		}
		p.set, p.conns = s, map[int32]*tcp{}
		go s.run(p.notify)
	}
	defer p.stopIfEmpty()

	var key int32
	file, err := detach(plain, func(fd int) error {
		key = int32(fd)
		return unix.EpollCtl(p.set.fd, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLOUT | unix.EPOLLRDHUP | unix.EPOLLET, Fd: key})
	})
	if err != nil {
		return conn
	}
	c := newTCP(conn, file)
	p.conns[key], c.forget = c, sync.OnceFunc(func() { p.forget(key) })
	return c
}

// forget leaves it to the kernel to take the socket out of the set, when that is closed.
func (p *Poller) forget(key int32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, key)
	p.stopIfEmpty()
}

func (p *Poller) stopIfEmpty() {
	if len(p.conns) == 0 {
		_ = p.set.bell.Close()
		p.set = nil
	}
}

// notify may give a connection an event of an earlier one with its descriptor. That only costs it a try.
func (p *Poller) notify(events []unix.EpollEvent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range events {
		if c := p.conns[e.Fd]; c != nil {
			c.notify(e.Events)
		}
	}
}

// set is an epoll set of connections.
type set struct {
	fd   int
	bell *bell
}

func newSet() (*set, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	bell, err := newBell()
	if err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return &set{fd, bell}, nil
}

// run polls while events keep coming, and waits for the bell when they stop, until that is closed.
func (s *set) run(notify func([]unix.EpollEvent)) {
	defer func() { _ = unix.Close(s.fd) }()
	var events [128]unix.EpollEvent
	var got int
	poll := func(bell uintptr) bool {
		n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(s.fd), uintptr(unsafe.Pointer(&events)), uintptr(len(events)), 0, 0, 0)
		if errno != 0 {
			n = 0
		}
		got, s.bell.fd = int(n), bell
		return s.bell.listen(uintptr(s.fd), got == 0) != nil || got > 0 || errno != 0 // without a bell, it goes on polling
	}
	for s.bell.raw.Read(poll) == nil {
		notify(events[:got])
		if got < len(events) {
			time.Sleep(pause)
		}
	}
}
