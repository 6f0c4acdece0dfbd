//go:build !linux

package socket

import "net"

// Batched returns conn as it is.
func Batched(conn net.PacketConn) net.PacketConn { return conn }

// Poller does nothing on this system.
type Poller struct{}

// Adopt returns conn as it is.
func (*Poller) Adopt(conn net.Conn) net.Conn { return conn }
