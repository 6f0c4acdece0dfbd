package server_test

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestStatsMetricsAndTheInspectorShowWhoIsOnTheLane(t *testing.T) {
	playOnEachTransport(t, script{world: oneStanding}, func(t *testing.T, s *stage) {
		ann, bob := s.Join("arena", "Ann"), s.login(client.Config{Name: "Bob", NoLane: true})
		must(t, bob.Join(session.Target{Kind: "arena"}))
		s.Advance(time.Second)
		players := s.inspect("").Contents.Players
		expect(t, "in the inspector", [2]bool{players[0].Lane, players[1].Lane}, [2]bool{true, false})
		expect(t, "at the clients", [2]bool{ann.Stats().Lane, bob.Stats().Lane}, [2]bool{true, false})
		expect(t, "in Stats and the metrics", [2]int{s.Stats().Lanes, int(s.metric("tactus_lanes"))}, [2]int{1, 1})

		s.cut(ann, 2*time.Second)
		expect(t, "fallbacks", s.metric("tactus_lane_fallbacks_total"), 1)
		s.Until("she is back on the lane", func() bool { return s.Stats().Lanes == 1 })
		s.expectNobodyLeft(ann, bob)
		expect(t, "lanes at the end", s.Stats().Lanes, 0)
	})
}

func TestAServerCanTurnTheLaneOff(t *testing.T) {
	play(t, script{kit: tactustest.Config{Server: tactus.Config{NoLane: true}}}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.Advance(time.Second)
		s.Settle()
		expect(t, "on the lane", ann.Stats().Lane, false)
		expectEvents(t, s.greet(&wirepb.Hello{Features: []string{lane.FeatureGCM}}).welcome.GetFeatures())
	})
}

func TestTheWelcomeSaysWhereTheLaneIs(t *testing.T) {
	for _, c := range []struct {
		server tactus.Config
		over   client.Transport
		want   string
	}{
		{tactus.Config{}, client.WebSocket, ""},
		{tactus.Config{TrustedProxies: []string{"10.0.0.1"}}, client.QUIC, ""},
		{tactus.Config{TrustedProxies: []string{"10.0.0.1"}}, client.WebSocket, ":4433"},
		{tactus.Config{LaneAddr: "udp.game.example:443"}, client.QUIC, "udp.game.example:443"},
	} {
		play(t, script{kit: tactustest.Config{Server: c.server, Transport: c.over}}, func(t *testing.T, s *stage) {
			expect(t, "the address", s.greet(&wirepb.Hello{Features: []string{lane.FeatureGCM}}).welcome.GetLane().GetAddress(), c.want)
		})
	}
}

// runLane returns the working lane of a puppet's welcome, and the messages that come on it.
func (p *puppet) runLane() (*lane.Client, <-chan []byte) {
	t, messages := p.s.t, make(chan []byte, 1000)
	ln, err := lane.Accept(p.welcome, lane.Owner{Counters: new(stats.Counters), Receive: func(m []byte) { messages <- bytes.Clone(m) }})
	must(t, err)
	socket, server, err := transport.DialLane(t.Context(), "", p.conn.RemoteAddr(), p.s.Network(linkUp))
	must(t, err)
	go ln.Run(socket, server)
	t.Cleanup(ln.Close)
	p.s.Advance(period)
	return ln, messages
}

func TestAClientWithoutGCMOrQUICGetsDatagrams(t *testing.T) {
	play(t, script{kit: overWebSocket}, func(t *testing.T, s *stage) {
		ann := s.greet(&wirepb.Hello{Features: []string{lane.FeatureCM}})
		expectEvents(t, ann.welcome.GetFeatures(), lane.FeatureCM)
		ln, messages := ann.runLane()
		ann.send(joinArena())
		ann.run(20 * period)
		ln.Send(lane.Packets, wire.AppendUnreliablePacket(nil, 1, packet(&testpb.Note{Number: 7})))
		ann.run(3 * period)
		expectEvents(t, s.seen("note"), "note 7")
		expect(t, "what came on the lane", wire.Kind((<-messages)[0]), wire.KindSnapshot)
	})
}

func TestAResumeGetsFreshKeysAndEndsTheOldLane(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		both := []string{lane.FeatureCM, lane.FeatureGCM}
		first := s.greet(&wirepb.Hello{Features: both})
		old, _ := first.runLane()
		hello := resumeOf(first.welcome)
		hello.Features = both
		second := s.greet(hello)
		expectEvents(t, second.welcome.GetFeatures(), lane.FeatureGCM)
		keys := map[string]bool{}
		for _, terms := range []*wirepb.Lane{first.welcome.GetLane(), second.welcome.GetLane()} {
			keys[string(terms.GetClientKey())], keys[string(terms.GetServerKey())] = true, true
		}
		expect(t, "different keys", len(keys), 4)

		s.Advance(3 * time.Second)
		before := s.Stats().Dropped["bad_lane_packet"]
		old.Send(lane.State, []byte{byte(wire.KindPing), 1})
		s.Advance(time.Millisecond)
		expect(t, "packets of the old lane that were dropped", s.Stats().Dropped["bad_lane_packet"]-before, 1)
	})
}

func TestTheLaneHasTheRulesOfTheConnection(t *testing.T) {
	for code, send := range map[session.Code]func(*stage, *lane.Client){
		session.ProtocolError: func(_ *stage, ln *lane.Client) { ln.Send(lane.State, joinArena()) },
		session.OverLimit: func(s *stage, ln *lane.Client) {
			for range 5000 {
				ln.Send(lane.State, wire.AppendReport(nil, 1, wire.Ack{}, nil))
			}
			s.Advance(period)
		},
	} {
		play(t, script{kit: withLimits(session.Limits{PacketRate: 100})}, func(t *testing.T, s *stage) {
			eve := s.greet(&wirepb.Hello{Features: []string{lane.FeatureGCM}})
			ln, _ := eve.runLane()
			send(s, ln)
			eve.run(3 * period)
			expectCause(t, eve.cause, code)
		})
	}
}

func TestALaneDoesNotHideADeadWebSocket(t *testing.T) {
	play(t, script{kit: overWebSocket}, func(t *testing.T, s *stage) {
		ann := s.greet(&wirepb.Hello{Features: []string{lane.FeatureGCM}})
		ln, _ := ann.runLane()
		for range 9 * 10 {
			ln.Send(lane.State, wire.AppendReport(nil, 1, wire.Ack{}, nil))
			s.Advance(100 * time.Millisecond)
		}
		expect(t, "connections lost", s.Stats().Closed["lost"], 1)
	})
}

func TestALaneDoesNotHideADeadQUICConnection(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		box := &middlebox{Network: s.Network(linkUp)}
		ann, err := client.Connect(t.Context(), tactustest.Addr, client.Config{Transport: client.QUIC, Network: box, ReconnectTimeout: -1})
		must(t, err)
		defer ann.Close()
		s.Advance(20 * time.Second)
		expect(t, "on the lane, and pinged there", ann.Stats().Lane && ann.Err() == nil, true)
		box.blockQUIC.Store(true)
		s.Advance(11 * time.Second)
		expect(t, "connections lost", s.Stats().Closed["lost"], 1)
		expect(t, "the client has noticed", ann.Err() != nil, true)
	})
}

func TestAFloodOfFalseLanePacketsIsCountedAndDisturbsNobody(t *testing.T) {
	play(t, script{start: spawn(1), update: stampAll}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.Advance(time.Second)
		socket, err := s.Network(linkUp).ListenUDP()
		must(t, err)
		server, before := net.UDPAddrFromAddrPort(netip.MustParseAddrPort(tactustest.Addr)), ann.Stats().Snapshots
		for range 60 {
			for size := range 200 {
				_, err := socket.WriteTo(bytes.Repeat([]byte{0x80}, 1+size), server)
				must(t, err)
			}
			s.Advance(period)
		}
		expect(t, "counted", s.Stats().Dropped["bad_lane_packet"], 60*200)
		expectBetween(t, "snapshots meanwhile", ann.Stats().Snapshots-before, 59, 61)
		must(t, socket.SetReadDeadline(time.Now().Add(time.Second)))
		_, _, err = socket.ReadFrom(make([]byte, 1500))
		expectError(t, err, "timeout")
	})
}

const megabit = 125_000

var bottleneck = tactustest.Link{Latency: 20 * time.Millisecond, Bandwidth: megabit, Queue: 5 * time.Second}

// throughABottleneck gives a test a player whose snapshots alone would overfill the link that she has just got.
func throughABottleneck(t *testing.T, test func(t *testing.T, s *stage, ann *tactustest.Player, age func() time.Duration)) {
	sc := script{world: world.Config{Bandwidth: 4 * megabit}, start: spawn(600), update: func(g *game) {
		for _, body := range g.bodies.All() {
			body.X, body.Y = 2000*g.Rand().Float32(), 2000*g.Rand().Float32()
		}
	}}
	for _, sc.kit.Transport = range []client.Transport{client.QUIC, client.WebSocket} {
		t.Run(string(sc.kit.Transport), func(t *testing.T) {
			play(t, sc, func(t *testing.T, s *stage) {
				ann := s.Join("arena", "Ann")
				s.Advance(time.Second)
				before := ann.Stats().BytesReceived
				s.Advance(time.Second)
				expectBetween(t, "bytes a second on a wide link", ann.Stats().BytesReceived-before, megabit, 5*megabit)
				ann.SetLink(bottleneck)
				test(t, s, ann, func() time.Duration { return time.Duration(s.game().Tick()-ann.Stats().Tick) * period })
				expect(t, "on the lane", ann.Stats().Lane, true)
			})
		})
	}
}

var kilobyteNote = &testpb.Note{Text: strings.Repeat("a", 1000)}

func TestThroughABottleneckSnapshotsStayFreshAndTheStreamGetsItsShare(t *testing.T) {
	const notesPerSecond, seconds = 50, 15
	throughABottleneck(t, func(t *testing.T, s *stage, ann *tactustest.Player, age func() time.Duration) {
		var ages []time.Duration
		sent, backlog, before := 0, 0, ann.Stats().BytesReceived
		for frame := range seconds * 60 {
			s.inTick(func(g *game) {
				for ; sent < frame*notesPerSecond/60; sent++ {
					g.player("Ann").Send(kilobyteNote)
				}
			})
			if frame >= 5*60 {
				ages = append(ages, age())
				backlog = max(backlog, sent-len(tactustest.Received[*testpb.Note](ann)))
			}
		}
		slices.Sort(ages)
		rate := int(ann.Stats().BytesReceived-before) / seconds
		t.Logf("age: median %v, worst %v; %d notes behind at most; %d bytes a second", ages[len(ages)/2], slices.Max(ages), backlog, rate)
		expectBetween(t, "the median age of what she sees", ages[len(ages)/2], 0, 200*time.Millisecond)
		expectBetween(t, "the worst age", slices.Max(ages), 0, 500*time.Millisecond)
		expectBetween(t, "the most notes on their way", backlog, 0, notesPerSecond/2)
		expectBetween(t, "bytes a second", rate, megabit*2/3, megabit)
	})
}

func TestThroughABottleneckALargeTransferAndSnapshotsBothGoOn(t *testing.T) {
	const notes = 1000 // 8 s of the link
	throughABottleneck(t, func(t *testing.T, s *stage, ann *tactustest.Player, age func() time.Duration) {
		s.Advance(3 * time.Second)
		s.inTick(func(g *game) {
			for range notes {
				g.player("Ann").Send(kilobyteNote)
			}
		})
		began, worst := time.Now(), time.Duration(0)
		s.Until("the transfer is done", func() bool {
			worst = max(worst, age())
			return len(tactustest.Received[*testpb.Note](ann)) == notes
		})
		t.Logf("it took %v, and the worst age was %v", time.Since(began), worst)
		expectBetween(t, "its time", time.Since(began), 8*time.Second, 16*time.Second)
		expectBetween(t, "the worst age of what she sees", worst, 0, 1500*time.Millisecond)
	})
}
