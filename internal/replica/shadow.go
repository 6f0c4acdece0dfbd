package replica

import (
	"bytes"
	"reflect"
	"unsafe"

	"google.golang.org/protobuf/proto"
)

// shape locates the parts of a generated struct that lead to memory outside it.
// Strings do not count: they are immutable, and a shadow keeps them alive.
type shape struct {
	goType     reflect.Type
	references []uintptr // offsets of words that are nil when the field is
}

func shapeOf(m proto.Message) *shape {
	s := &shape{goType: reflect.TypeOf(m).Elem()}
	for f := range s.goType.Fields() {
		switch f.Type.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
			s.references = append(s.references, f.Offset)
		default: // a scalar, a string, or the protobuf runtime's own bookkeeping
		}
	}
	return s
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
