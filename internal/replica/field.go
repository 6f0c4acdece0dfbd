package replica

import (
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
	// Either of these makes it a lifted float: the messages around it, outermost first, and whether it can be unset.
	within   []protowire.Number
	optional bool
	holder   int // on the server: the position of the field that it is lifted from, or its own
}

// value is a field as a client holds it: the bits of a number, or bytes.
type value struct {
	bits    uint64
	bytes   []byte
	isPatch bool // only until its entry is applied
}

func newField(d *wirepb.Field) (field, error) {
	q := quantizer{bits: d.GetBits(), min: d.GetMin(), max: d.GetMax(), angle: d.GetAngle()}
	f := field{number: protowire.Number(d.GetNumber()), encoding: d.GetEncoding(), quantizer: q, optional: d.GetOptional()}
	if len(d.GetWithin()) > maxWithin {
		return field{}, errors.New("it is within too many messages")
	}
	for _, number := range d.GetWithin() {
		f.within = append(f.within, protowire.Number(number))
	}
	switch {
	case !f.number.IsValid():
		return field{}, errors.New("its number is out of range")
	case f.encoding < wirepb.Encoding_ENCODING_VARINT || f.encoding > wirepb.Encoding_ENCODING_RECORDS:
		return field{}, fmt.Errorf("encoding %d is unknown", f.encoding)
	case q != quantizer{} && !f.isFloat():
		return field{}, errors.New("min, max, bits and angle need a plain float or double")
	case f.isLifted() && !f.isFloat():
		return field{}, errors.New("only a float or double can be lifted")
	}
	return f, q.check()
}

// describe is the inverse of newField.
func (f *field) describe() *wirepb.Field {
	d := &wirepb.Field{
		Number: uint32(f.number), Encoding: f.encoding, Optional: f.optional,
		Bits: f.bits, Min: f.min, Max: f.max, Angle: f.angle,
	}
	for _, number := range f.within {
		d.Within = append(d.Within, uint32(number))
	}
	return d
}

func (f *field) isLifted() bool { return f.optional || len(f.within) > 0 }

// form returns the wire type of a fixed-size encoding.
func (f *field) form() protowire.Type {
	if f.width() == 4 {
		return protowire.Fixed32Type
	}
	return protowire.Fixed64Type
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

// appendExact appends the unquantized value of a field that is no collection.
func (f *field) appendExact(b, records []byte) []byte {
	if len(records) == 0 { // protobuf omits a zero, but the client must be told of it
		return wire.AppendFixed(b, 0, max(1, f.width()))
	}
	return append(b, records[protowire.SizeTag(f.number):]...)
}

// read reads a value. Its bytes alias the reader's.
func (f *field) read(r *wire.Reader, a audience) value {
	switch {
	case f.bits > 0 && a != owner:
		return value{bits: f.fromFloat(f.restore(uint32(r.Fixed(f.size()))))}
	case f.width() > 0:
		return value{bits: r.Fixed(f.width())}
	case f.encoding == wirepb.Encoding_ENCODING_VARINT:
		return value{bits: r.Varint()}
	case f.encoding == wirepb.Encoding_ENCODING_RECORDS:
		size := r.Varint()
		return value{bytes: r.Bytes(size >> 1), isPatch: size&1 != 0}
	default:
		return value{bytes: r.Bytes(r.Varint())}
	}
}

// appendRecords appends a value as protobuf.
func (f *field) appendRecords(b []byte, v value) []byte {
	switch {
	case v.bits == 0 && len(v.bytes) == 0:
		return b
	case f.width() > 0:
		return wire.AppendFixed(protowire.AppendTag(b, f.number, f.form()), v.bits, f.width())
	case f.encoding == wirepb.Encoding_ENCODING_VARINT:
		return protowire.AppendVarint(protowire.AppendTag(b, f.number, protowire.VarintType), v.bits)
	case f.encoding == wirepb.Encoding_ENCODING_BYTES:
		return protowire.AppendBytes(protowire.AppendTag(b, f.number, protowire.BytesType), v.bytes)
	default:
		return append(b, v.bytes...)
	}
}
