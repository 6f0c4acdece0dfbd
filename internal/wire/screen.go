package wire

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/session"
)

const (
	// MaxDepth is how deeply messages may nest, the outermost included.
	MaxDepth = 64
	// Decoded, a message may take baseMemory, and its expansion for each byte of its encoding.
	baseMemory     = 256 << 10
	plainExpansion = 64
)

// Bounds holds the settings by which a peer's protobuf is judged. A replay must use the server's.
type Bounds struct {
	// Expansion is session.Limits.MaxExpansion. Zero, as in a recording that names none, means 64.
	Expansion int
}

func (b Bounds) expansion() int64 { return int64(cmp.Or(b.Expansion, plainExpansion)) }

var (
	errTooDeep     = fmt.Errorf("its messages nest more than %d deep", MaxDepth)
	errTooSparse   = errors.New("decoded, it would take too much memory")
	errNotProtobuf = errors.New("it is not valid protobuf")
	// The occurrences of a field merge, so one could give another type to the value in the next.
	errSplitAny = errors.New("a field that holds an Any occurs twice")
)

// Screen checks a peer's encoded message before anything is allocated for it. If that holds
// NaN or infinity, Screen returns a copy with zeros in their place, and how many there were.
// Otherwise it returns the payload itself. A message that fails is a reason to close the session.
func (b Bounds) Screen(of protoreflect.MessageDescriptor, payload []byte) (clean []byte, zeroed int, bad *session.Error) {
	clean, zeroed, err := b.screen(of, payload)
	switch {
	case errors.Is(err, errTooSparse):
		return nil, 0, &session.Error{Code: session.OverLimit, Reason: fmt.Sprintf(
			"%s too large: decoded, it would take over %d times its size in memory, which is the server's Limits.MaxExpansion", of.FullName(), b.expansion())}
	case err != nil:
		return nil, 0, Malformed(string(of.FullName()), err)
	default:
		return clean, zeroed, nil
	}
}

func (b Bounds) screen(of protoreflect.MessageDescriptor, payload []byte) (clean []byte, zeroed int, err error) {
	root, memory := shapeOf(of), baseMemory+b.expansion()*int64(len(payload))
	s := screening{memory: memory}
	if _, err := s.message(root, payload, 1, 0); err != nil {
		return nil, 0, err
	}
	if s.notFinite > 0 {
		payload, s = bytes.Clone(payload), screening{memory: memory, mend: true}
		_, _ = s.message(root, payload, 1, 0) // it has just passed
	}
	return payload, s.notFinite, nil
}

// screening is one walk through an encoded message.
type screening struct {
	memory    int64 // that is left
	notFinite int
	mend      bool
}

// message walks to the end of b or, in a group, to the tag that ends it. It returns what follows.
func (s *screening) message(of *shape, b []byte, depth int, group protowire.Number) (rest []byte, err error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	s.memory -= of.size
	if of.isAny {
		if err := s.packedInAny(b, depth); err != nil {
			return nil, err
		}
	}
	var seen []*fieldShape // of those that may occur only once
	for len(b) > 0 && s.memory >= 0 {
		number, form, n := protowire.ConsumeTag(b)
		if n < 0 {
			return nil, errNotProtobuf
		}
		if form == protowire.EndGroupType && number == group {
			return b[n:], nil
		}
		f := of.field(number)
		if f.once {
			if slices.Contains(seen, f) {
				return nil, errSplitAny
			}
			seen = append(seen, f)
		}
		if b, err = s.field(f, number, form, b[n:], depth); err != nil {
			return nil, err
		}
	}
	switch {
	case s.memory < 0:
		return nil, errTooSparse
	case group != 0:
		return nil, errNotProtobuf
	default:
		return nil, nil
	}
}

// field walks one value at the front of b, and returns what follows. To the decoder,
// a value in a form that its field cannot have is of an unknown field.
func (s *screening) field(f *fieldShape, number protowire.Number, form protowire.Type, b []byte, depth int) (rest []byte, err error) {
	s.memory -= f.size
	if form == protowire.StartGroupType {
		if f.form != form {
			return s.message(&unknownGroup, b, depth+1, number)
		}
		return s.message(f.message, b, depth+1, number)
	}
	n := protowire.ConsumeFieldValue(number, form, b)
	if n < 0 {
		return nil, errNotProtobuf
	}
	if form != protowire.BytesType {
		if form == f.form && f.float {
			s.floats(b[:n], form)
		}
		return b[n:], nil
	}
	switch content, _ := protowire.ConsumeBytes(b); {
	case f.packable:
		s.memory -= f.size * countPacked(content, f.form)
		if f.float {
			s.floats(content, f.form)
		}
	case f.message != nil && f.form == form:
		_, err = s.message(f.message, content, depth+1, 0)
	default:
		s.memory -= int64(len(content))
	}
	return b[n:], err
}

// packedInAny walks the message that a game would get by unpacking the Any at the front of b.
func (s *screening) packedInAny(b []byte, depth int) error {
	url, value, err := splitAny(b)
	if packed := shapeAt(url); packed != nil { // or else the game cannot unpack it either
		_, err = s.message(packed, value, depth+1, 0)
	}
	return err
}

// floats counts the values whose exponent is all ones, and perhaps mends them.
func (s *screening) floats(b []byte, form protowire.Type) {
	width, exponent := 4, uint16(0x7f80)
	if form == protowire.Fixed64Type {
		width, exponent = 8, 0x7ff0
	}
	for ; len(b) >= width; b = b[width:] {
		if binary.LittleEndian.Uint16(b[width-2:])&exponent == exponent {
			if s.notFinite++; s.mend {
				clear(b[:width])
			}
		}
	}
}

func countPacked(b []byte, form protowire.Type) (count int64) {
	switch form {
	case protowire.Fixed32Type:
		return int64(len(b) / 4)
	case protowire.Fixed64Type:
		return int64(len(b) / 8)
	default:
		for _, c := range b {
			if c < 0x80 {
				count++
			}
		}
		return count
	}
}
