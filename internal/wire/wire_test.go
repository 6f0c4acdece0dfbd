package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
)

func wantCause(t *testing.T, err error, code session.Code, text string) {
	t.Helper()
	if e, ok := errors.AsType[*session.Error](err); !ok || e.Code != code || !strings.Contains(e.Reason, text) {
		t.Errorf("got %v, want %s with %q", err, code, text)
	}
}

func sameInputs(a, b []Input) bool {
	return slices.EqualFunc(a, b, func(x, y Input) bool {
		return x.Number == y.Number && x.Seen == y.Seen && bytes.Equal(x.Payload, y.Payload) && bytes.Equal(x.Gaps, y.Gaps) && x.Press == y.Press
	})
}

func TestABadFrameIsRefusedBeforeItsBodyIsRead(t *testing.T) {
	read := func(stream string) error {
		_, err := ReadFrame(bufio.NewReader(strings.NewReader(stream)), 100)
		return err
	}
	wantCause(t, read("\x00"), session.ProtocolError, "it is empty")
	wantCause(t, read("\x80\x80\x80\x80\x80"), session.ProtocolError, "more than 5 bytes")
	wantCause(t, read("\x65"), session.OverLimit, "101 bytes, and the limit is 100")
	if err := read("\x64abc"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a frame that is cut short gives %v", err)
	}
}

func TestAReportKeepsCountersOfAnyWidth(t *testing.T) {
	for _, edge := range []uint64{2, 1 << 16, 1 << 32, 1 << 52} {
		ack, inputs := Ack{Newest: edge, Applied: 1<<31 | 1}, []Input{
			{Number: edge - 1, Seen: Moment(edge)},
			{Number: edge, Seen: Moment(edge) + 300, Payload: []byte("left")},
			{Number: edge + 1, Seen: 1, Payload: []byte("left")},
			{Number: edge + 2},
		}
		message := AppendReport(nil, 7, ack, inputs)
		report, err := ParseReport(message[1:])
		if got := slices.Collect(report.Inputs()); err != nil || report.View != 7 || report.Ack != ack || !sameInputs(got, inputs) {
			t.Errorf("at %d: %v with %v, and error %v", edge, report, got, err)
		}
		if bytes.Count(message, []byte("left")) != 1 {
			t.Error("a repeated input was written twice")
		}
	}
}

func TestABadReportNamesTheCause(t *testing.T) {
	parse := func(inputs ...Input) error {
		_, err := ParseReport(AppendReport(nil, 1, Ack{}, inputs)[1:])
		return err
	}
	wantCause(t, parse(Input{}), session.ProtocolError, "out of range")
	wantCause(t, parse(Input{Number: 1 << 53}), session.ProtocolError, "out of range")
	wantCause(t, parse(Input{Number: 1, Payload: make([]byte, MaxInput+1)}), session.ProtocolError, "of 256 bytes")
	wantCause(t, parse(slices.Repeat([]Input{{Number: 1}}, MaxReportInputs+1)...), session.ProtocolError, "64 inputs")
	wantCause(t, parse(Input{Number: 1, Payload: make([]byte, MaxDatagram)}), session.OverLimit, "Report too large")
	_, err := ParseReport([]byte{1, 1, 0})
	wantCause(t, err, session.ProtocolError, "cut short")
}

func TestATypeIDIsTheFNVHashOfTheName(t *testing.T) {
	if id := TypeOf("a"); id != 0xe40c292c || id.Find() != nil || id.LogValue().String() != "e40c292c" {
		t.Errorf("the id of an unknown type is %x, and is logged as %v", uint32(id), id.LogValue())
	}
	name := proto.MessageName(&testpb.Note{})
	if logged := TypeOf(name).LogValue().String(); logged != string(name) {
		t.Errorf("%s is logged as %s", name, logged)
	}
}

func TestAReasonThatIsNotUTF8StillGoesOut(t *testing.T) {
	control, err := ParseControl(Reply(3, Result{Failure: &session.Error{Code: session.Kicked, Reason: "bad \xff"}})[1:])
	if err != nil {
		t.Fatal(err)
	}
	wantCause(t, Error(control.GetReply().GetError()), session.Kicked, "bad \uFFFD")
}

func FuzzFrames(f *testing.F) {
	f.Add(AppendFrame(AppendFrame(nil, Reply(1, Result{Failure: TooLarge("Frame", 2, 1)})), make([]byte, 200)))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, stream []byte) {
		const limit = 300
		for r := bufio.NewReader(bytes.NewReader(stream)); ; {
			message, err := ReadFrame(r, limit)
			if err != nil {
				return
			}
			if len(message) == 0 || len(message) > limit || !bytes.Contains(stream, message) {
				t.Fatalf("it read %x", message)
			}
			if _, err := ParseControl(message[1:]); err != nil {
				wantCause(t, err, session.ProtocolError, "control message")
			}
		}
	})
}

func FuzzReports(f *testing.F) {
	f.Add(AppendReport(nil, 1, Ack{}, nil)[1:])
	f.Add(AppendReport(nil, 2, Ack{Newest: 300, Applied: 5}, []Input{
		{Number: 9, Seen: 700, Payload: []byte("a")},
		{Number: 10, Seen: 600, Payload: []byte("a"), Gaps: Gaps{1, 0, 0, 2}, Press: true},
		{Number: 11},
	})[1:])
	f.Fuzz(func(t *testing.T, body []byte) {
		report, err := ParseReport(body)
		if err != nil {
			return
		}
		inputs := slices.Collect(report.Inputs())
		if len(inputs) > MaxReportInputs || slices.ContainsFunc(inputs, func(in Input) bool { return len(in.Payload) > MaxInput }) {
			t.Fatalf("it let through %v", inputs)
		}
		again, err := ParseReport(AppendReport(nil, report.View, report.Ack, inputs)[1:])
		if err != nil || again.View != report.View || again.Ack != report.Ack || !sameInputs(slices.Collect(again.Inputs()), inputs) {
			t.Fatalf("%v came back as %v, with error %v", report, again, err)
		}
	})
}

func FuzzPackets(f *testing.F) {
	packet, err := AppendPacket(nil, &testpb.Note{Text: "hello"}, 1<<40)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint64(1<<32), packet[1:])
	f.Add(uint64(0), packet[1:4])
	f.Fuzz(func(t *testing.T, sequence uint64, body []byte) {
		reliable, err := ParsePacket(body)
		if err != nil {
			wantCause(t, err, session.ProtocolError, "Malformed packet")
		}
		message := AppendUnreliablePacket(nil, sequence, append([]byte{byte(KindPacket)}, body...))
		gotSequence, unreliable, gotErr := ParseUnreliablePacket(message[1:])
		if gotSequence != sequence || fmt.Sprint(unreliable, gotErr) != fmt.Sprint(reliable, err) {
			t.Fatalf("packet %d is %v, but unreliably %d is %v", sequence, reliable, gotSequence, unreliable)
		}
		if err == nil && (len(message)-len(reliable.Payload) > PacketOverhead || !bytes.HasSuffix(body, reliable.Payload)) {
			t.Fatalf("%x has the payload %x", body, reliable.Payload)
		}
	})
}
