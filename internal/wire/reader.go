package wire

import (
	"encoding/binary"
	"errors"
)

var errTruncated = errors.New("it is cut short")

// Reader takes values from the front of a message. After the first error it is
// empty and returns zeros, so a parser checks Err once, at its end.
type Reader struct {
	rest []byte
	err  error
}

// NewReader returns a reader of b.
func NewReader(b []byte) Reader { return Reader{rest: b} }

// Len returns the number of unread bytes.
func (r *Reader) Len() int { return len(r.rest) }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail records an error, unless there is one already.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

// Varint reads an unsigned varint.
func (r *Reader) Varint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.Fail(errTruncated)
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// Fixed reads a little-endian integer of up to 8 bytes.
func (r *Reader) Fixed(size int) (v uint64) {
	for i, b := range r.Bytes(uint64(size)) {
		v |= uint64(b) << (8 * i)
	}
	return v
}

// Bytes reads n bytes without copying them.
func (r *Reader) Bytes(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.Fail(errTruncated)
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Rest reads all that is left.
func (r *Reader) Rest() []byte { return r.Bytes(uint64(len(r.rest))) }

// AppendFixed appends the low size bytes of v, little-endian.
func AppendFixed(b []byte, v uint64, size int) []byte {
	return binary.LittleEndian.AppendUint64(b, v)[:len(b)+size]
}
