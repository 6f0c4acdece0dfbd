//go:build !linux

package socket

import "net"

// Batched returns conn as it is.
func Batched(conn net.PacketConn) net.PacketConn { return conn }

// Direct returns conn as it is.
func Direct(conn net.Conn) net.Conn { return conn }
