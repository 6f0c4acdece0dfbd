package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// class is how a field's values are encoded, so that they sort by byte and none starts with another.
type class string

const (
	signed   class = "int"
	unsigned class = "uint"
	floating class = "float"
	boolean  class = "bool"
	text     class = "text"
	instant  class = "time"
	duration class = "duration"

	signBit = 1 << 63
)

// field is one of those that an index sorts by.
type field struct {
	path       []protoreflect.FieldDescriptor
	class      class
	descending bool
}

// parseField takes such as "points desc" or "stats.level".
func parseField(message protoreflect.MessageDescriptor, spec string) (f field, err error) {
	words := strings.Fields(spec)
	f.descending = len(words) == 2 && strings.EqualFold(words[1], "desc")
	if len(words) != 1 && !f.descending && (len(words) != 2 || !strings.EqualFold(words[1], "asc")) {
		return f, fmt.Errorf(`%q must be a field's name, which "desc" may follow`, spec)
	}
	for name := range strings.SplitSeq(words[0], ".") {
		if message == nil {
			return f, fmt.Errorf("%s has no fields", f.last().FullName())
		}
		found := findField(message, name)
		if found == nil {
			return f, fmt.Errorf("%s has no field %q", message.FullName(), name)
		}
		if found.IsList() || found.IsMap() {
			return f, fmt.Errorf("%s has many values: give each a row", found.FullName())
		}
		f.path, message = append(f.path, found), found.Message()
	}
	if f.class = classOf(f.last()); f.class == "" {
		return f, fmt.Errorf("%s is a message: name one of its fields, after a dot", f.last().FullName())
	}
	return f, nil
}

// findField also takes the name that a field has in Go.
func findField(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	fields := message.Fields()
	found := fields.ByName(protoreflect.Name(name))
	for i := 0; found == nil && i < fields.Len(); i++ {
		if strings.EqualFold(strings.ReplaceAll(string(fields.Get(i).Name()), "_", ""), strings.ReplaceAll(name, "_", "")) {
			found = fields.Get(i)
		}
	}
	return found
}

func classOf(f protoreflect.FieldDescriptor) class {
	switch f.Kind() {
	case protoreflect.BoolKind:
		return boolean
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		return unsigned
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return floating
	case protoreflect.StringKind, protoreflect.BytesKind:
		return text
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return map[protoreflect.FullName]class{"google.protobuf.Timestamp": instant, "google.protobuf.Duration": duration}[f.Message().FullName()]
	default:
		return signed
	}
}

func (f field) last() protoreflect.FieldDescriptor { return f.path[len(f.path)-1] }

// String does not depend on names, so a field that is renamed keeps its index.
func (f field) String() string {
	var numbers []string
	for _, step := range f.path {
		numbers = append(numbers, fmt.Sprint(step.Number()))
	}
	if f.descending {
		return fmt.Sprintf("-%s:%s", strings.Join(numbers, "."), f.class)
	}
	return fmt.Sprintf("%s:%s", strings.Join(numbers, "."), f.class)
}

// appendOf appends the field's value in a row.
func (f field) appendOf(entry []byte, row proto.Message) []byte {
	value := protoreflect.ValueOfMessage(row.ProtoReflect())
	for _, step := range f.path {
		value = value.Message().Get(step)
	}
	given := value.Interface()
	if m, ok := given.(protoreflect.Message); ok {
		given = m.Interface()
	}
	entry, _ = f.append(entry, given) // it is of the field's own type
	return entry
}

// append reports false for a value that the field could not have.
func (f field) append(entry []byte, value any) ([]byte, bool) {
	start := len(entry)
	entry, ok := f.appendAscending(entry, value)
	for i := start; f.descending && i < len(entry); i++ {
		entry[i] = ^entry[i]
	}
	return entry, ok
}

func (f field) appendAscending(entry []byte, value any) ([]byte, bool) {
	switch v := value.(type) {
	case time.Time:
		return f.appendAscending(entry, timestamppb.New(v))
	case *timestamppb.Timestamp:
		return appendInt(appendInt(entry, v.GetSeconds()), int64(v.GetNanos())), f.class == instant
	case time.Duration:
		return f.appendAscending(entry, durationpb.New(v))
	case *durationpb.Duration:
		return appendInt(appendInt(entry, v.GetSeconds()), int64(v.GetNanos())), f.class == duration
	case []byte:
		return f.appendAscending(entry, string(v))
	}
	switch v := reflect.ValueOf(value); {
	case f.class == text && v.Kind() == reflect.String:
		return append(append(entry, strings.ReplaceAll(v.String(), "\x00", "\x00\xff")...), 0, 0), true
	case f.class == boolean && v.Kind() == reflect.Bool && v.Bool():
		return append(entry, 1), true
	case f.class == boolean && v.Kind() == reflect.Bool:
		return append(entry, 0), true
	case f.class == signed && v.CanInt():
		return appendInt(entry, v.Int()), true
	case f.class == signed && v.CanUint():
		return appendInt(entry, int64(v.Uint())), v.Uint() < signBit
	case f.class == unsigned && v.CanUint():
		return binary.BigEndian.AppendUint64(entry, v.Uint()), true
	case f.class == unsigned && v.CanInt():
		return binary.BigEndian.AppendUint64(entry, uint64(v.Int())), v.Int() >= 0
	case f.class == floating && v.CanFloat():
		return f.appendFloat(entry, v.Float()), true
	case f.class == floating && v.CanInt():
		return f.appendFloat(entry, float64(v.Int())), true
	default:
		return entry, false
	}
}

func appendInt(entry []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(entry, uint64(n)^signBit)
}

// appendFloat sorts as [cmp.Compare] does: NaN is the least, and the zeros are equal.
func (f field) appendFloat(entry []byte, x float64) []byte {
	if f.last().Kind() == protoreflect.FloatKind {
		x = float64(float32(x))
	}
	bits := math.Float64bits(x) | signBit
	if math.IsNaN(x) {
		bits = 0
	} else if x < 0 {
		bits = ^bits
	}
	return binary.BigEndian.AppendUint64(entry, bits)
}

// skip returns what follows the field's value in an entry.
func (f field) skip(entry string) string {
	switch f.class {
	case text:
		end := "\x00\x00"
		if f.descending {
			end = "\xff\xff"
		}
		_, rest, _ := strings.Cut(entry, end)
		return rest
	case boolean:
		return entry[1:]
	case instant, duration:
		return entry[16:]
	default:
		return entry[8:]
	}
}
