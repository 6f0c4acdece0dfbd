package server_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

func withLimits(limits session.Limits) tactustest.Config {
	return tactustest.Config{Server: tactus.Config{Limits: limits}}
}

func TestAnUnknownPacketIsCountedLoggedWithThrottlingAndIgnored(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		for range 100 {
			must(t, ann.Send(&testpb.Alarm{})) // it has a receiver, which no client may reach
		}
		sendNotes(t, ann, 1)
		s.Advance(5*time.Second + period)
		s.expectLogged("without a handler", "level=WARN", "tactus.test.v1.Alarm", "count=1")

		must(t, ann.SendUnreliable(&testpb.Command{}))
		s.Advance(period)
		s.expectLogged("count=101", "tactus.test.v1.Command")
		expect(t, "counted", s.Stats().Dropped["unknown_packet"], 101)
		expectEvents(t, s.seen("alarm", "note", "leave"), "note 1")
	})
}

func TestPacketsOutsideAWorldAreCountedAndIgnored(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		sendNotes(t, ann, 50)
		must(t, ann.SendUnreliable(&testpb.Note{}))
		s.Settle()
		must(t, ann.Join(session.Target{Kind: "arena"}))
		expect(t, "counted", s.Stats().Dropped["no_world"], 51)
		expectEvents(t, s.seen("note"))
	})
}

func TestABadFrameClosesOnlyItsConnectionAndNamesTheCause(t *testing.T) {
	joined := func(stream ...byte) []byte {
		return append(frames(hello(wire.Version, "Eve"), joinArena()), stream...)
	}
	then := func(message ...byte) []byte { return joined(frames(message)...) }
	cases := []struct {
		stream []byte
		code   session.Code
		reason string
	}{
		{frames(hello(99, "Eve")), session.WrongVersion, "the client speaks 99 and the server speaks 2"},
		{frames(hello(1, "Eve")), session.WrongVersion, "Wrong protocol version: the client speaks 1 and the server speaks 2"},
		{frames(hello(wire.Version, strings.Repeat("é", 65))), session.OverLimit, "Name too long: the limit is 64"},
		{frames(joinArena()), session.ProtocolError, "must be a hello"},
		{frames(packet(&testpb.Note{})), session.ProtocolError, "must be a hello"},
		{then(hello(wire.Version, "Eve")...), session.ProtocolError, "hello twice"},
		{joined(0), session.ProtocolError, "Malformed frame: it is empty"},
		{joined(0xff, 0xff, 0xff, 0xff, 0xff), session.ProtocolError, "Malformed frame: its length"},
		{joined(binary.AppendUvarint(nil, 1<<30)...), session.OverLimit, "Frame too large: 1073741824 bytes"},
		{then(packet(&testpb.Note{Text: strings.Repeat("a", 64<<10)})...), session.OverLimit, "Packet too large: 65540 bytes, and the limit is 65536"},
		{then(200), session.ProtocolError, "kind 200"},
		{then(byte(wire.KindChanges)), session.ProtocolError, "kind 3"},
		{then(byte(wire.KindControl), 0xff), session.ProtocolError, "Malformed control message"},
		{then(byte(wire.KindPacket), 1), session.ProtocolError, "Malformed packet: it is cut short"},
		{then(append(packet(&testpb.Note{}), 0xff)...), session.ProtocolError, "Malformed tactus.test.v1.Note"},
	}
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		for _, c := range cases {
			eve := s.dial()
			go func() { _, _ = eve.conn.Write(c.stream) }()
			eve.run(3 * period)
			expectCause(t, eve.cause, c.code, c.reason)
		}
		sendNotes(t, ann, 1)
		s.Advance(3 * time.Second)
		expectEvents(t, s.seen("note", "leave Ann"), "note 1")
		s.expectGauges(1, 1, 1)
	})
}

func TestABadDatagramClosesOnlyItsConnectionAndNamesTheCause(t *testing.T) {
	oversized := packet(&testpb.Note{Text: strings.Repeat("a", 500)})
	for reason, datagram := range map[string][]byte{
		"kind 2":                        packet(&testpb.Note{}),
		"Malformed report":              {byte(wire.KindReport), 1},
		"Malformed ping":                {byte(wire.KindPing)},
		"never sent":                    wire.AppendReport(nil, 1, wire.Ack{Newest: 1 << 40}, nil),
		"Malformed tactus.test.v1.Move": wire.AppendReport(nil, 1, wire.Ack{}, []wire.Input{{Number: 1, Payload: []byte{0xff}}}),
		"Packet too large":              wire.AppendUnreliablePacket(nil, 1, oversized),
	} {
		t.Run(reason, func(t *testing.T) {
			play(t, script{kit: withLimits(session.Limits{MaxPacket: 100})}, func(t *testing.T, s *stage) {
				ann, eve := s.Join("arena", "Ann"), s.seat("Eve")
				eve.sendUnreliable(datagram)
				eve.run(3 * period)
				expectError(t, eve.cause, reason)
				must(t, ann.Err())
				expect(t, "players", s.Stats().Players, 1)
			})
		})
	}
}

func TestAHandshakeHasADeadline(t *testing.T) {
	playOnEachTransport(t, script{kit: withLimits(session.Limits{HandshakeTimeout: time.Second})}, func(t *testing.T, s *stage) {
		ann, eve := s.connect("Ann"), s.dial()
		_, err := eve.conn.Write(frames(hello(wire.Version, "Eve"))[:3])
		must(t, err)
		eve.run(900 * time.Millisecond)
		must(t, eve.cause)

		eve.run(200 * time.Millisecond)
		expectCause(t, eve.cause, session.Timeout, "No handshake within 1s")
		s.Advance(3 * time.Second)
		must(t, ann.Err())
		s.expectGauges(1, 0, 0)
	})
}

func TestAClientThatFallsSilentLeaves(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		ann.SetLink(tactustest.Link{Down: true})
		ann.SetFrameRate(0)
		s.Advance(37 * time.Second) // 8 s of silence, and then the seat is kept for 30 s
		expectEvents(t, s.seen("leave"))
		s.expectGauges(0, 1, 1)
		s.Advance(2 * time.Second)
		expectEvents(t, s.seen("leave"), "leave Ann: lost")
	})
}
