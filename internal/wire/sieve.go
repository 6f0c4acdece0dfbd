package wire

import (
	"log/slog"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	tactusv1 "github.com/tactus-go/tactus/proto/tactus/v1"
)

// Reach is how far into an entity's hidden fields a client may see. Each includes those before it.
type Reach uint8

// The reaches, by whom the most hidden of their fields are for.
const (
	ForEveryone Reach = iota
	ForGroup
	ForOwner
	ForNobody
)

// ReachOf returns the least reach that includes a field. An unknown visibility hides it from all.
func ReachOf(fd protoreflect.FieldDescriptor) Reach {
	switch OptionsOf(fd).GetVisibility() {
	case tactusv1.Visibility_VISIBILITY_UNSPECIFIED:
		return ForEveryone
	case tactusv1.Visibility_VISIBILITY_GROUP_ONLY:
		return ForGroup
	case tactusv1.Visibility_VISIBILITY_OWNER_ONLY:
		return ForOwner
	default:
		return ForNobody
	}
}

// OptionsOf returns a field's tactus options, or nil.
func OptionsOf(fd protoreflect.FieldDescriptor) *tactusv1.Field {
	options, _ := proto.GetExtension(fd.Options(), tactusv1.E_Field).(*tactusv1.Field)
	return options
}

// Sieve takes from an encoded message what a client must not get, and what its type alone does not show: hidden
// fields in an Any or an extension. What may be hidden goes too: unknown fields, and an Any's value of an unknown type.
type Sieve struct {
	// Log, unless nil, is told of the first Any of an unknown type.
	Log    *slog.Logger
	warned bool
}

// Sift works in place, and returns what is left of b. It allocates only for an Any.
func (s *Sieve) Sift(of protoreflect.MessageDescriptor, b []byte, reach Reach) []byte {
	return s.message(shapeOf(of), b, reach)
}

// message never writes past what it has read, since no record grows.
func (s *Sieve) message(of *shape, b []byte, reach Reach) []byte {
	var packed *shape
	if of.isAny {
		packed = s.packedIn(b)
	}
	kept := b[:0]
	for len(b) > 0 {
		number, form, size := protowire.ConsumeField(b)
		if size < 0 {
			break // damaged unknown fields
		}
		record, f := b[:size], of.field(number)
		b = b[size:]
		switch isValue := of.isAny && number == anyValue; {
		case !f.takes(form) || f.reach > reach || isValue && packed == nil:
		case isValue:
			kept = s.appendPacked(kept, packed, record, reach)
		case f.message != nil:
			kept = s.appendNested(kept, f.message, record, reach)
		default:
			kept = append(kept, record...)
		}
	}
	return kept
}

// appendNested appends the record of a message or a group, sifted.
func (s *Sieve) appendNested(b []byte, of *shape, record []byte, reach Reach) []byte {
	number, form, n := protowire.ConsumeTag(record)
	b = append(b, record[:n]...)
	if form == protowire.StartGroupType {
		content, _ := protowire.ConsumeGroup(number, record[n:])
		return protowire.AppendGroup(b, number, s.message(of, content, reach))
	}
	content, _ := protowire.ConsumeBytes(record[n:])
	return protowire.AppendBytes(b, s.message(of, content, reach))
}

// appendPacked is appendNested for an Any's value. An empty one has no record, which would tell that something went.
func (s *Sieve) appendPacked(b []byte, of *shape, record []byte, reach Reach) []byte {
	const emptyRecord = 2
	with := s.appendNested(b, of, record, reach)
	if len(with) == len(b)+emptyRecord {
		return b
	}
	return with
}

// packedIn returns the shape of an Any's value, or nil.
func (s *Sieve) packedIn(b []byte) *shape {
	url, value, _ := splitAny(b)
	packed := shapeAt(url)
	if packed == nil && len(value) > 0 && s.Log != nil && !s.warned {
		s.warned = true
		s.Log.Warn("sent an Any without its value, which may have hidden fields: import the package of its type, or send it as bytes",
			"type", Text(string(url[:min(len(url), maxLoggedURL)])))
	}
	return packed
}

// maxLoggedURL bounds what may be a client's own text.
const maxLoggedURL = 200
