package shape

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// Book knows the shapes of one actor's messages. Its zero value is ready to use.
type Book struct {
	declared []protoreflect.MessageDescriptor
	// inherited shapes are not this build's own: their types have lost fields, or are not in it.
	inherited map[protoreflect.FullName]*storagepb.Shape
}

// Declare adds a type that the actor reads. Any other is looked up in protobuf's registry.
func (b *Book) Declare(message protoreflect.MessageDescriptor) {
	b.declared = append(b.declared, message)
}

// find returns nil for a type that the build lacks.
func (b *Book) find(name protoreflect.FullName) protoreflect.MessageDescriptor {
	for _, message := range b.declared {
		if message.FullName() == name {
			return message
		}
	}
	found, err := protoregistry.GlobalTypes.FindMessageByName(name)
	if err != nil {
		return nil
	}
	return found.Descriptor()
}

// Shapes returns what a record must be saved with. Nobody may change them.
func (b *Book) Shapes(slots []Slot) (shapes []*storagepb.Shape) {
	var seen []protoreflect.FullName
	for _, slot := range slots {
		name := slot.typeName()
		if slot.IsBlank() || slices.Contains(seen, name) {
			continue
		}
		seen = append(seen, name)
		if inherited := b.inherited[name]; inherited != nil {
			shapes = append(shapes, inherited)
		} else if message := b.find(name); message != nil {
			shapes = append(shapes, Of(message))
		}
	}
	return shapes
}

// Needed returns those of the shapes that a record with these slots must be saved with.
func Needed(shapes []*storagepb.Shape, slots []Slot) (needed []*storagepb.Shape) {
	for _, slot := range slots {
		i := slices.IndexFunc(shapes, func(s *storagepb.Shape) bool { return s.GetType() == string(slot.typeName()) })
		if i >= 0 && !slices.Contains(needed, shapes[i]) && !slot.IsBlank() {
			needed = append(needed, shapes[i])
		}
	}
	return needed
}

func (b *Book) inherit(shape *storagepb.Shape) {
	if b.inherited == nil {
		b.inherited = map[protoreflect.FullName]*storagepb.Shape{}
	}
	b.inherited[protoreflect.FullName(shape.GetType())] = shape
}
