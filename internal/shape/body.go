package shape

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// OfBody returns the encoded shape of a message that is kept outside any record, or nil if this build lacks its type.
func OfBody(body *anypb.Any) []byte {
	message, err := protoregistry.GlobalTypes.FindMessageByName(body.MessageName())
	if err != nil {
		return nil
	}
	encoded, _ := proto.Marshal(Of(message.Descriptor())) // a type's name is text
	return encoded
}

// CheckBody fails if a type would misread a message that has the shape from [OfBody], or with nil, if its bytes show that.
func CheckBody(as protoreflect.MessageDescriptor, body *anypb.Any, encodedShape []byte) error {
	if len(encodedShape) > 0 {
		c := comparison{saved: new(storagepb.Shape), lost: lostFields{}, seen: map[pair]bool{}}
		if err := proto.Unmarshal(encodedShape, c.saved); err != nil {
			return fmt.Errorf("its shape is damaged: %w", err)
		}
		if c.compareMessage(1, as); c.broken != nil {
			return c.broken
		}
	}
	return CheckBytes(as, body.GetValue())
}
