package wire

import (
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const (
	anyName = "google.protobuf.Any"
	// messageHeader is what a generated struct takes besides its fields.
	messageHeader = 48
	// boxSize is what it takes, besides the value, to keep one in a oneof or as an extension.
	boxSize = 16
	// nearFields is how many field numbers are found by index.
	nearFields = 32
)

// shape is what [Bounds.Screen] and a [Sieve] need to know of a type of message. Sizes are estimates, in bytes of memory.
type shape struct {
	size  int64
	isAny bool
	near  [nearFields]*fieldShape
	far   map[protowire.Number]*fieldShape
}

type fieldShape struct {
	form     protowire.Type // of one value
	size     int64          // that each value adds to its message
	float    bool
	packable bool
	once     bool // it is singular, and an Any is in it
	message  *shape

	reach Reach
}

// takes reports whether the field is known, and may have a record of that form.
func (f *fieldShape) takes(form protowire.Type) bool {
	return f != &unknownField && (form == f.form || f.packable && form == protowire.BytesType)
}

var (
	shapes       sync.Map // by descriptor
	unknownField fieldShape
	unknownGroup shape
)

func (s *shape) field(number protowire.Number) *fieldShape {
	var f *fieldShape
	if number < nearFields {
		f = s.near[number]
	} else {
		f = s.far[number]
	}
	if f == nil {
		return &unknownField
	}
	return f
}

func shapeOf(d protoreflect.MessageDescriptor) *shape {
	known, ok := shapes.Load(d)
	if !ok {
		known, _ = shapes.LoadOrStore(d, shaper{}.message(d))
	}
	s, _ := known.(*shape)
	return s
}

// shaper holds the shapes that have been begun, since a type may contain itself.
type shaper map[protoreflect.MessageDescriptor]*shape

func (begun shaper) message(d protoreflect.MessageDescriptor) *shape {
	if s := begun[d]; s != nil {
		return s
	}
	s := &shape{size: messageHeader, isAny: d.FullName() == anyName, far: map[protowire.Number]*fieldShape{}}
	begun[d] = s
	for _, field := range fieldsOf(d) {
		f := begun.field(field)
		if number := field.Number(); number < nearFields {
			s.near[number] = f
		} else {
			s.far[number] = f
		}
		switch _, size := valueOf(field); {
		case field.IsList():
			s.size += sliceSize
		case field.ContainingOneof() == nil && !field.IsExtension():
			s.size += size
		}
	}
	s.size += boxSize * int64(d.Oneofs().Len())
	return s
}

func (begun shaper) field(d protoreflect.FieldDescriptor) *fieldShape {
	form, size := valueOf(d)
	f := &fieldShape{form: form, float: d.Kind() == protoreflect.FloatKind || d.Kind() == protoreflect.DoubleKind}
	f.reach = ReachOf(d)
	switch {
	case d.IsList():
		f.size, f.packable = size, form != protowire.BytesType && form != protowire.StartGroupType
	case d.ContainingOneof() != nil || d.IsExtension():
		f.size = size + boxSize
	}
	if d.Message() != nil {
		f.message, f.once = begun.message(d.Message()), mergesIntoAny(d, map[protoreflect.MessageDescriptor]bool{})
	}
	return f
}

// mergesIntoAny reports whether a second occurrence of a field could change an Any that the first has set.
func mergesIntoAny(d protoreflect.FieldDescriptor, visited map[protoreflect.MessageDescriptor]bool) bool {
	m := d.Message()
	if m == nil || d.Cardinality() == protoreflect.Repeated || visited[m] {
		return false
	}
	visited[m] = true
	for _, field := range fieldsOf(m) {
		if mergesIntoAny(field, visited) {
			return true
		}
	}
	return m.FullName() == anyName
}

// fieldsOf returns a message's fields, with the extensions that are linked into this program.
func fieldsOf(d protoreflect.MessageDescriptor) (fields []protoreflect.FieldDescriptor) {
	for i := range d.Fields().Len() {
		fields = append(fields, d.Fields().Get(i))
	}
	protoregistry.GlobalTypes.RangeExtensionsByMessage(d.FullName(), func(x protoreflect.ExtensionType) bool {
		fields = append(fields, x.TypeDescriptor())
		return true
	})
	return fields
}

const wordSize, stringSize, sliceSize = 8, 16, 24

// valueOf returns the form of one of a field's values on the wire, and its size in memory.
func valueOf(d protoreflect.FieldDescriptor) (protowire.Type, int64) {
	switch d.Kind() {
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type, wordSize / 2
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type, wordSize
	case protoreflect.StringKind:
		return protowire.BytesType, stringSize
	case protoreflect.BytesKind:
		return protowire.BytesType, sliceSize
	case protoreflect.MessageKind:
		return protowire.BytesType, wordSize
	case protoreflect.GroupKind:
		return protowire.StartGroupType, wordSize
	default:
		return protowire.VarintType, wordSize
	}
}
