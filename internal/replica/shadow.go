package replica

import (
	"bytes"
	"fmt"
	"reflect"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// shape locates the parts of a generated struct that lead to memory outside it.
// Strings do not count: they are immutable, and a shadow keeps them alive.
type shape struct {
	goType     reflect.Type
	references []uintptr // offsets of words that are nil when the field is
	floats     []float32At
}

// float32At locates a replicated field of type float.
type float32At struct {
	offset uintptr
	field  int // in the schema
}

func (f float32At) in(message unsafe.Pointer) *uint32 {
	return (*uint32)(unsafe.Add(message, f.offset))
}

func shapeOf(m proto.Message, schema *schema) *shape {
	s := &shape{goType: reflect.TypeOf(m).Elem()}
	for f := range s.goType.Fields() {
		switch f.Type.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
			s.references = append(s.references, f.Offset)
		case reflect.Float32:
			if i := schema.index(numberOf(f), 0); i >= 0 && schema.fields[i].encoding == wirepb.Encoding_ENCODING_FLOAT {
				s.floats = append(s.floats, float32At{f.Offset, i})
			}
		default: // another scalar, a string, or the protobuf runtime's own bookkeeping
		}
	}
	return s
}

// numberOf returns the number in a generated field's tag, such as "fixed32,1,opt,name=x", or zero.
func numberOf(f reflect.StructField) (number protowire.Number) {
	_, _ = fmt.Sscanf(f.Tag.Get("protobuf"), "fixed32,%d,", &number)
	return number
}

// shadow is a shallow copy of a message. Comparing the two as memory shows that
// an entity has not changed, at a small part of the cost of marshalling it.
type shadow struct {
	live, saved unsafe.Pointer
}

// save remembers the message as it is now, unless it refers to memory that a shadow cannot cover.
func (s *shadow) save(shape *shape, m proto.Message) {
	live := reflect.ValueOf(m)
	s.live = nil
	for _, offset := range shape.references {
		if *(*unsafe.Pointer)(unsafe.Add(live.UnsafePointer(), offset)) != nil {
			return
		}
	}
	if s.saved == nil {
		s.saved = reflect.New(shape.goType).UnsafePointer()
	}
	reflect.NewAt(shape.goType, s.saved).Elem().Set(live.Elem())
	s.live = live.UnsafePointer()
}

// matches reports whether the message is certainly as it was saved.
func (s *shadow) matches(size uintptr) bool {
	return s.live != nil && bytes.Equal(unsafe.Slice((*byte)(s.live), size), unsafe.Slice((*byte)(s.saved), size))
}

// moved brings the saved floats up to date, and returns a mask of those that differed. It returns
// zero, and save must follow, if anything else differs, or a float was or is zero, which has no record.
func (s *shadow) moved(shape *shape) (mask uint64) {
	if s.live == nil {
		return 0
	}
	for i, f := range shape.floats {
		now, saved := *f.in(s.live), f.in(s.saved)
		if now == *saved {
			continue
		}
		if now == 0 || *saved == 0 {
			return 0
		}
		*saved, mask = now, mask|1<<i
	}
	if !s.matches(shape.goType.Size()) {
		return 0
	}
	return mask
}
