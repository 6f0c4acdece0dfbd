package socket

import (
	"encoding/binary"
	"net"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// header is the kernel's struct mmsghdr.
type header struct {
	unix.Msghdr
	length uint32
}

// envelope is what a header points to, besides the bytes.
type envelope struct {
	address unix.RawSockaddrInet6 // or the smaller one of IPv4; both begin with the family and the port
	vector  unix.Iovec
}

func (h *header) point(e *envelope, payload, control []byte) {
	e.vector.Base = unsafe.SliceData(payload)
	e.vector.SetLen(len(payload))
	h.Name, h.Namelen = (*byte)(unsafe.Pointer(&e.address)), unix.SizeofSockaddrInet6
	h.Iov, h.Control = &e.vector, unsafe.SliceData(control)
	h.SetIovlen(1)
	h.SetControllen(len(control))
}

func (e *envelope) port() []byte { return (*[2]byte)(unsafe.Pointer(&e.address.Port))[:] }
func (e *envelope) ipv4() []byte { return (*unix.RawSockaddrInet4)(unsafe.Pointer(&e.address)).Addr[:] }

// sender returns the address. A zone is the interface's number, which package net accepts too.
func (e *envelope) sender() *net.UDPAddr {
	from := new(struct { // one allocation for both
		net.UDPAddr
		ip [net.IPv6len]byte
	})
	from.Port = int(binary.BigEndian.Uint16(e.port()))
	if e.address.Family == unix.AF_INET {
		from.IP = append(from.ip[:0], e.ipv4()...)
	} else if from.IP = append(from.ip[:0], e.address.Addr[:]...); e.address.Scope_id != 0 {
		from.Zone = strconv.FormatUint(uint64(e.address.Scope_id), 10)
	}
	return &from.UDPAddr
}

// addressTo reports false if a socket of the family cannot reach the address.
func (e *envelope) addressTo(to *net.UDPAddr, family int) bool {
	e.address = unix.RawSockaddrInet6{Family: uint16(family)}
	binary.BigEndian.PutUint16(e.port(), uint16(to.Port))
	if family == unix.AF_INET {
		return copy(e.ipv4(), to.IP.To4()) > 0
	}
	if to.Zone != "" {
		index, err := strconv.ParseUint(to.Zone, 10, 32)
		if err != nil {
			return false
		}
		e.address.Scope_id = uint32(index)
	}
	return copy(e.address.Addr[:], to.IP.To16()) > 0
}
