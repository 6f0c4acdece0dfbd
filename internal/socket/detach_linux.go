package socket

import (
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

type system interface {
	syscall.Conn
	io.Closer
}

// detach moves a socket to a blocking file, if prepare accepts the new descriptor. On an error it is as it was.
func detach(conn system, prepare func(fd int) error) (*os.File, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var copied int
	err = control(raw, func(fd int) (err error) {
		copied, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err = prepare(copied); err == nil {
		err = unix.SetNonblock(copied, false)
	}
	if err != nil {
		_ = unix.Close(copied)
		return nil, err
	}
	_ = conn.Close()
	return os.NewFile(uintptr(copied), "socket"), nil
}

func control(raw syscall.RawConn, use func(fd int) error) (err error) {
	if raw.Control(func(fd uintptr) { err = use(int(fd)) }) != nil {
		return net.ErrClosed
	}
	return err
}
