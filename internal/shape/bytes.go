package shape

import (
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var errMalformed = errors.New("it is not a protobuf message")

// CheckBytes returns a [*MisfitError] if an encoded message shows that it was written with
// another type for one of its fields, and another error if it is no message at all. Bytes
// cannot show a change between types that are encoded alike, such as int32 and sint32.
func CheckBytes(message protoreflect.MessageDescriptor, encoded []byte) error {
	return checkMessage(message, encoded, protowire.DefaultRecursionLimit)
}

func checkMessage(message protoreflect.MessageDescriptor, b []byte, depth int) error {
	if depth == 0 {
		return errMalformed
	}
	read := make([]protoreflect.FieldDescriptor, 0, 16) // each once
	var unread []protoreflect.FieldDescriptor
	for len(b) > 0 {
		number, wire, size := protowire.ConsumeField(b)
		if size < 0 {
			return errMalformed
		}
		_, _, tag := protowire.ConsumeTag(b)
		field, value := message.Fields().ByNumber(number), b[tag:size]
		b = b[size:]
		if field == nil {
			continue
		}
		if wire != wireType(field.Kind()) && !isPacked(field, wire) {
			unread = append(unread, field)
			continue
		}
		if err := checkAlone(field, read); err != nil {
			return err
		}
		if err := checkValue(field, wire, value, depth); err != nil {
			return err
		}
		if !slices.Contains(read, field) {
			read = append(read, field)
		}
	}
	for _, field := range unread {
		// Protobuf carries along what it cannot read. Beside a value that was set since, that is of no account.
		if !slices.Contains(read, field) {
			return misfit(field, "is %s, and was written as another type", typeOf(field))
		}
	}
	return nil
}

// checkAlone refuses a value that would take the place of one before it.
func checkAlone(field protoreflect.FieldDescriptor, before []protoreflect.FieldDescriptor) error {
	if field.Cardinality() == protoreflect.Repeated {
		return nil
	}
	oneof := field.ContainingOneof()
	for _, other := range before {
		switch {
		case other == field:
			return misfit(field, "is single, and was written as repeated")
		case oneof != nil && other.ContainingOneof() == oneof:
			return misfit(field, "is in a oneof with %s, and both were written", other.Name())
		}
	}
	return nil
}

// checkValue takes a value that is whole, and whose wire type suits its field.
func checkValue(field protoreflect.FieldDescriptor, wire protowire.Type, value []byte, depth int) error {
	switch wire {
	case protowire.VarintType:
		n, _ := protowire.ConsumeVarint(value)
		if !fits(field.Kind(), n) {
			return misfit(field, "is %s, and was written with a value that does not fit", typeOf(field))
		}
		return nil
	case protowire.BytesType:
		value, _ = protowire.ConsumeBytes(value)
	case protowire.StartGroupType:
		value, _ = protowire.ConsumeGroup(field.Number(), value)
	default:
		return nil
	}
	var err error
	switch {
	case field.Message() != nil:
		err = checkMessage(field.Message(), value, depth-1)
	case isPacked(field, wire):
		err = checkPacked(field, value)
	case field.Kind() == protoreflect.StringKind && field.Syntax() == protoreflect.Proto3 && !utf8.Valid(value):
		err = errMalformed
	}
	if errors.Is(err, errMalformed) {
		return misfit(field, "is %s, and was written as another type", typeOf(field))
	}
	return err
}

func checkPacked(field protoreflect.FieldDescriptor, b []byte) error {
	wire := wireType(field.Kind())
	for len(b) > 0 {
		size := protowire.ConsumeFieldValue(field.Number(), wire, b)
		if size < 0 {
			return errMalformed
		}
		if err := checkValue(field, wire, b[:size], 0); err != nil {
			return err
		}
		b = b[size:]
	}
	return nil
}

func isPacked(field protoreflect.FieldDescriptor, wire protowire.Type) bool {
	own := wireType(field.Kind())
	return wire == protowire.BytesType && field.IsList() && own != protowire.BytesType && own != protowire.StartGroupType
}

func fits(kind protoreflect.Kind, varint uint64) bool {
	switch kind {
	case protoreflect.BoolKind:
		return varint <= 1
	case protoreflect.Int32Kind, protoreflect.EnumKind:
		return int64(varint) == int64(int32(varint))
	case protoreflect.Uint32Kind, protoreflect.Sint32Kind:
		return varint <= math.MaxUint32
	default:
		return true
	}
}

func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	default:
		return protowire.VarintType
	}
}

func typeOf(field protoreflect.FieldDescriptor) string {
	return typeName(field.Kind(), field.IsList(), field.IsMap())
}

func typeName(kind protoreflect.Kind, list, isMap bool) string {
	switch {
	case isMap:
		return "a map"
	case list:
		return "repeated " + kind.String()
	case kind == protoreflect.MessageKind:
		return "a message"
	case kind == protoreflect.EnumKind:
		return "an enum"
	default:
		return kind.String()
	}
}
