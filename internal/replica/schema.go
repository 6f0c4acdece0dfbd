package replica

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// audience is the players who get the same of an entity.
type audience uint8

const (
	others audience = iota
	owner
	allies // the players in its group, but for its owner

	audiences = iota
)

func (a audience) reach() wire.Reach {
	return [...]wire.Reach{others: wire.ForEveryone, owner: wire.ForOwner, allies: wire.ForGroup}[a]
}

// schema lists the fields of a message that any player may receive: its own, and then the floats that are lifted out of those.
type schema struct {
	fields    []field
	described []*wirepb.Field
	// nestings has one for each of the message's own fields.
	nestings []nesting
	// masks has a bit for each field that the audience receives.
	masks [audiences]uint64
	// collections has a bit for each field that is sent as records.
	collections uint64
	// grouped says that allies may receive more than others.
	grouped bool
}

// nesting is what the options inside a field do to its records.
type nesting struct {
	trim *trim // nil if its floats stay as they are
	// varied says that not all who receive the field get the same records.
	varied bool
}

func newSchema(message protoreflect.MessageDescriptor) (*schema, error) {
	s := new(schema)
	var sent []protoreflect.FieldDescriptor
	for i := range message.Fields().Len() {
		fd := message.Fields().Get(i)
		if err := checkOptions(fd); err != nil {
			return nil, err
		}
		if wire.ReachOf(fd) == wire.ForNobody {
			continue
		}
		f := field{number: fd.Number(), encoding: encodingOf(fd), holder: len(sent)}
		if f.isFloat() {
			f.quantizer = quantizerOf(fd, quantizer{})
		}
		s.add(f, wire.ReachOf(fd))
		sent = append(sent, fd)
	}
	if len(sent) > maxFields {
		return nil, fmt.Errorf("%s has %d replicated fields, and the limit is %d: group some in a nested message",
			message.FullName(), len(sent), maxFields)
	}
	s.nestings = make([]nesting, len(sent))
	for i, fd := range sent {
		if s.fields[i].encoding == wirepb.Encoding_ENCODING_RECORDS {
			s.nest(i, fd)
		}
	}
	return s, nil
}

func (s *schema) add(f field, reach wire.Reach) {
	for a := range audience(audiences) {
		if reach <= a.reach() {
			s.masks[a] |= 1 << len(s.fields)
		}
	}
	s.grouped = s.grouped || reach == wire.ForGroup
	s.fields, s.described = append(s.fields, f), append(s.described, f.describe())
}

// nest takes in the options inside a field that is sent as records.
func (s *schema) nest(i int, fd protoreflect.FieldDescriptor) {
	mayHold := func(reach wire.Reach) bool {
		return isOpen(fd) || findField(fd.Message(), func(fd protoreflect.FieldDescriptor) bool {
			return isOpen(fd) || wire.ReachOf(fd) == reach
		}) != nil
	}
	l := lifter{schema: s, holder: i, rounders: map[rounded]*trim{}}
	trim, grouped := l.lift(fd, quantizer{}, wire.ForEveryone, nil), mayHold(wire.ForGroup)
	s.nestings[i] = nesting{trim: trim, varied: grouped || mayHold(wire.ForOwner) || l.rounds}
	s.collections |= 1 << i
	s.grouped = s.grouped || grouped
}

// checkOptions finds a mistake in the options of a field, or of one inside it.
func checkOptions(root protoreflect.FieldDescriptor) (err error) {
	mistaken := func(fd protoreflect.FieldDescriptor) bool {
		q := quantizerOf(fd, quantizer{})
		if err = q.check(); q != (quantizer{}) && !holdsFloat(fd) {
			err = errors.New("min, max, bits and angle need a float or a double, or a message that holds one: remove them, or change the field's type")
		}
		if err != nil {
			err = fmt.Errorf("field %s: %w", fd.FullName(), err)
		}
		return err != nil
	}
	if !mistaken(root) && wire.ReachOf(root) != wire.ForNobody {
		findField(root.Message(), mistaken)
	}
	return err
}

// index returns the position of one of the message's own fields, or -1. The search starts at a guess.
func (s *schema) index(number protowire.Number, guess int) int {
	for i := range s.nestings {
		if at := (guess + i) % len(s.nestings); s.fields[at].number == number {
			return at
		}
	}
	return -1
}

// HiddenField returns a field of the message, at any depth, that is not for every player, or nil.
func HiddenField(message protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	return findField(message, func(fd protoreflect.FieldDescriptor) bool { return wire.ReachOf(fd) != wire.ForEveryone })
}

// isOpen reports whether a field may hold an Any or an extension, and so any hidden field.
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
	return encodingOfKind(fd.Kind())
}

func encodingOfKind(kind protoreflect.Kind) wirepb.Encoding {
	switch kind {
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
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return wirepb.Encoding_ENCODING_RECORDS
	default:
		return wirepb.Encoding_ENCODING_VARINT
	}
}
