package replica

import "google.golang.org/protobuf/encoding/protowire"

// record is one occurrence of a field in a protobuf message.
type record struct {
	number  protowire.Number
	form    protowire.Type
	bytes   []byte // all of it
	content []byte // without its tag, its length and a group's end
}

// recordAt returns the record at the front of b. Damage, which only unknown fields can hold, is one record with no number.
func recordAt(b []byte) record {
	number, form, size := protowire.ConsumeField(b)
	if size < 0 {
		return record{bytes: b}
	}
	_, _, tag := protowire.ConsumeTag(b)
	r := record{number: number, form: form, bytes: b[:size], content: b[tag:size]}
	switch form {
	case protowire.BytesType:
		r.content, _ = protowire.ConsumeBytes(r.content)
	case protowire.StartGroupType:
		r.content, _ = protowire.ConsumeGroup(number, r.content)
	default:
	}
	return r
}
