//go:build linux || darwin

package transport

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// limitUnsent makes writes block while the kernel holds that many bytes unsent.
func limitUnsent(conn *net.TCPConn, limit int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var optionErr error
	err = raw.Control(func(fd uintptr) {
		optionErr = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, limit)
	})
	return errors.Join(err, optionErr)
}
