package vectors

import (
	"bufio"
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

type messages struct {
	Frames []struct {
		Name, Error string
		Stream      octets
		Messages    []octets
	}
	Controls []struct {
		Name    string
		Control json.RawMessage
		Message octets
	}
	Packets []struct {
		Name     string
		Type     protoreflect.FullName
		Value    json.RawMessage
		Seen     wire.Moment
		Sequence uint64
		Message  octets
	}
	Reports []struct {
		Name   string
		View   uint32
		Ack    wire.Ack
		Inputs []struct {
			Number  uint64
			Seen    wire.Moment
			Gaps    octets
			Press   bool
			Payload octets
		}
		Message octets
	}
}

func expectBytes(t *testing.T, got, want octets) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestFrames(t *testing.T) {
	for _, v := range load[messages](t, "messages.json").Frames {
		t.Run(v.Name, func(t *testing.T) {
			r := bufio.NewReader(bytes.NewReader(v.Stream))
			var written []byte
			for _, want := range v.Messages {
				got, err := wire.ReadFrame(r, wire.MaxServerFrame)
				check(t, err)
				expectBytes(t, got, want)
				written = wire.AppendFrame(written, want)
			}
			if v.Error == "" {
				expectBytes(t, written, v.Stream)
				return
			}
			_, err := wire.ReadFrame(r, wire.MaxServerFrame)
			expectError(t, err, v.Error)
		})
	}
}

func TestControlMessages(t *testing.T) {
	for _, v := range load[messages](t, "messages.json").Controls {
		t.Run(v.Name, func(t *testing.T) {
			want := fromJSON(t, v.Control, new(wirepb.Control))
			expectBytes(t, wire.Control(want), v.Message)
			if got, err := wire.ParseControl(v.Message[1:]); !proto.Equal(got, want) {
				t.Errorf("decoded %v, %v", got, err)
			}
		})
	}
}

func TestPackets(t *testing.T) {
	for _, v := range load[messages](t, "messages.json").Packets {
		t.Run(v.Name, func(t *testing.T) {
			messageType, err := protoregistry.GlobalTypes.FindMessageByName(v.Type)
			check(t, err)
			want := fromJSON(t, v.Value, messageType.New().Interface())
			message, err := wire.AppendPacket(nil, want, v.Seen)
			check(t, err)

			var sequence uint64
			var packet wire.Packet
			if v.Sequence == 0 {
				packet, err = wire.ParsePacket(v.Message[1:])
			} else {
				message = wire.AppendUnreliablePacket(nil, v.Sequence, message)
				sequence, packet, err = wire.ParseUnreliablePacket(v.Message[1:])
			}
			check(t, err)
			expectBytes(t, message, v.Message)
			got := messageType.New().Interface()
			check(t, proto.Unmarshal(packet.Payload, got))
			if sequence != v.Sequence || packet.Type != wire.TypeOf(v.Type) || packet.Seen != v.Seen || !proto.Equal(got, want) {
				t.Errorf("decoded %+v with sequence %d", packet, sequence)
			}
		})
	}
}

func TestReports(t *testing.T) {
	for _, v := range load[messages](t, "messages.json").Reports {
		t.Run(v.Name, func(t *testing.T) {
			var want []wire.Input
			for _, input := range v.Inputs {
				want = append(want, wire.Input{Number: input.Number, Seen: input.Seen, Gaps: wire.Gaps(input.Gaps), Press: input.Press, Payload: input.Payload})
			}
			expectBytes(t, wire.AppendReport(nil, v.View, v.Ack, want), v.Message)

			report, err := wire.ParseReport(v.Message[1:])
			check(t, err)
			got := slices.Collect(report.Inputs())
			same := func(a, b wire.Input) bool {
				return a.Number == b.Number && a.Seen == b.Seen && bytes.Equal(a.Gaps, b.Gaps) && a.Press == b.Press && bytes.Equal(a.Payload, b.Payload)
			}
			if report.View != v.View || report.Ack != v.Ack || !slices.EqualFunc(got, want, same) {
				t.Errorf("decoded view %d, ack %+v and inputs %v", report.View, report.Ack, got)
			}
		})
	}
}
