package client_test

import (
	"bufio"
	"io"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

// mock is a server that answers a hello with set messages, and then only listens.
type mock struct {
	stream [][]byte
	// datagram, if set, follows the stream.
	datagram []byte
	// heard, if set, is given the client's datagrams.
	heard func([]byte)
}

func (m mock) dial(t *testing.T, test func(t *testing.T, c *client.Client, err error)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		network := netsim.New(1)
		defer network.Close()
		udp, tcp, err := network.Listen(tactustest.Addr)
		must(t, err)
		server, err := transport.Serve(transport.ServerConfig{UDP: udp, TCP: tcp, Log: slog.New(slog.DiscardHandler), Accept: m.serve})
		must(t, err)
		defer server.Close()

		c, err := client.Connect(t.Context(), tactustest.Addr, client.Config{Network: network.NewLink(netsim.Faults{Latency: time.Millisecond})})
		if err == nil {
			defer c.Close()
		}
		test(t, c, err)
	})
}

func (m mock) serve(conn transport.Conn) {
	defer conn.Close()
	r := bufio.NewReader(conn)
	if _, err := wire.ReadFrame(r, 1000); err != nil {
		return
	}
	for _, message := range m.stream {
		_, _ = conn.Write(wire.AppendFrame(nil, message))
		time.Sleep(10 * time.Millisecond)
	}
	if m.datagram != nil {
		_ = conn.SendDatagram(m.datagram)
	}
	for m.heard != nil {
		datagram, err := conn.ReceiveDatagram()
		if err != nil {
			break
		}
		m.heard(datagram)
	}
	_, _ = io.Copy(io.Discard, r)
}

func welcome(version uint32) []byte {
	return wire.Control(&wirepb.Control{Message: &wirepb.Control_Welcome{Welcome: &wirepb.Welcome{Version: version}}})
}

// notesView describes a world with one table, whose entities have one field of text.
func notesView(inputRate uint32) []byte {
	return wire.Control(&wirepb.Control{Message: &wirepb.Control_View{View: &wirepb.View{
		Number: 1, TickRate: 60, SnapshotRate: 60, InputRate: inputRate, InputType: "tactus.test.v1.Move",
		Tables: []*wirepb.Table{{
			Name: "notes", Type: "tactus.test.v1.Note",
			Fields: []*wirepb.Field{{Number: 2, Encoding: wirepb.Encoding_ENCODING_BYTES}},
		}},
	}}})
}

func TestABadHandshakeIsConnectsError(t *testing.T) {
	for _, bad := range []struct {
		answer [][]byte
		code   session.Code
		reason string
	}{
		{[][]byte{welcome(wire.Version + 1)}, session.WrongVersion, "the client speaks 2 and the server speaks 3"},
		{[][]byte{notesView(60)}, session.ProtocolError, "must be a welcome"},
		{[][]byte{[]byte("HTTP/1.1 400")}, session.ProtocolError, "kind 72 is not expected"},
		{nil, session.Lost, "fell silent"},
	} {
		mock{stream: bad.answer}.dial(t, func(t *testing.T, _ *client.Client, err error) {
			wantCause(t, err, bad.code, bad.reason)
		})
	}
}

func TestACorruptMessageIsUpdatesError(t *testing.T) {
	note, err := wire.AppendPacket(nil, &testpb.Note{Text: "cut"}, 0)
	must(t, err)
	const changes, firstEntityWithMask = byte(wire.KindChanges), 1<<4 | 4
	for reason, bad := range map[string]mock{
		"snapshot: it is cut short":           {stream: [][]byte{{changes, 1, 0, 0, firstEntityWithMask, 1, 200}}},
		`snapshot: entity 1 of table "notes"`: {stream: [][]byte{{changes, 1, 0, 0, firstEntityWithMask, 1, 1, 0xff}}},
		"an entry names an unknown field":     {datagram: []byte{byte(wire.KindSnapshot), 1, 1, 1, 0, firstEntityWithMask, 2}},
		"Malformed tactus.test.v1.Note":       {stream: [][]byte{note[:len(note)-1]}},
		"a rate is 4000000000":                {stream: [][]byte{notesView(4e9)}},
	} {
		bad.stream = append([][]byte{welcome(wire.Version), notesView(60)}, bad.stream...)
		bad.dial(t, func(t *testing.T, c *client.Client, err error) {
			must(t, err)
			client.NewTable[*testpb.Note](c, "notes")
			client.Handle(c, func(*testpb.Note) { t.Error("a corrupt packet was handled") })
			wantCause(t, c.Run(t.Context(), nil), session.ProtocolError, reason)
			wantCause(t, c.Err(), session.ProtocolError, reason)
		})
	}
}

func TestEveryInputGoesOutFourTimesUntilItIsApplied(t *testing.T) {
	const inputs = 6
	copies := make(chan uint64, 1000)
	server := mock{stream: [][]byte{welcome(wire.Version), notesView(60)}, heard: func(datagram []byte) {
		if report, err := wire.ParseReport(datagram[1:]); err == nil && wire.Kind(datagram[0]) == wire.KindReport {
			for input := range report.Inputs() {
				copies <- input.Number
			}
		}
	}}
	server.dial(t, func(t *testing.T, c *client.Client, err error) {
		must(t, err)
		c.SampleInputs(func() proto.Message {
			if c.Stats().Inputs == inputs {
				return nil
			}
			return &testpb.Move{}
		})
		for range 60 {
			must(t, c.Update())
			time.Sleep(tick)
		}
		var counts [inputs]int
		for len(copies) > 0 {
			counts[<-copies-1]++
		}
		if counts != [inputs]int{4, 4, 4, 4, 4, 4} {
			t.Errorf("the inputs went out %v times", counts)
		}
	})
}
