package replica

import (
	"math"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Floats lists the fields of a table that are interpolated: its plain floats and
// doubles. Its methods take one number for each.
type Floats []floatField

type floatField struct {
	descriptor protoreflect.FieldDescriptor // nil if this build's message lacks the field
	angle      bool
}

func newFloats(fields []field, message protoreflect.MessageDescriptor) Floats {
	var floats Floats
	for _, f := range fields {
		if !f.isFloat() {
			continue
		}
		fd := message.Fields().ByNumber(f.number)
		if fd != nil && encodingOf(fd) != f.encoding {
			fd = nil
		}
		floats = append(floats, floatField{descriptor: fd, angle: f.angle})
	}
	return floats
}

// Get returns the message's floats.
func (fs Floats) Get(m proto.Message) []float64 {
	values := make([]float64, len(fs))
	for i, f := range fs {
		if f.descriptor != nil {
			values[i] = m.ProtoReflect().Get(f.descriptor).Float()
		}
	}
	return values
}

// Set replaces the message's floats.
func (fs Floats) Set(m proto.Message, values []float64) {
	for i, f := range fs {
		if f.descriptor != nil {
			setFloat(m.ProtoReflect(), f.descriptor, values[i])
		}
	}
}

func setFloat(m protoreflect.Message, fd protoreflect.FieldDescriptor, v float64) {
	if fd.Kind() == protoreflect.FloatKind {
		m.Set(fd, protoreflect.ValueOfFloat32(float32(v)))
	} else {
		m.Set(fd, protoreflect.ValueOfFloat64(v))
	}
}

// Difference returns to − from, with angles by the shorter arc.
func (fs Floats) Difference(from, to []float64) []float64 {
	difference := make([]float64, len(fs))
	for i, f := range fs {
		if difference[i] = to[i] - from[i]; f.angle {
			difference[i] = math.Remainder(difference[i], 2*math.Pi)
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
