package lane

// A packet, whose numbers are big-endian:
//
//	0x80, kind, index (low 16 bits), index (high 32 bits), lane's id (32)   an RTP header
//	stamp, echo, newest, count (16 bits each), body                         encrypted
//	tag

import (
	"encoding/binary"

	"github.com/tactus-go/tactus/internal/wire"
)

const (
	// firstByte is RTP's, without padding, extensions or contributors. No QUIC packet begins so (RFC 9443).
	firstByte    = 0x80
	headerSize   = 12
	feedbackSize = 8
	maxTagSize   = 16
	maxBody      = wire.MaxDatagram
	maxPacket    = headerSize + feedbackSize + maxBody + maxTagSize
)

// kind is RTP's payload type.
type kind byte

const (
	kindMessage   kind = 96 + iota
	kindAck            // only feedback
	kindProbe          // asks for an ack; its body is padding
	kindChallenge      // a token, and padding
	kindResponse       // the token
)

// wantsAck reports whether the peer answers a packet of this kind, if only with an ack.
func (k kind) wantsAck() bool { return k == kindMessage || k == kindProbe }

type packet struct {
	kind  kind
	index uint64 // 48 bits
	id    uint32
	feedback
	body []byte
}

// feedback is what each packet says of the other direction. All of it wraps.
type feedback struct {
	stamp  uint16 // the sender's clock, in milliseconds
	echo   uint16 // the stamp of the newest packet received, plus the time since
	newest uint16 // that packet's index
	count  uint16 // of the packets received
}

// isLanes reports whether a UDP packet is in the range of first bytes that RTP has.
func isLanes(b []byte) bool { return len(b) > 0 && b[0]&0xc0 == firstByte }

// parseHeader reads what is not encrypted. Nothing has vouched for it yet.
func parseHeader(b []byte) (p packet, ok bool) {
	if len(b) < headerSize+feedbackSize || len(b) > maxPacket || b[0] != firstByte {
		return p, false
	}
	p.kind, p.id = kind(b[1]), binary.BigEndian.Uint32(b[8:])
	p.index = uint64(binary.BigEndian.Uint32(b[4:]))<<16 | uint64(binary.BigEndian.Uint16(b[2:]))
	return p, true
}

// parsePayload reads the rest, from a whole packet that has been decrypted.
func (p *packet) parsePayload(b []byte) bool {
	if len(b) < headerSize+feedbackSize || len(b) > headerSize+feedbackSize+maxBody {
		return false
	}
	word := func(i int) uint16 { return binary.BigEndian.Uint16(b[headerSize+2*i:]) }
	p.feedback, p.body = feedback{word(0), word(1), word(2), word(3)}, b[headerSize+feedbackSize:]
	return true
}

func (p *packet) appendTo(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(append(b, firstByte, byte(p.kind)), uint16(p.index))
	b = binary.BigEndian.AppendUint32(b, uint32(p.index>>16))
	b = binary.BigEndian.AppendUint32(b, p.id)
	for _, word := range [...]uint16{p.stamp, p.echo, p.newest, p.count} {
		b = binary.BigEndian.AppendUint16(b, word)
	}
	return append(b, p.body...)
}
