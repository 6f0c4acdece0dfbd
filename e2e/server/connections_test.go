package server_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"go.uber.org/goleak"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// actors counts the live actors, which have no goroutine while they are idle.
func (s *stage) actors() (count int) {
	for _, bucket := range s.ActorSystem().ProcessRegistry.LocalPIDs.LocalPIDs {
		count += bucket.Count()
	}
	return count
}

// crowd joins many clients at once. Nothing runs their frames.
func (s *stage) crowd(count int) []*client.Client {
	s.t.Helper()
	clients, errs := make([]*client.Client, count), make([]error, count)
	must(s.t, s.Await(func(ctx context.Context) error {
		var joining sync.WaitGroup
		for i := range clients {
			config := client.Config{Transport: s.transport, Network: s.Network(tactustest.Link{})}
			joining.Go(func() {
				if clients[i], errs[i] = client.Connect(ctx, tactustest.Addr, config); errs[i] == nil {
					errs[i] = clients[i].Join(ctx, session.Target{Kind: "arena"})
				}
			})
		}
		joining.Wait()
		return errors.Join(errs...)
	}))
	return clients
}

func TestClosing200ConnectionsDuringABroadcastGives200Leaves(t *testing.T) {
	play(t, script{world: world.Config{Capacity: 200}, table: world.TableConfig[*testpb.Body]{Visibility: world.OwnerOnly}}, func(t *testing.T, s *stage) {
		clients := s.crowd(200)
		s.inTick(func(g *game) {
			for i, c := range clients {
				go c.Close()
				if g.Broadcast(&testpb.Note{}); i%50 == 0 {
					time.Sleep(time.Microsecond) // as long as a close takes to arrive
				}
			}
		})
		s.Advance(3 * time.Second)
		expect(t, "leaves", len(s.seen("leave Guest: closed")), 200)
		s.expectGauges(0, 1, 0)
	})
}

func TestClosedConnectionsLeaveNoGoroutineOrActorBehind(t *testing.T) {
	playOnEachTransport(t, script{world: world.Config{Standing: 1, TickRate: 10}}, func(t *testing.T, s *stage) {
		running, actors := goleak.IgnoreCurrent(), s.actors()
		for i, c := range s.crowd(20) {
			if i%2 == 0 {
				s.inTick(func(g *game) { g.Player(c.Identity().ID).Kick("Bye") })
			} else {
				c.Close()
			}
		}
		s.Advance(5 * time.Second)
		s.expectGauges(0, 1, 0)
		expect(t, "sessions that linger after a kick", s.Stats().Sessions, 10)
		expect(t, "closes", fmt.Sprint(s.Stats().Closed), "map[closed:10 kicked:10]")
		s.Advance(30 * time.Second)
		expect(t, "sessions", s.Stats().Sessions, 0)
		expect(t, "actors", s.actors(), actors)
		goleak.VerifyNone(t, running)
	})
}

func kickAfterAPacket(g *game) {
	ann := g.player("Ann")
	ann.Send(&testpb.Note{Text: kilobyte + kilobyte + kilobyte})
	ann.Kick("Cheating")
}

func TestAKickedClientGetsItsPacketAndThenTheReasonOnABadLink(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		ann.SetLink(badLink)
		ann.SetFrameRate(0)
		s.inTick(kickAfterAPacket)
		s.Advance(8 * time.Second)

		expectCause(t, ann.Update(), session.Kicked, "Cheating")
		expect(t, "packets", len(tactustest.Received[*testpb.Note](ann)), 1)
		expectEvents(t, s.seen("leave"), "leave Ann: kicked")
		s.expectGauges(0, 1, 0)
	})
}

func TestAKickedClientThatReadsItsSocketLateGetsItsPacketAndThenTheReason(t *testing.T) {
	playOnEachTransport(t, script{}, func(t *testing.T, s *stage) {
		ann := s.seat("Ann")
		s.inTick(func(g *game) { g.Broadcast(&testpb.Note{}) }) // the puppet's reader stops at this one
		s.inTick(kickAfterAPacket)
		s.Advance(1500 * time.Millisecond)
		ann.read(ann.frames)
		expect(t, "packets", len(ann.notes), 2)
		expectCause(t, ann.cause, session.Kicked, "Cheating")
	})
}

func TestTenThousandTicksOfReliableTrafficUseOneStream(t *testing.T) {
	play(t, script{world: world.Config{TickRate: 1000}, update: func(g *game) { g.Broadcast(&testpb.Note{}) }}, func(t *testing.T, s *stage) {
		socket, err := s.Network(tactustest.Link{}).ListenUDP()
		must(t, err)
		conn, err := quic.Dial(t.Context(), socket, net.UDPAddrFromAddrPort(netip.MustParseAddrPort(tactustest.Addr)),
			&tls.Config{NextProtos: []string{"tactus"}, InsecureSkipVerify: true},
			&quic.Config{EnableDatagrams: true})
		must(t, err)
		stream, err := conn.OpenStream()
		must(t, err)
		_, err = stream.Write(frames(hello(wire.Version, "Ann"), joinArena()))
		must(t, err)

		for r, packets := bufio.NewReader(stream), 0; packets < 10_000; {
			message, err := wire.ReadFrame(r, wire.MaxServerFrame)
			must(t, err)
			if wire.Kind(message[0]) != wire.KindPacket {
				continue
			}
			if packets++; packets%100 == 0 {
				_, err = stream.Write(frames(message))
				must(t, err)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), period)
		defer cancel()
		_, twoWay := conn.AcceptStream(ctx)
		_, oneWay := conn.AcceptUniStream(ctx)
		expect(t, "waiting for another stream", twoWay, context.DeadlineExceeded)
		expect(t, "waiting for a one-way stream", oneWay, context.DeadlineExceeded)
		expect(t, "packets from the client", len(s.seen("note")), 100)
		must(t, conn.CloseWithError(0, ""))
	})
}
