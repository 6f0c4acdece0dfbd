package replica

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tactus-go/tactus/internal/testpb"
)

// declare returns an empty message of a type game.Thing, with fields in the text form of their descriptors.
func (r *rig) declare(fields ...string) proto.Message {
	r.Helper()
	text := fmt.Sprintf(`name: "game.proto" package: "game" syntax: "proto3" dependency: %q message_type { name: "Thing" field {%s} }`,
		new(testpb.Body).ProtoReflect().Descriptor().ParentFile().Path(), strings.Join(fields, "} field {"))
	var described descriptorpb.FileDescriptorProto
	r.must(prototext.Unmarshal([]byte(text), &described))
	file, err := protodesc.NewFile(&described, protoregistry.GlobalFiles)
	r.must(err)
	return dynamicpb.NewMessage(file.Messages().Get(0))
}

func numberedFields(count int) (fields []string) {
	for i := 1; i <= count; i++ {
		fields = append(fields, fmt.Sprintf(`name: "f%d" number: %d type: TYPE_INT32`, i, i))
	}
	return fields
}

func TestASchemaMistakeNamesTheFieldAndTheRemedy(t *testing.T) {
	const float, note = "type: TYPE_FLOAT", `type: TYPE_MESSAGE type_name: ".tactus.test.v1.Note"`
	for _, mistake := range []struct{ field, options, want string }{
		{float, "bits: 1 max: 1", "bits must be from 2 to 32"},
		{float, "bits: 33 max: 1", "bits must be from 2 to 32"},
		{float, "bits: 8", "set min below max"},
		{float, "bits: 8 min: 2 max: 1", "set min below max"},
		{float, "bits: 8 max: inf", "finite range"},
		{float, "bits: 8 max: nan", "finite range"},
		{float, "max: 1", "add bits"},
		{float, "angle: true bits: 8 max: 7", "remove min and max"},
		{"type: TYPE_INT32", "bits: 8 max: 1", "need a float or a double"},
		{note, "angle: true", "a message that holds one"},
	} {
		r := newRig(t, ampleBudget)
		m := r.declare(fmt.Sprintf(`name: "f" number: 1 %s options { [tactus.v1.field] {%s} }`, mistake.field, mistake.options))
		_, err := r.NewTable(TableConfig{Type: m.ProtoReflect().Type()})
		if got := fmt.Sprint(err); !strings.Contains(got, mistake.want) || !strings.Contains(got, "game.Thing.f") {
			t.Errorf("%s with {%s}: %v", mistake.field, mistake.options, err)
		}
	}
}

func TestAMessageMayHave64ReplicatedFields(t *testing.T) {
	r := newRig(t, ampleBudget)
	_, err := r.NewTable(TableConfig{Type: r.declare(numberedFields(65)...).ProtoReflect().Type()})
	if !strings.Contains(fmt.Sprint(err), "game.Thing has 65 replicated fields") {
		t.Errorf("with 65: %v", err)
	}

	hidden := `name: "hidden" number: 99 type: TYPE_INT32 options { [tactus.v1.field] {visibility: VISIBILITY_SERVER_ONLY} }`
	m := r.declare(append(numberedFields(64), hidden)...)
	r.table(m, TableConfig{}).Spawn(m)
	r.join()
	for i := range 65 {
		m.ProtoReflect().Set(m.ProtoReflect().Descriptor().Fields().Get(i), protoreflect.ValueOfInt32(7))
		r.step(1)
		r.wantConverged()
	}
}

func TestAnOlderClientSkipsNewerFields(t *testing.T) {
	r := newRig(t, ampleBudget)
	newer := &testpb.Everything{X: 3, Y: 4, Big: 5, Text: "old", Blob: []byte{1}, Numbers: []int32{6}, Choice: &testpb.Everything_Count{}}
	e := r.table(newer, TableConfig{}).Spawn(newer)
	c := r.join()
	older := r.declare(`name: "text" number: 13 type: TYPE_STRING`, `name: "label" number: 21 type: TYPE_STRING`)
	for _, text := range []string{"first", "second"} {
		newer.Text, newer.Wide, newer.Choice = text, newer.Wide+1, &testpb.Everything_Label{Label: text}
		r.step(1)
		r.must(c.held(e).ReadChanges(older))
		floats := c.Tables[0].Floats(older.ProtoReflect().Descriptor())
		floats.Set(older, floats.Get(older))

		want := older.ProtoReflect().New().Interface()
		r.must(prototext.Unmarshal(fmt.Appendf(nil, "text: %q label: %q", text, text), want))
		if !proto.Equal(older, want) {
			t.Errorf("the older client has %v", older)
		}
	}
}

func TestHiddenFieldLooksInsideNestedMessages(t *testing.T) {
	outer := newRig(t, 0).declare(`name: "bodies" number: 1 label: LABEL_REPEATED type: TYPE_MESSAGE type_name: ".tactus.test.v1.Body"`)
	if found := HiddenField(outer.ProtoReflect().Descriptor()); found == nil || found.Name() != "hand" {
		t.Errorf("found %v", found)
	}
	if found := HiddenField(new(testpb.Note).ProtoReflect().Descriptor()); found != nil {
		t.Errorf("found %v in a message that hides nothing", found)
	}
}
