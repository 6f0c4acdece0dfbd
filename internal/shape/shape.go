// Package shape keeps a saved message from being misread by a build whose schema has
// changed. Protobuf itself reads such a field as zero, or as another value, and says nothing.
package shape

import (
	"sync"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// shapes holds a *storagepb.Shape for each protoreflect.MessageDescriptor that was asked for.
var shapes sync.Map

// Of returns the shape in which this build saves a type. Nobody may change it.
func Of(message protoreflect.MessageDescriptor) *storagepb.Shape {
	cached, ok := shapes.Load(message)
	if !ok {
		cached, _ = shapes.LoadOrStore(message, build(message, nil))
	}
	shape, _ := cached.(*storagepb.Shape)
	return shape
}

// Fingerprint returns a hash of a type's shape.
func Fingerprint(message protoreflect.MessageDescriptor) uint64 {
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(Of(message)) // it never fails
	return xxhash.Sum64(encoded)
}

// lostFields are those that types were saved with, and no longer have. Protobuf carries
// their values along unread, so a shape must too: a later build may use the number again.
type lostFields map[protoreflect.FullName][]*storagepb.Shape_Field

func build(message protoreflect.MessageDescriptor, lost lostFields) *storagepb.Shape {
	b := builder{shape: &storagepb.Shape{Type: string(message.FullName())}, places: map[protoreflect.FullName]uint32{}, lost: lost}
	b.addMessage(message)
	return b.shape
}

type builder struct {
	shape  *storagepb.Shape
	places map[protoreflect.FullName]uint32
	lost   lostFields
}

func (b *builder) addMessage(message protoreflect.MessageDescriptor) uint32 {
	name := message.FullName()
	if b.places[name] == 0 {
		added := new(storagepb.Shape_Message)
		b.shape.Messages = append(b.shape.Messages, added)
		b.places[name] = uint32(len(b.shape.Messages))
		for i := range message.Fields().Len() {
			added.Fields = append(added.Fields, b.describe(message.Fields().Get(i)))
		}
		added.Fields = append(added.Fields, b.lost[name]...)
	}
	return b.places[name]
}

func (b *builder) describe(field protoreflect.FieldDescriptor) *storagepb.Shape_Field {
	described := &storagepb.Shape_Field{
		Number: uint32(field.Number()), Name: hash(field.Name()), Kind: uint32(field.Kind()), List: field.IsList(), Map: field.IsMap(),
	}
	if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		described.Oneof = uint32(oneof.Index()) + 1
	}
	switch {
	case field.Message() != nil:
		described.Type = b.addMessage(field.Message())
	case field.Enum() != nil:
		described.Type = b.addEnum(field.Enum())
	}
	return described
}

func (b *builder) addEnum(enum protoreflect.EnumDescriptor) uint32 {
	name := enum.FullName()
	if b.places[name] == 0 {
		added := new(storagepb.Shape_Enum)
		for i := range enum.Values().Len() {
			value := enum.Values().Get(i)
			added.Names, added.Numbers = append(added.Names, hash(value.Name())), append(added.Numbers, int32(value.Number()))
		}
		b.shape.Enums = append(b.shape.Enums, added)
		b.places[name] = uint32(len(b.shape.Enums))
	}
	return b.places[name]
}

func hash(name protoreflect.Name) uint32 { return uint32(xxhash.Sum64String(string(name))) }

// at returns what has a place in a shape's list, or nil.
func at[T any](list []*T, place uint32) *T {
	if place == 0 || uint64(place) > uint64(len(list)) {
		return nil
	}
	return list[place-1]
}
