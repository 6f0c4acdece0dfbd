package socket

import (
	"errors"
	"net"
	"net/netip"
	"syscall"

	"golang.org/x/net/ipv4"
)

// Path is the way between a socket and one peer.
type Path struct {
	Remote netip.AddrPort
	// local is the address that the peer sent to, where the system tells. On a host
	// with several, an answer from another would not pass the peer's NAT.
	local netip.Addr
}

// Packet is one to be sent.
type Packet struct {
	Data []byte
	To   Path
}

// Shared is a socket that serves a second protocol.
type Shared interface {
	net.PacketConn
	// WritePackets sends the second protocol's packets. One that cannot be sent is lost.
	WritePackets([]Packet)
}

// Sieve reports whether it has taken a packet. It may change the bytes of one that it takes, and must not keep them.
type Sieve func(packet []byte, from Path) bool

// Share returns a socket that takes the place of conn. Its reads return only what the sieve leaves.
func Share(conn net.PacketConn, take Sieve) Shared {
	switch c := conn.(type) {
	case interface{ share(Sieve) Shared }:
		return c.share(take)
	case messageConn:
		return sharedMessages{c, sharedPlain{c, take}}
	default:
		return sharedPlain{conn, take}
	}
}

// Read is ReadFrom without the address, which would be allocated.
func Read(conn net.PacketConn, b []byte) (n int, err error) {
	if udp, ok := conn.(*net.UDPConn); ok {
		return udp.Read(b)
	}
	n, _, err = conn.ReadFrom(b)
	return n, err
}

// sharedPlain shares any socket, a packet at a time.
type sharedPlain struct {
	net.PacketConn
	sieve Sieve
}

func (s sharedPlain) takes(packet []byte, from net.Addr) bool {
	udp, ok := from.(*net.UDPAddr)
	return ok && s.sieve(packet, Path{Remote: udp.AddrPort()})
}

func (s sharedPlain) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.PacketConn.ReadFrom(b)
		if err != nil || !s.takes(b[:n], from) {
			return n, from, err
		}
	}
}

func (s sharedPlain) WritePackets(packets []Packet) {
	for _, p := range packets {
		_, _ = s.WriteTo(p.Data, net.UDPAddrFromAddrPort(p.To.Remote))
	}
}

func (s sharedPlain) SetReadBuffer(bytes int) error {
	if c, ok := s.PacketConn.(interface{ SetReadBuffer(int) error }); ok {
		return c.SetReadBuffer(bytes)
	}
	return errors.ErrUnsupported
}

func (s sharedPlain) SetWriteBuffer(bytes int) error {
	if c, ok := s.PacketConn.(interface{ SetWriteBuffer(int) error }); ok {
		return c.SetWriteBuffer(bytes)
	}
	return errors.ErrUnsupported
}

// messages is what quic-go needs of a socket to use ECN and GSO, and to answer from the right address.
type messages interface {
	SyscallConn() (syscall.RawConn, error)
	ReadMsgUDP(b, oob []byte) (n, oobn, flags int, from *net.UDPAddr, err error)
	WriteMsgUDP(b, oob []byte, to *net.UDPAddr) (n, oobn int, err error)
}

type messageConn interface {
	net.PacketConn
	messages
}

// sharedMessages is sharedPlain for a socket that has those.
type sharedMessages struct {
	messages
	sharedPlain
}

// ReadBatch reads one packet. Without it, quic-go would read the descriptor itself.
func (s sharedMessages) ReadBatch(batch []ipv4.Message, _ int) (int, error) {
	for m := &batch[0]; ; {
		n, oobn, flags, from, err := s.ReadMsgUDP(m.Buffers[0], m.OOB)
		if err != nil {
			return 0, err
		}
		if !s.takes(m.Buffers[0][:n], from) {
			m.N, m.NN, m.Flags, m.Addr = n, oobn, flags, from
			return 1, nil
		}
	}
}
