package replica

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
)

// WithValidText returns a copy of a message with U+FFFD in place of the invalid UTF-8 that protobuf refuses to encode.
func WithValidText(m proto.Message) proto.Message {
	m = proto.Clone(m)
	mendText(m.ProtoReflect())
	return m
}

func mendText(m protoreflect.Message) {
	for fd, value := range m.Range {
		switch {
		case fd.IsList():
			for i, list := 0, value.List(); i < list.Len(); i++ {
				list.Set(i, mended(list.Get(i)))
			}
		case fd.IsMap():
			entries := m.NewField(fd).Map()
			for key, entry := range value.Map().Range {
				entries.Set(mended(key.Value()).MapKey(), mended(entry))
			}
			m.Set(fd, protoreflect.ValueOfMap(entries))
		default:
			m.Set(fd, mended(value))
		}
	}
}

func mended(value protoreflect.Value) protoreflect.Value {
	switch v := value.Interface().(type) {
	case string:
		return protoreflect.ValueOfString(wire.Text(v))
	case protoreflect.Message:
		mendText(v)
	}
	return value
}
