package wire

import (
	"encoding/binary"
	"fmt"
	"log/slog"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tactus-go/tactus/session"
)

// PacketOverhead is the most that the message of a packet or a request holds besides its payload.
const PacketOverhead = 44 + MaxGaps

// TypeID stands for a packet's type on the wire.
type TypeID uint32

// TypeOf returns the 32-bit FNV-1a hash of a message's full name.
func TypeOf(name protoreflect.FullName) TypeID {
	hash := uint32(2166136261)
	for i := range len(name) {
		hash = (hash ^ uint32(name[i])) * 16777619
	}
	return TypeID(hash)
}

// Find searches the types linked into this program. It returns nil if none has the id.
func (id TypeID) Find() (found protoreflect.MessageType) {
	protoregistry.GlobalTypes.RangeMessages(func(t protoreflect.MessageType) bool {
		if TypeOf(t.Descriptor().FullName()) == id {
			found = t
		}
		return found == nil
	})
	return found
}

// LogValue returns the type's name if this program has the type, and else its id.
func (id TypeID) LogValue() slog.Value {
	if t := id.Find(); t != nil {
		return slog.StringValue(string(t.Descriptor().FullName()))
	}
	return slog.StringValue(fmt.Sprintf("%08x", uint32(id)))
}

// Moment is a point on a world's clock, in 256ths of a tick. Zero means none.
type Moment uint64

// MomentsPerTick is the resolution of a [Moment].
const MomentsPerTick = 256

// gapsFirst stands in a packet before its gaps, which its moment then follows.
const gapsFirst Moment = 1

// Packet is a game's message, in either direction.
type Packet struct {
	Type TypeID
	// Seen is the moment that the client was drawing when it sent the packet.
	// From a server, it is the one by which the view must be whole before the packet is handled.
	Seen    Moment
	Gaps    Gaps
	Payload []byte
	// Request says that the client waits for an answer.
	Request bool
}

// Result is how a packet or a request ended.
type Result struct {
	Type    TypeID // of the answer; zero if there is none
	Payload []byte
	Failure *session.Error
	// Unsaved says that the answer must wait for its world's next checkpoint.
	Unsaved bool
}

// AppendPacket appends a reliable packet's message.
func AppendPacket(b []byte, m proto.Message, seen Moment) ([]byte, error) {
	return Marshal(appendPacketHead(b, TypeOf(proto.MessageName(m)), seen, nil), m)
}

// EncodedPacket returns the message of a reliable packet whose payload is marshalled already.
func EncodedPacket(name protoreflect.FullName, seen Moment, payload []byte) []byte {
	return Packet{Type: TypeOf(name), Seen: seen, Payload: payload}.Append(nil)
}

// Append appends the packet as a reliable message.
func (p Packet) Append(b []byte) []byte {
	return append(appendPacketHead(b, p.Type, p.Seen, p.Gaps), p.Payload...)
}

func appendPacketHead(b []byte, id TypeID, seen Moment, gaps Gaps) []byte {
	b = binary.LittleEndian.AppendUint32(append(b, byte(KindPacket)), uint32(id))
	if len(gaps) > 0 || seen == gapsFirst {
		b = appendGaps(binary.AppendUvarint(b, uint64(gapsFirst)), gaps)
	}
	return binary.AppendUvarint(b, uint64(seen))
}

// AppendUnreliablePacket appends the unreliable form of a reliable packet's message.
func AppendUnreliablePacket(b []byte, sequence uint64, packet []byte) []byte {
	b = binary.AppendUvarint(append(b, byte(KindUnreliablePacket)), sequence)
	return append(b, packet[1:]...)
}

// ParsePacket decodes the body of a reliable packet, without copying it.
func ParsePacket(body []byte) (Packet, error) {
	r := NewReader(body)
	return readPacket(&r)
}

// ParseUnreliablePacket decodes the body of an unreliable packet, without copying it.
func ParseUnreliablePacket(body []byte) (sequence uint64, p Packet, err error) {
	r := NewReader(body)
	sequence = r.Varint()
	p, err = readPacket(&r)
	return sequence, p, err
}

func readPacket(r *Reader) (Packet, error) {
	p := Packet{Type: TypeID(r.Fixed(4)), Seen: Moment(r.Varint())}
	if p.Seen == gapsFirst {
		p.Gaps, p.Seen = readGaps(r), Moment(r.Varint())
	}
	p.Payload = r.Rest()
	if r.Err() != nil {
		return Packet{}, Malformed("packet", r.Err())
	}
	return p, nil
}
