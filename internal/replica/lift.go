package replica

// A float that an entity has at most one of, in a nested message or marked optional, is lifted out of the
// records around it. It becomes a field like one of the entity's own: quantized on the wire, and interpolated.
// The records keep only whether it is there. A float in a list or a map stays in them, rounded if it has bits.

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
)

// maxWithin is how many messages deep a float is lifted from.
const maxWithin = 4

// trim says what becomes of a field's floats in its records.
type trim struct {
	float *field                     // if it is a float, or a list of them
	inner map[protowire.Number]*trim // or else, by field of its message
}

// lifter makes the trims of one of an entity's fields, and adds what it lifts to the schema.
type lifter struct {
	schema   *schema
	holder   int
	rounders map[rounded]*trim // a type may contain itself
	rounds   bool
}

type rounded struct {
	message protoreflect.MessageDescriptor
	quantizer
}

// lift returns the trim of a field that lies within others, from which it inherits a quantizer and a reach.
func (l *lifter) lift(fd protoreflect.FieldDescriptor, q quantizer, reach wire.Reach, within []protoreflect.FieldDescriptor) *trim {
	q, reach = quantizerOf(fd, q), max(reach, wire.ReachOf(fd))
	recurs := slices.ContainsFunc(within, func(outer protoreflect.FieldDescriptor) bool { return outer.Message() == fd.Message() })
	switch {
	case reach == wire.ForNobody || !holdsFloat(fd):
		return nil
	case fd.Cardinality() == protoreflect.Repeated || len(l.schema.fields) == maxFields:
		return l.round(fd, q)
	case isFloat(fd):
		f := field{number: fd.Number(), encoding: encodingOfKind(fd.Kind()), quantizer: q, optional: fd.HasPresence(), holder: l.holder}
		for _, outer := range within {
			f.within = append(f.within, outer.Number())
		}
		l.schema.add(f, reach)
		return &trim{float: &f}
	case recurs || len(within) == maxWithin || fd.Kind() == protoreflect.GroupKind:
		return l.round(fd, q)
	}
	t := &trim{inner: map[protowire.Number]*trim{}}
	for i := range fd.Message().Fields().Len() {
		inner := fd.Message().Fields().Get(i)
		t.inner[inner.Number()] = l.lift(inner, q, reach, append(within, fd))
	}
	return t
}

// round returns the trim of a field whose floats stay in it.
func (l *lifter) round(fd protoreflect.FieldDescriptor, q quantizer) *trim {
	q = quantizerOf(fd, q)
	hasBits := func(fd protoreflect.FieldDescriptor) bool { return wire.OptionsOf(fd).GetBits() > 0 }
	if !holdsFloat(fd) || q.bits == 0 && findField(fd.Message(), hasBits) == nil {
		return nil
	}
	if isFloat(fd) {
		l.rounds = true
		return &trim{float: &field{encoding: encodingOfKind(fd.Kind()), quantizer: q}}
	}
	t := l.rounders[rounded{fd.Message(), q}]
	if t == nil {
		t = &trim{inner: map[protowire.Number]*trim{}}
		l.rounders[rounded{fd.Message(), q}] = t
		for i := range fd.Message().Fields().Len() {
			inner := fd.Message().Fields().Get(i)
			t.inner[inner.Number()] = l.round(inner, q)
		}
	}
	return t
}

// apply appends a sifted record as an audience gets it. It works in place, if b ends where the record starts or before.
func (t *trim) apply(b []byte, r record, a audience) []byte {
	switch {
	case t == nil:
		return append(b, r.bytes...)
	case t.float == nil:
		content := r.content[:0]
		for rest := r.content; len(rest) > 0; {
			inner := recordAt(rest)
			content, rest = t.inner[inner.number].apply(content, inner, a), rest[len(inner.bytes):]
		}
		if b = protowire.AppendTag(b, r.number, r.form); r.form == protowire.StartGroupType {
			return protowire.AppendGroup(b, r.number, content)
		}
		return protowire.AppendBytes(b, content)
	case t.float.optional:
		clear(r.content)
	case t.float.isLifted():
		return b
	case a != owner:
		t.float.round(r.content)
	}
	return append(b, r.bytes...)
}

// round moves each of the little-endian floats to the step that it would be quantized to.
func (f *field) round(floats []byte) {
	for size := f.width(); len(floats) >= size; floats = floats[size:] {
		bits := f.fromFloat(f.restore(f.quantize(f.floatIn(floats[:size]))))
		for i := range size {
			floats[i] = byte(bits >> (8 * i))
		}
	}
}

// locate returns where a lifted float's record lies in an entity, given its holder's. It is empty if there is none.
func (f *field) locate(encoded []byte, in span) span {
	for depth := 0; in.size() > 0; {
		r := recordAt(in.of(encoded))
		end := in.start + uint32(len(r.bytes))
		switch {
		case depth == len(f.within) && r.number == f.number && r.form == f.form():
			return span{in.start, end}
		case depth < len(f.within) && r.number == f.within[depth] && r.form == protowire.BytesType:
			in, depth = span{end - uint32(len(r.content)), end}, depth+1
		default:
			in.start = end
		}
	}
	return span{}
}

// quantizerOf returns a field's own quantizer, or else the one that it inherits.
func quantizerOf(fd protoreflect.FieldDescriptor, inherited quantizer) quantizer {
	o := wire.OptionsOf(fd)
	if q := (quantizer{bits: o.GetBits(), min: o.GetMin(), max: o.GetMax(), angle: o.GetAngle()}); q != (quantizer{}) {
		return q
	}
	return inherited
}

func isFloat(fd protoreflect.FieldDescriptor) bool {
	return fd.Kind() == protoreflect.FloatKind || fd.Kind() == protoreflect.DoubleKind
}

func holdsFloat(fd protoreflect.FieldDescriptor) bool {
	return isFloat(fd) || findField(fd.Message(), isFloat) != nil
}
