package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

func TestALargePacketOnASlowLinkIsNotTakenForSilence(t *testing.T) {
	for _, c := range []struct{ bandwidth, packets, size int }{
		{megabit, 1, 512 << 10},
		{megabit, 32, 16 << 10},
		{megabit, 1, 2 << 20},
		{megabit / 16, 1, 128 << 10},
	} {
		t.Run(fmt.Sprintf("%d of %d bytes at %d a second", c.packets, c.size, c.bandwidth), func(t *testing.T) {
			kit := tactustest.Config{
				Server: tactus.Config{Limits: session.Limits{MaxPacket: 4 << 20}},
				Link:   tactustest.Link{Latency: 20 * time.Millisecond, Bandwidth: c.bandwidth},
			}
			playOnEachTransport(t, script{kit: kit, note: echo}, func(t *testing.T, s *stage) {
				ann := s.Join("arena", "Ann")
				told := diary(ann)
				for range c.packets {
					must(t, ann.Send(&testpb.Note{Text: strings.Repeat("a", c.size)}))
				}
				oneWay := time.Duration(c.packets*c.size) * time.Second / time.Duration(c.bandwidth)
				s.Advance(3 * oneWay)
				expect(t, "echoes", len(notesOf(ann)), c.packets)
				expectEvents(t, append(told.seen("dropped"), s.seen("drop")...))
			})
		})
	}
}

func TestAPathWithTheLeastMTUOfIPv6CarriesTheLargestDatagram(t *testing.T) {
	kit := tactustest.Config{Link: tactustest.Link{Latency: 20 * time.Millisecond, MTU: 1280}}
	for _, kit.Transport = range []client.Transport{client.QUIC, client.WebTransport} {
		t.Run(string(kit.Transport), func(t *testing.T) {
			play(t, script{kit: kit, note: echo}, func(t *testing.T, s *stage) {
				ann := s.Join("arena", "Ann")
				must(t, ann.Send(&testpb.Note{Text: strings.Repeat("a", 50_000)}))
				s.Advance(time.Second)
				expect(t, "echoes on the stream", len(notesOf(ann)), 1)

				const sizes = 40 // around the largest that goes in a datagram
				for i := range sizes {
					note := &testpb.Note{Text: strings.Repeat("a", wire.MaxDatagram-i)}
					must(t, ann.SendUnreliable(note))
					s.inTick(func(g *game) { g.player("Ann").SendUnreliable(note) })
					s.Advance(100 * time.Millisecond)
				}
				expect(t, "notes at the server", len(s.seen("note")), 1+sizes)
				expect(t, "notes and echoes at the client", len(notesOf(ann)), 1+2*sizes)
			})
		})
	}
}
