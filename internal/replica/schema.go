package replica

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	tactusv1 "github.com/tactus-go/tactus/proto/tactus/v1"
)

// audience is the side of an entity's ownership that a player is on.
type audience uint8

const (
	others audience = iota
	owner
)

// schema lists the fields of a message that any player may receive.
type schema struct {
	fields    []field
	described []*wirepb.Field
	// masks has a bit for each field that the audience receives.
	masks [2]uint64
	// open has a bit for each field that may hold an Any or an extension, and so a hidden field.
	open uint64
}

func newSchema(message protoreflect.MessageDescriptor) (*schema, error) {
	s := new(schema)
	for i := range message.Fields().Len() {
		if err := s.add(message.Fields().Get(i)); err != nil {
			return nil, err
		}
	}
	if len(s.fields) > maxFields {
		return nil, fmt.Errorf("%s has %d replicated fields, and the limit is %d: group some in a nested message",
			message.FullName(), len(s.fields), maxFields)
	}
	return s, nil
}

func (s *schema) add(fd protoreflect.FieldDescriptor) error {
	options := wire.OptionsOf(fd)
	described := &wirepb.Field{
		Number: uint32(fd.Number()), Encoding: encodingOf(fd),
		Bits: options.GetBits(), Min: options.GetMin(), Max: options.GetMax(), Angle: options.GetAngle(),
	}
	f, err := newField(described)
	if err != nil {
		return fmt.Errorf("field %s: %w", fd.FullName(), err)
	}
	visibility := options.GetVisibility()
	if visibility >= tactusv1.Visibility_VISIBILITY_SERVER_ONLY {
		return nil
	}
	misplaced := findField(fd.Message(), func(fd protoreflect.FieldDescriptor) bool {
		nested := wire.OptionsOf(fd)
		return nested.GetVisibility() > visibility || nested.GetBits() > 0 || nested.GetAngle()
	})
	if misplaced != nil {
		return fmt.Errorf("field %s has a tactus option, but would be sent whole as part of %s: "+
			"options work on top-level fields only, so move it up to %s",
			misplaced.FullName(), fd.FullName(), fd.ContainingMessage().FullName())
	}
	bit := uint64(1) << len(s.fields)
	s.masks[owner] |= bit
	if visibility == tactusv1.Visibility_VISIBILITY_UNSPECIFIED {
		s.masks[others] |= bit
	}
	if isOpen(fd) || findField(fd.Message(), isOpen) != nil {
		s.open |= bit
	}
	s.fields = append(s.fields, f)
	s.described = append(s.described, described)
	return nil
}

// index returns the position of a field, or -1. The search starts at a guess.
func (s *schema) index(number protowire.Number, guess int) int {
	for i := range s.fields {
		if at := (guess + i) % len(s.fields); s.fields[at].number == number {
			return at
		}
	}
	return -1
}

// HiddenField returns a field of the message, at any depth, that is not for every player, or nil.
func HiddenField(message protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	return findField(message, func(fd protoreflect.FieldDescriptor) bool {
		return wire.OptionsOf(fd).GetVisibility() != tactusv1.Visibility_VISIBILITY_UNSPECIFIED
	})
}

func isOpen(fd protoreflect.FieldDescriptor) bool {
	m := fd.Message()
	return m != nil && (m.FullName() == "google.protobuf.Any" || m.ExtensionRanges().Len() > 0)
}

// findField searches a message, which may be nil, and those nested in it.
func findField(root protoreflect.MessageDescriptor, match func(protoreflect.FieldDescriptor) bool) protoreflect.FieldDescriptor {
	visited := map[protoreflect.MessageDescriptor]bool{nil: true}
	for queue := []protoreflect.MessageDescriptor{root}; len(queue) > 0; queue = queue[1:] {
		message := queue[0]
		if visited[message] {
			continue
		}
		visited[message] = true
		for i := range message.Fields().Len() {
			fd := message.Fields().Get(i)
			if match(fd) {
				return fd
			}
			queue = append(queue, fd.Message())
		}
	}
	return nil
}

func encodingOf(fd protoreflect.FieldDescriptor) wirepb.Encoding {
	if fd.HasPresence() || fd.Cardinality() == protoreflect.Repeated {
		return wirepb.Encoding_ENCODING_RECORDS
	}
	switch fd.Kind() {
	case protoreflect.FloatKind:
		return wirepb.Encoding_ENCODING_FLOAT
	case protoreflect.DoubleKind:
		return wirepb.Encoding_ENCODING_DOUBLE
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return wirepb.Encoding_ENCODING_FIXED32
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return wirepb.Encoding_ENCODING_FIXED64
	case protoreflect.StringKind, protoreflect.BytesKind:
		return wirepb.Encoding_ENCODING_BYTES
	default:
		return wirepb.Encoding_ENCODING_VARINT
	}
}
