package lane

import (
	"bytes"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/socket"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

var (
	home      = socket.Path{Remote: netip.MustParseAddrPort("192.0.2.1:1000")}
	elsewhere = socket.Path{Remote: netip.MustParseAddrPort("192.0.2.2:2000")}
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func accept(t testing.TB, offer Offer, owner Owner) *Client {
	c, err := Accept(&wirepb.Welcome{Features: []string{offer.Feature}, Lane: offer.Terms}, owner)
	check(t, err)
	return c
}

// bareServer is a port without a socket, and a client whose packets the test makes.
type bareServer struct {
	t        testing.TB
	port     *Port
	lane     *Lane
	client   *Client
	messages int
}

func newBareServer(t testing.TB, feature string) *bareServer {
	s, counters := &bareServer{t: t}, new(stats.Counters)
	s.port = &Port{counters: counters, outbox: &outbox{counters: counters}, lanes: map[uint32]*Lane{}, sweeper: new(time.Timer)}
	offer := s.port.Open([]string{feature}, Owner{Counters: counters, Receive: func([]byte) { s.messages++ }})
	s.lane, s.client = offer.Lane, accept(t, offer, Owner{})
	return s
}

func withEachCipher(t *testing.T, test func(*testing.T, *bareServer)) {
	for _, c := range ciphers {
		t.Run(c.feature, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newBareServer(t, c.feature)) })
		})
	}
}

func (s *bareServer) sealed(k kind, body []byte) []byte {
	return s.client.seal(nil, s.client.now(), k, body)
}

// give hands the port a packet after a while, and returns all that the server has sent since the last call.
func (s *bareServer) give(sealed []byte, from socket.Path) []socket.Packet {
	time.Sleep(challengeInterval)
	s.port.take(bytes.Clone(sealed), from)
	sent := s.port.outbox.waiting.packets
	s.port.outbox.waiting = batch{}
	return sent
}

// tokenOf has the client receive a challenge.
func (s *bareServer) tokenOf(sent []socket.Packet) []byte {
	s.t.Helper()
	if len(sent) != 1 {
		s.t.Fatalf("the server sent %d packets, want a challenge", len(sent))
	}
	p, _ := parseHeader(sent[0].Data)
	if !s.client.in.open(sent[0].Data, &p) || p.kind != kindChallenge {
		s.t.Fatalf("the server sent %+v, want a challenge", p)
	}
	s.client.received.add(s.client.now(), &p)
	return p.body[:tokenSize]
}

func (s *bareServer) prove(at socket.Path) {
	s.give(s.sealed(kindResponse, s.tokenOf(s.give(s.sealed(kindProbe, padding[:]), at))), at)
}

func (s *bareServer) expectSendingTo(want socket.Path) {
	s.t.Helper()
	var got socket.Path
	s.lane.Send(State, []byte("snapshot"))
	for _, p := range s.give(nil, home) {
		got = p.To
	}
	if got != want || s.lane.Working() != want.Remote.IsValid() {
		s.t.Errorf("it sends to %v, want %v; it works: %v", got.Remote, want.Remote, s.lane.Working())
	}
}

func TestABadPacketIsCountedAndChangesNothing(t *testing.T) {
	withEachCipher(t, func(t *testing.T, s *bareServer) {
		s.prove(home)
		taken, fresh := s.sealed(kindMessage, padding[:20]), s.sealed(kindMessage, padding[:20])
		s.give(taken, home)
		stranger := newBareServer(t, FeatureGCM)
		bad := [][]byte{
			taken, append(bytes.Clone(fresh), 0), stranger.sealed(kindMessage, padding[:20]),
			s.lane.seal(nil, 0, kindMessage, padding[:20]), s.sealed(kindMessage, make([]byte, maxBody+1)),
		}
		for i := range fresh {
			changed := bytes.Clone(fresh)
			changed[i] ^= 1
			if bad = append(bad, changed); i > 0 {
				bad = append(bad, fresh[:i])
			}
		}
		for _, packet := range bad {
			if sent := s.give(packet, elsewhere); len(sent) > 0 {
				t.Errorf("% x was answered", packet)
			}
		}
		s.give(fresh, home)
		if dropped := s.port.counters.Drops()["bad_lane_packet"]; dropped != uint64(len(bad)) || s.messages != 2 {
			t.Errorf("%d of %d were counted, and %d messages taken", dropped, len(bad), s.messages)
		}
		s.expectSendingTo(home)
	})
}

func TestAnAddressThatHasNotAnsweredGetsNoMoreThanItSent(t *testing.T) {
	withEachCipher(t, func(t *testing.T, s *bareServer) {
		for _, size := range []int{0, tokenSize - 1, tokenSize, 100, maxBody} {
			probe := s.sealed(kindProbe, padding[:size])
			sent := s.give(probe, elsewhere)
			if size >= tokenSize && (s.tokenOf(sent) == nil || len(sent[0].Data) != len(probe)) || size < tokenSize && len(sent) > 0 {
				t.Errorf("%d bytes were answered with %v", len(probe), sent)
			}
			s.lane.sweep(s.lane.now() + time.Second)
			s.expectSendingTo(socket.Path{})
		}
	})
}

func TestOnlyItsOwnTokenMovesALaneToAnAddress(t *testing.T) {
	withEachCipher(t, func(_ *testing.T, s *bareServer) {
		s.prove(home)
		third := socket.Path{Remote: netip.MustParseAddrPort("192.0.2.3:3000")}
		token := s.tokenOf(s.give(s.sealed(kindMessage, padding[:20]), elsewhere))
		s.give(s.sealed(kindResponse, padding[:tokenSize]), elsewhere)
		s.give(s.sealed(kindResponse, token), third)
		s.expectSendingTo(home)
		s.prove(elsewhere)
		s.expectSendingTo(elsewhere)
	})
}

func TestAFloodFromEverNewAddressesGetsFewChallenges(t *testing.T) {
	withEachCipher(t, func(t *testing.T, s *bareServer) {
		for port := range uint16(1000) {
			s.port.take(s.sealed(kindProbe, padding[:]), socket.Path{Remote: netip.AddrPortFrom(home.Remote.Addr(), 1+port)})
			time.Sleep(time.Millisecond)
		}
		if sent := len(s.give(nil, home)); sent != 20 {
			t.Errorf("%d challenges in a second", sent)
		}
	})
}

func TestAClosedLaneTakesAndSendsNothing(t *testing.T) {
	withEachCipher(t, func(t *testing.T, s *bareServer) {
		s.prove(home)
		s.lane.Close()
		s.give(s.sealed(kindMessage, padding[:20]), home)
		s.expectSendingTo(socket.Path{})
		if s.messages != 0 || len(s.port.lanes) != 0 || s.port.counters.Lanes.Load() != 0 {
			t.Errorf("%d messages, %d lanes, and a gauge of %d", s.messages, len(s.port.lanes), s.port.counters.Lanes.Load())
		}
	})
}

func TestAWelcomeWithAShortKeyIsRefused(t *testing.T) {
	if _, err := Accept(&wirepb.Welcome{Features: []string{FeatureGCM}}, Owner{}); err == nil {
		t.Error("it was accepted")
	}
}
