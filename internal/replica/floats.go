package replica

import (
	"math"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Floats lists the fields of a table that are interpolated: its floats and doubles, but for those in
// lists and maps. Its methods take one number for each, which is NaN for one that a message does not have.
type Floats []floatField

type floatField struct {
	// path leads to it through nested messages. It is nil if this build's message lacks the field.
	path   []protoreflect.FieldDescriptor
	angle  bool
	lifted bool
}

func newFloats(fields []field, message protoreflect.MessageDescriptor) Floats {
	var floats Floats
	for i := range fields {
		if f := &fields[i]; f.isFloat() {
			floats = append(floats, floatField{path: f.appendPath(nil, message), angle: f.angle, lifted: f.isLifted()})
		}
	}
	return floats
}

// appendPath appends the descriptors that lead to a float, or returns nil if the message has no such field.
func (f *field) appendPath(path []protoreflect.FieldDescriptor, message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	for _, number := range f.within {
		fd := message.Fields().ByNumber(number)
		if fd == nil || fd.Message() == nil || fd.Cardinality() == protoreflect.Repeated {
			return nil
		}
		path, message = append(path, fd), fd.Message()
	}
	fd := message.Fields().ByNumber(f.number)
	if fd == nil || fd.IsList() || encodingOfKind(fd.Kind()) != f.encoding {
		return nil
	}
	return append(path, fd)
}

// in returns the message that has the float, and its field there, or nil if it is unset or a message on the way is.
func (f *floatField) in(m protoreflect.Message) (protoreflect.Message, protoreflect.FieldDescriptor) {
	for i, fd := range f.path {
		switch {
		case f.lifted && fd.HasPresence() && !m.Has(fd):
			return nil, nil
		case i == len(f.path)-1:
			return m, fd
		}
		m = m.Get(fd).Message()
	}
	return nil, nil
}

func (f *floatField) set(m protoreflect.Message, v float64) {
	if m, fd := f.in(m); m != nil {
		m.Set(fd, floatValue(fd, v))
	}
}

func floatValue(fd protoreflect.FieldDescriptor, v float64) protoreflect.Value {
	if fd.Kind() == protoreflect.FloatKind {
		return protoreflect.ValueOfFloat32(float32(v))
	}
	return protoreflect.ValueOfFloat64(v)
}

// Get returns the message's floats.
func (fs Floats) Get(m proto.Message) []float64 {
	values := make([]float64, len(fs))
	for i := range fs {
		if in, fd := fs[i].in(m.ProtoReflect()); in != nil {
			values[i] = in.Get(fd).Float()
		} else if fs[i].lifted {
			values[i] = math.NaN()
		}
	}
	return values
}

// Set replaces the floats that the message has, and that the values have too.
func (fs Floats) Set(m proto.Message, values []float64) {
	for i := range fs {
		if !fs[i].lifted || !math.IsNaN(values[i]) {
			fs[i].set(m.ProtoReflect(), values[i])
		}
	}
}

// Difference returns to − from, with angles by the shorter arc. It is zero for a float that either lacks.
func (fs Floats) Difference(from, to []float64) []float64 {
	difference := make([]float64, len(fs))
	for i, f := range fs {
		switch d := to[i] - from[i]; {
		case f.lifted && math.IsNaN(d):
		case f.angle:
			difference[i] = math.Remainder(d, 2*math.Pi)
		default:
			difference[i] = d
		}
	}
	return difference
}

// Blend returns the point that lies a share of the way between two others.
func (fs Floats) Blend(from, to []float64, share float64) []float64 {
	blend := fs.Difference(from, to)
	for i, difference := range blend {
		if blend[i] = from[i]; share > 0 && !math.IsNaN(difference) && !math.IsInf(difference, 0) {
			blend[i] += share * difference
		}
	}
	return blend
}

// setLifted puts the lifted floats among an entity's values back where its records have left room for them.
func (t *CopiedTable) setLifted(m protoreflect.Message, values []value) {
	for i := range t.fields {
		if f := &t.fields[i]; f.isLifted() {
			var path [maxWithin + 1]protoreflect.FieldDescriptor
			float := floatField{path: f.appendPath(path[:0], m.Descriptor()), lifted: true}
			float.set(m, f.toFloat(values[i].bits))
		}
	}
}
