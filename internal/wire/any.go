package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// The fields of an Any.
const anyURL, anyValue = 1, 2

// splitAny returns the fields of the Any at the front of b.
func splitAny(b []byte) (url, value []byte, err error) {
	for len(b) > 0 {
		number, form, n := protowire.ConsumeTag(b)
		if form == protowire.EndGroupType {
			break
		}
		if n < 0 || form != protowire.BytesType { // all of an Any's fields have that form
			return nil, nil, errNotProtobuf
		}
		content, size := protowire.ConsumeBytes(b[n:])
		switch {
		case size < 0:
			return nil, nil, errNotProtobuf
		case number == anyURL:
			url = content
		case number == anyValue:
			value = content
		}
		b = b[n+size:]
	}
	return url, value, nil
}

// shapeAt returns the shape of the type that an Any names, or nil if this program lacks it.
func shapeAt(url []byte) *shape {
	packed, err := protoregistry.GlobalTypes.FindMessageByURL(string(url))
	if err != nil {
		return nil
	}
	return shapeOf(packed.Descriptor())
}
