package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Limits of a report.
const (
	MaxInput        = 256 // bytes in one input
	MaxReportInputs = 64
)

// No input is this long, so these stand before a size, as marks.
const (
	markGaps = MaxInput + 2 + iota
	markPress
)

// Ack tells the server which snapshot datagrams a client has.
type Ack struct {
	// Newest is the highest sequence number received, or zero.
	Newest uint64
	// Bit i of Applied is set if datagram Newest-i was received and no entry of it was skipped.
	Applied uint32
}

// Input is one of a player's numbered inputs.
type Input struct {
	Number  uint64
	Seen    Moment
	Gaps    Gaps
	Payload []byte
	// Press says that the input must not be discarded.
	Press bool
}

// Report is what a client in a world sends regularly: its ack and its latest inputs.
type Report struct {
	View   uint32
	Ack    Ack
	inputs []byte
}

// AppendReport appends a report. The inputs must have consecutive numbers.
func AppendReport(b []byte, view uint32, ack Ack, inputs []Input) []byte {
	b = binary.AppendUvarint(append(b, byte(KindReport)), uint64(view))
	b = binary.AppendUvarint(b, ack.Newest)
	b = binary.LittleEndian.AppendUint32(b, ack.Applied)
	var previous Input
	for i, input := range inputs {
		if i == 0 {
			b = binary.AppendUvarint(b, input.Number)
		}
		b = binary.AppendUvarint(b, protowire.EncodeZigZag(int64(input.Seen-previous.Seen)))
		if len(input.Gaps) > 0 {
			b = appendGaps(binary.AppendUvarint(b, markGaps), input.Gaps)
		}
		if input.Press {
			b = binary.AppendUvarint(b, markPress)
		}
		if bytes.Equal(input.Payload, previous.Payload) {
			b = append(b, 0)
		} else {
			b = append(binary.AppendUvarint(b, uint64(len(input.Payload))+1), input.Payload...)
		}
		previous = input
	}
	return b
}

// ParseReport checks and decodes the body of a report, without copying it.
func ParseReport(body []byte) (Report, error) {
	if len(body) >= MaxDatagram {
		return Report{}, TooLarge("Report", uint64(len(body))+1, MaxDatagram)
	}
	r := NewReader(body)
	report := Report{
		View:   uint32(r.Varint()),
		Ack:    Ack{Newest: r.Varint(), Applied: uint32(r.Fixed(4))},
		inputs: r.Rest(),
	}
	err := r.Err()
	if err == nil {
		err = readInputs(report.inputs, func(Input) bool { return true })
	}
	if err != nil {
		return Report{}, Malformed("report", err)
	}
	return report, nil
}

// Inputs returns the report's inputs, oldest first.
func (r Report) Inputs() iter.Seq[Input] {
	return func(yield func(Input) bool) {
		_ = readInputs(r.inputs, yield) // ParseReport has checked them
	}
}

func readInputs(b []byte, yield func(Input) bool) error {
	if len(b) == 0 {
		return nil
	}
	r := NewReader(b)
	input := Input{Number: r.Varint()}
	if input.Number == 0 || input.Number >= 1<<53 {
		return errors.New("an input's number is out of range")
	}
	for count := 1; r.Len() > 0; count++ {
		input.Seen += Moment(protowire.DecodeZigZag(r.Varint()))
		size := r.Varint()
		if input.Gaps = nil; size == markGaps {
			input.Gaps, size = readGaps(&r), r.Varint()
		}
		if input.Press = size == markPress; input.Press {
			size = r.Varint()
		}
		if size > 0 {
			input.Payload = r.Bytes(size - 1)
		}
		if len(input.Payload) > MaxInput || count > MaxReportInputs {
			return fmt.Errorf("it may hold %d inputs of %d bytes", MaxReportInputs, MaxInput)
		}
		if r.Err() != nil || !yield(input) {
			break
		}
		input.Number++
	}
	return r.Err()
}
