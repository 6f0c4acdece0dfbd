package replica

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// maxFields is the number of bits in a mask.
const maxFields = 64

// field converts one field between its protobuf records and its value in an entry.
type field struct {
	number   protowire.Number
	encoding wirepb.Encoding
	quantizer
}

// value is a field as a client holds it: the bits of a number, or bytes.
type value struct {
	bits  uint64
	bytes []byte
}

func newField(f *wirepb.Field) (field, error) {
	q := quantizer{bits: f.GetBits(), min: f.GetMin(), max: f.GetMax(), angle: f.GetAngle()}
	result := field{number: protowire.Number(f.GetNumber()), encoding: f.GetEncoding(), quantizer: q}
	switch {
	case !result.number.IsValid():
		return field{}, errors.New("its number is out of range")
	case result.encoding < wirepb.Encoding_ENCODING_VARINT || result.encoding > wirepb.Encoding_ENCODING_RECORDS:
		return field{}, fmt.Errorf("encoding %d is unknown", result.encoding)
	case q != quantizer{} && !result.isFloat():
		return field{}, errors.New("min, max, bits and angle need a plain float or double " +
			"(not optional, repeated or in a oneof): remove them, or change the field's type")
	}
	return result, q.check()
}

func (f *field) isFloat() bool {
	return f.encoding == wirepb.Encoding_ENCODING_FLOAT || f.encoding == wirepb.Encoding_ENCODING_DOUBLE
}

// width returns the size of a fixed-size encoding, or zero.
func (f *field) width() int {
	switch f.encoding {
	case wirepb.Encoding_ENCODING_FIXED32, wirepb.Encoding_ENCODING_FLOAT:
		return 4
	case wirepb.Encoding_ENCODING_FIXED64, wirepb.Encoding_ENCODING_DOUBLE:
		return 8
	default:
		return 0
	}
}

func (f *field) toFloat(bits uint64) float64 {
	if f.width() == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (f *field) fromFloat(v float64) uint64 {
	if f.width() == 4 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// floatIn returns the value in a float field's record.
func (f *field) floatIn(record []byte) float64 {
	if len(record) == 0 {
		return 0
	}
	r := wire.NewReader(record[len(record)-f.width():])
	return f.toFloat(r.Fixed(f.width()))
}

// appendExact appends the unquantized value that the records hold.
func (f *field) appendExact(b, records []byte) []byte {
	switch {
	case f.encoding == wirepb.Encoding_ENCODING_RECORDS:
		return append(binary.AppendUvarint(b, uint64(len(records))), records...)
	case len(records) == 0: // protobuf omits a zero, but the client must be told of it
		return wire.AppendFixed(b, 0, max(1, f.width()))
	default:
		return append(b, records[protowire.SizeTag(f.number):]...)
	}
}

// read reads a value. Its bytes alias the reader's.
func (f *field) read(r *wire.Reader, a audience) value {
	switch {
	case f.bits > 0 && a == others:
		return value{bits: f.fromFloat(f.restore(uint32(r.Fixed(f.size()))))}
	case f.width() > 0:
		return value{bits: r.Fixed(f.width())}
	case f.encoding == wirepb.Encoding_ENCODING_VARINT:
		return value{bits: r.Varint()}
	default:
		return value{bytes: r.Bytes(r.Varint())}
	}
}

// appendRecords appends a value as protobuf.
func (f *field) appendRecords(b []byte, v value) []byte {
	switch {
	case v.bits == 0 && len(v.bytes) == 0:
		return b
	case f.width() == 4:
		return wire.AppendFixed(protowire.AppendTag(b, f.number, protowire.Fixed32Type), v.bits, 4)
	case f.width() == 8:
		return wire.AppendFixed(protowire.AppendTag(b, f.number, protowire.Fixed64Type), v.bits, 8)
	case f.encoding == wirepb.Encoding_ENCODING_VARINT:
		return protowire.AppendVarint(protowire.AppendTag(b, f.number, protowire.VarintType), v.bits)
	case f.encoding == wirepb.Encoding_ENCODING_BYTES:
		return protowire.AppendBytes(protowire.AppendTag(b, f.number, protowire.BytesType), v.bytes)
	default:
		return append(b, v.bytes...)
	}
}
