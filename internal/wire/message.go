// Package wire reads and writes the messages of docs/protocol.md, apart from
// snapshots, which belong to package replica.
//
// A message is a kind byte and a body. It travels alone in a datagram, or on the
// stream as a frame: its length as a varint, then the message.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/tactus-go/tactus/session"
)

// Version is the version of the protocol.
const Version = 2

// FeatureApproach is listed by a client that answers an Approach. Package lane has the other features.
const FeatureApproach = "approach"

// MaxGameVersion is the most bytes in a game's own version.
const MaxGameVersion = 64

// MaxServerFrame is the longest frame that a client accepts.
const MaxServerFrame = 16 << 20

// MaxHello is the longest frame that every server accepts, whatever its limit on packets. A token must fit in it.
const MaxHello = 16 << 10

// MaxDatagram is the longest message that goes in a datagram.
const MaxDatagram = 1100

// Kind is the first byte of a message.
type Kind byte

// The kinds of message. Those from KindSnapshot on are unreliable, but for KindExpress: they go in
// datagrams where they can. The last two are a link's own, for the lane.
const (
	KindControl Kind = iota + 1
	KindPacket
	KindChanges
	KindSnapshot
	KindReport
	KindUnreliablePacket
	KindPing
	KindPong
	KindExpress
	KindTaken
)

// Unreliable reports whether a message of this kind may be lost or overtaken.
func (k Kind) Unreliable() bool { return k >= KindSnapshot && k != KindExpress }

// AppendFrame appends a message as a frame.
func AppendFrame(b, message []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(message))), message...)
}

// ReadFrame returns the next frame's message, which is not empty. A malformed or
// oversized frame gives a [*session.Error]; any other error is the stream's.
func ReadFrame(r *bufio.Reader, limit int) ([]byte, error) { return readFrame(r, limit, false) }

// BorrowFrame is ReadFrame, except that an unreliable message is valid only until the next read.
func BorrowFrame(r *bufio.Reader, limit int) ([]byte, error) { return readFrame(r, limit, true) }

func readFrame(r *bufio.Reader, limit int, borrow bool) ([]byte, error) {
	var size uint64
	for shift := 0; ; shift += 7 {
		b, err := r.ReadByte()
		if err != nil {
			return nil, err
		}
		size |= uint64(b&0x7f) << shift
		if b < 0x80 {
			break
		}
		if shift == 28 {
			return nil, Malformed("frame", errors.New("its length has more than 5 bytes"))
		}
	}
	if size == 0 {
		return nil, Malformed("frame", errors.New("it is empty"))
	}
	if size > uint64(limit) {
		return nil, TooLarge("Frame", size, limit)
	}
	if buffered, _ := r.Peek(min(int(size), r.Buffered())); borrow && len(buffered) == int(size) && Kind(buffered[0]).Unreliable() {
		_, err := r.Discard(len(buffered))
		return buffered, err
	}
	message := make([]byte, size)
	_, err := io.ReadFull(r, message)
	return message, err
}

// Malformed returns the reason to close a session whose peer sent a bad message.
func Malformed(what string, cause error) *session.Error {
	return &session.Error{Code: session.ProtocolError, Reason: fmt.Sprintf("Malformed %s: %v", what, cause)}
}

// Unexpected returns the reason to close a session whose peer sent a message out of place.
func Unexpected(kind Kind) *session.Error {
	return Malformed("message", fmt.Errorf("kind %d is not expected here", kind))
}

// TooLarge returns the reason to refuse something for its size.
func TooLarge(what string, size uint64, limit int) *session.Error {
	return &session.Error{
		Code:   session.OverLimit,
		Reason: fmt.Sprintf("%s too large: %d bytes, and the limit is %d", what, size, limit),
	}
}

// WrongVersion returns the reason to close a session between different versions of the protocol.
func WrongVersion(client, server uint32) *session.Error {
	return &session.Error{
		Code:   session.WrongVersion,
		Reason: fmt.Sprintf("Wrong protocol version: the client speaks %d and the server speaks %d", client, server),
	}
}
