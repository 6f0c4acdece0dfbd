package replica

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Difference describes the first field in which two messages of one type differ, or returns "".
func Difference(a, b proto.Message, whereA, whereB string) string {
	path, x, y := firstDifference(a.ProtoReflect(), b.ProtoReflect())
	if path == "" {
		return ""
	}
	return fmt.Sprintf("field %s: %.200s %s, %.200s %s", path[1:], x, whereA, y, whereB)
}

// FirstDifference returns the first field in which two messages of one type differ, such as "items[2].name", and its two values.
func FirstDifference(a, b proto.Message) (field, x, y string) {
	field, x, y = firstDifference(a.ProtoReflect(), b.ProtoReflect())
	return strings.TrimPrefix(field, "."), x, y
}

// firstDifference returns a path such as ".items[2].name", and the two values there.
func firstDifference(a, b protoreflect.Message) (path, x, y string) {
	for i := range a.Descriptor().Fields().Len() {
		fd := a.Descriptor().Fields().Get(i)
		switch {
		case valueOf(a, fd).Equal(valueOf(b, fd)):
			continue
		case fd.IsList():
			path, x, y = listDifference(a.Get(fd).List(), b.Get(fd).List())
		case fd.IsMap():
			path, x, y = mapDifference(a.Get(fd).Map(), b.Get(fd).Map())
		default:
			path, x, y = valueDifference(valueOf(a, fd), valueOf(b, fd))
		}
		return "." + string(fd.Name()) + path, x, y
	}
	return "", "", ""
}

// valueOf returns a field's value, which is the zero Value if the field can be unset and is.
func valueOf(m protoreflect.Message, fd protoreflect.FieldDescriptor) (value protoreflect.Value) {
	if m.Has(fd) || !fd.HasPresence() {
		value = m.Get(fd)
	}
	return value
}

func mapDifference(a, b protoreflect.Map) (path, x, y string) {
	var differing []protoreflect.MapKey
	for _, entries := range []protoreflect.Map{a, b} {
		for key := range entries.Range {
			if !a.Get(key).Equal(b.Get(key)) {
				differing = append(differing, key)
			}
		}
	}
	key := slices.MinFunc(differing, func(k, l protoreflect.MapKey) int { return strings.Compare(k.String(), l.String()) })
	path, x, y = valueDifference(a.Get(key), b.Get(key))
	return fmt.Sprintf("[%s]%s", show(key.Value()), path), x, y
}

func listDifference(a, b protoreflect.List) (path, x, y string) {
	for i := range min(a.Len(), b.Len()) {
		if !a.Get(i).Equal(b.Get(i)) {
			path, x, y = valueDifference(a.Get(i), b.Get(i))
			return fmt.Sprintf("[%d]%s", i, path), x, y
		}
	}
	return "", fmt.Sprint("length ", a.Len()), fmt.Sprint(b.Len())
}

func valueDifference(a, b protoreflect.Value) (path, x, y string) {
	if m, ok := a.Interface().(protoreflect.Message); ok && b.IsValid() {
		if path, x, y = firstDifference(m, b.Message()); path != "" {
			return path, x, y
		}
	}
	return "", show(a), show(b)
}

func show(value protoreflect.Value) string {
	switch v := value.Interface().(type) {
	case nil:
		return "unset"
	case protoreflect.Message:
		return fmt.Sprintf("{%v}", v.Interface())
	case string, []byte:
		return fmt.Sprintf("%q", v)
	default:
		return fmt.Sprint(v)
	}
}
