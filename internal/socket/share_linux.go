package socket

import (
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (u *udp) share(take Sieve) Shared {
	u.sieve = take
	return u
}

// WritePackets lets others write between its batches.
func (w *writer) WritePackets(packets []Packet) {
	for batch := range slices.Chunk(packets, writeBatch) {
		w.writePackets(batch)
	}
}

func (w *writer) writePackets(packets []Packet) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped {
		return
	}
	w.flush()
	for _, p := range packets {
		e, c := &w.envelopes[w.queued], &w.copies[w.queued]
		ip := p.To.Remote.Addr().As16()
		if e.addressTo(&net.UDPAddr{IP: ip[:], Port: int(p.To.Remote.Port()), Zone: p.To.Remote.Addr().Zone()}, w.family) {
			c.control = appendSource(c.control[:0], p.To.local)
			w.headers[w.queued].point(e, p.Data, c.control)
			w.queued++
		}
	}
	w.flush()
}

// path returns the way by which a packet came, given its control messages.
func (e *envelope) path(control []byte) Path {
	ip := netip.AddrFrom16(e.address.Addr)
	if e.address.Family == unix.AF_INET {
		ip = netip.AddrFrom4([4]byte(e.ipv4()))
	} else if e.address.Scope_id != 0 {
		ip = ip.WithZone(strconv.FormatUint(uint64(e.address.Scope_id), 10))
	}
	return Path{Remote: netip.AddrPortFrom(ip, binary.BigEndian.Uint16(e.port())), local: destination(control)}
}

// destination finds the address that a packet was sent to. quic-go asks for it on a socket that is bound to every interface.
func destination(control []byte) netip.Addr {
	for len(control) >= unix.SizeofCmsghdr {
		h, data, rest, err := unix.ParseOneSocketControlMessage(control)
		switch {
		case err != nil:
			return netip.Addr{}
		case h.Level == unix.IPPROTO_IP && h.Type == unix.IP_PKTINFO && len(data) >= unix.SizeofInet4Pktinfo:
			return netip.AddrFrom4((*unix.Inet4Pktinfo)(unsafe.Pointer(&data[0])).Addr)
		case h.Level == unix.IPPROTO_IPV6 && h.Type == unix.IPV6_PKTINFO && len(data) >= unix.SizeofInet6Pktinfo:
			return netip.AddrFrom16([16]byte(data)).Unmap()
		}
		control = rest
	}
	return netip.Addr{}
}

// appendSource asks for a packet to be sent from an address, unless that is the zero value.
func appendSource(b []byte, from netip.Addr) []byte {
	switch {
	case from.Is4():
		return appendControl(b, unix.IPPROTO_IP, unix.IP_PKTINFO, unix.Inet4Pktinfo{Spec_dst: from.As4()})
	case from.Is6():
		return appendControl(b, unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, unix.Inet6Pktinfo{Addr: from.As16()})
	default:
		return b
	}
}

func appendControl[T unix.Inet4Pktinfo | unix.Inet6Pktinfo](b []byte, level, kind int32, data T) []byte {
	start, size := len(b), int(unsafe.Sizeof(data))
	b = slices.Grow(b, unix.CmsgSpace(size))[:start+unix.CmsgSpace(size)]
	h := (*unix.Cmsghdr)(unsafe.Pointer(&b[start]))
	h.Level, h.Type = level, kind
	h.SetLen(unix.CmsgLen(size))
	*(*T)(unsafe.Pointer(&b[start+unix.CmsgLen(0)])) = data
	return b
}
