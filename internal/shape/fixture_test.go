package shape_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
)

// compile returns game.Purse from a schema such as "int32 gold 1; repeated Gem gems 2 | float size 1 | RED BLUE".
// After its own fields come those of the message Gem, and the values of the enum Color.
// A field may be "repeated", "optional", "oneof", or a "map" from strings.
func compile(t testing.TB, schema string) protoreflect.MessageType {
	t.Helper()
	parts := append(strings.Split(schema, "|"), "", "")
	color := &descriptorpb.EnumDescriptorProto{Name: new("Color")}
	for i, name := range strings.Fields("NONE " + parts[2]) {
		color.Value = append(color.Value, &descriptorpb.EnumValueDescriptorProto{Name: &name, Number: new(int32(i))})
	}
	file, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{
		Name: new("game.proto"), Package: new("game"), Syntax: new("proto3"),
		MessageType: []*descriptorpb.DescriptorProto{message("Purse", parts[0]), message("Gem", parts[1])},
		EnumType:    []*descriptorpb.EnumDescriptorProto{color},
	}, nil)
	must(t, err)
	return dynamicpb.NewMessageType(file.Messages().Get(0))
}

func message(name, fields string) *descriptorpb.DescriptorProto {
	m := &descriptorpb.DescriptorProto{Name: &name}
	for line := range strings.SplitSeq(fields, ";") {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		words = append([]string{""}, words...)[len(words)-3:]
		label, kind, name := words[0], words[1], words[2]
		number, _ := strconv.Atoi(words[3])
		f := &descriptorpb.FieldDescriptorProto{Name: &name, Number: new(int32(number))}
		switch label {
		case "map":
			entry := message(strings.ToUpper(name[:1])+name[1:]+"Entry", "string key 1; "+kind+" value 2")
			entry.Options = &descriptorpb.MessageOptions{MapEntry: new(true)}
			m.NestedType, kind = append(m.NestedType, entry), entry.GetName()
			fallthrough
		case "repeated":
			f.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
		case "optional":
			f.Proto3Optional = new(true)
			fallthrough
		case "oneof":
			f.OneofIndex, m.OneofDecl = new(int32(0)), []*descriptorpb.OneofDescriptorProto{{Name: new("choice")}}
		}
		if scalar, ok := descriptorpb.FieldDescriptorProto_Type_value["TYPE_"+strings.ToUpper(kind)]; ok {
			f.Type = new(descriptorpb.FieldDescriptorProto_Type(scalar))
		} else {
			f.TypeName = &kind
		}
		m.Field = append(m.Field, f)
	}
	return m
}

// record is one message as a build has saved it.
type record struct {
	body   *anypb.Any
	shapes []*storagepb.Shape
}

func bookOf(as protoreflect.MessageType) *shape.Book {
	book := new(shape.Book)
	book.Declare(as.Descriptor())
	return book
}

func save(t testing.TB, as protoreflect.MessageType, text string) *record {
	t.Helper()
	m := as.New().Interface()
	must(t, prototext.Unmarshal([]byte(text), m))
	body := new(anypb.Any)
	must(t, anypb.MarshalFrom(body, m, proto.MarshalOptions{Deterministic: true})) // a dynamic message's fields have no order
	r := &record{body: body}
	r.shapes = bookOf(as).Shapes(r.slots())
	return r
}

func (r *record) slots() []shape.Slot { return []shape.Slot{shape.Body("its state", r.body)} }

func (r *record) check(as protoreflect.MessageType, strictness shape.Strictness) error {
	return shape.NewReader(bookOf(as), r.shapes, strictness).Check(r.slots())
}

// resave has another build load the record, and save it.
func (r *record) resave(t testing.TB, book *shape.Book) {
	t.Helper()
	must(t, shape.NewReader(book, r.shapes, shape.ByShape).Check(r.slots()))
	r.shapes = book.Shapes(r.slots())
}

func (r *record) read(t testing.TB, as protoreflect.MessageType) protoreflect.Message {
	t.Helper()
	m := as.New()
	must(t, proto.Unmarshal(r.body.GetValue(), m.Interface()))
	return m
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectMisfit takes the start of the error's text, after "field ", or "" for no error.
func expectMisfit(t testing.TB, how string, err error, want string) {
	t.Helper()
	misfit, _ := errors.AsType[*shape.MisfitError](err)
	if want == "" && err != nil || want != "" && (misfit == nil || !strings.HasPrefix(misfit.Error(), "field "+want)) {
		t.Errorf("%s: got %v, want %q", how, err, want)
	}
}
