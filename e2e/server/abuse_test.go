package server_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var abuseOnLoopback = flag.Int("abuse-on-loopback", 0, "run the abuse over real sockets too, at this tick rate; it needs Linux's 127.0.0.0/8")

const goodClients = 100

// siegeLimits are below the defaults, so that it takes less of the machine to exceed them.
var siegeLimits = session.Limits{PacketRate: 100, ConnectionRate: 1, MaxQueuedBytes: 256 << 10, HandshakeTimeout: 3 * time.Second}

// siege is a game with good clients in it, and every abuse on every transport at once.
type siege struct {
	addr     string
	commands atomic.Int64 // handled for those that flood reliably

	mu       sync.Mutex
	outcomes map[string]error
}

func siegeTransports() []client.Transport {
	return []client.Transport{client.QUIC, client.WebTransport, client.WebSocket}
}

// script has the first body change in every tick, so that each client gets a snapshot of each.
func (s *siege) script(tickRate int) script {
	large := &testpb.Note{Text: strings.Repeat(kilobyte, 30)}
	return script{
		world:  world.Config{TickRate: tickRate, Capacity: 2 * goodClients},
		update: func(g *game) { g.bodies.Get(1).Hp = uint32(g.Tick()) },
		start:  func(g *game) { g.bodies.Spawn(&testpb.Body{}) },
		note: func(_ *game, p *world.Player, _ *testpb.Note) error {
			p.Send(large)
			return nil
		},
		declare: func(g *game) {
			world.Handle(g.World, func(*world.Player, *testpb.Score) error { return nil })
			world.Handle(g.World, func(*world.Player, *testpb.Command) error {
				s.commands.Add(1)
				return nil
			})
		},
	}
}

// lay runs the abuses for so long, each from a network of its own.
func (s *siege) lay(ctx context.Context, d time.Duration, network func() client.Network) {
	ctx, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	s.outcomes = map[string]error{}
	var running sync.WaitGroup
	for _, kind := range siegeTransports() {
		for _, abuse := range abuses {
			a := &abuser{ctx: ctx, addr: s.addr, kind: transport.Kind(kind), network: network()}
			running.Go(func() {
				err := abuse.run(a)
				s.mu.Lock()
				defer s.mu.Unlock()
				s.outcomes[abuse.name+string(kind)] = err
			})
		}
	}
	running.Wait()
}

func (s *siege) expectEveryAbuseStopped(t *testing.T, d time.Duration, stats tactus.Stats) {
	t.Helper()
	for _, abuse := range abuses {
		for _, kind := range siegeTransports() {
			if got := fmt.Sprint(s.outcomes[abuse.name+string(kind)]); !strings.Contains(got, abuse.want) {
				t.Errorf("a client that %s over %s ended with %q, want %q", abuse.name, kind, got, abuse.want)
			}
		}
	}
	allowed := int64(3 * siegeLimits.PacketRate * int(2+d/time.Second))
	expectBetween(t, "reliable packets handled for the three that flood them", s.commands.Load(), allowed/2, allowed*11/10)
	expect(t, "closed for not reading", stats.Closed["overflow"], 3)
	expectBetween(t, "datagrams dropped", stats.Dropped["over_rate"], 1, 1<<30)
	expectBetween(t, "connections refused", stats.Dropped["address_rate"], 1, 1<<30)
}

func TestMisbehavingClientsAreStoppedAndCostAHundredGoodOnesNothing(t *testing.T) {
	const tickRate, duration = 10, 4 * time.Second
	siege := &siege{addr: tactustest.Addr}
	sc := siege.script(tickRate)
	sc.kit = withLimits(siegeLimits)
	play(t, sc, func(t *testing.T, s *stage) {
		good := make([]*tactustest.Player, goodClients)
		for i := range good {
			good[i] = s.login(client.Config{Name: "Good", Transport: siegeTransports()[i%3]})
			must(t, good[i].Join(session.Target{Kind: "arena"}))
			good[i].SetFrameRate(tickRate)
			good[i].OnFrame(func() { must(t, good[i].SendInput(&testpb.Move{})) })
		}
		s.Advance(time.Second / 4)
		ticks, heap, peak := s.Stats().Ticks, liveHeap(), int64(0)
		snapshots := make([]uint64, goodClients)
		for i, p := range good {
			snapshots[i] = p.Stats().Snapshots
		}

		done := make(chan struct{})
		go func() {
			defer close(done)
			siege.lay(t.Context(), duration, func() client.Network { return s.Network(tactustest.Link{Latency: time.Millisecond}) })
		}()
		for range 2 {
			s.Advance(duration/2 - period)
			peak = max(peak, liveHeap()-heap)
			s.Advance(period)
		}

		expect(t, "ticks", s.Stats().Ticks-ticks, uint64(tickRate*duration/time.Second))
		for i, p := range good {
			expect(t, "a good client's snapshots", p.Stats().Snapshots-snapshots[i], s.Stats().Ticks-ticks)
		}
		expectEvents(t, s.seen("drop Good", "leave Good"))
		expectBetween(t, "the heap's growth, the abusers' own included", peak, 0, 16<<20)
		t.Logf("the heap grew by %d KiB", peak>>10)
		expect(t, "the log", s.Log(), "")
		<-done
		siege.expectEveryAbuseStopped(t, duration, s.Stats())
	})
}

// loopbackHost is a client with a loopback address of its own.
type loopbackHost struct{ ip netip.Addr }

func (h loopbackHost) ListenUDP() (net.PacketConn, error) {
	return net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(h.ip, 0)))
}

func (h loopbackHost) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	dialer := net.Dialer{LocalAddr: net.TCPAddrFromAddrPort(netip.AddrPortFrom(h.ip, 0))}
	return dialer.DialContext(ctx, "tcp", addr)
}

// How many ticks are lost depends on the machine, so this reports them beside those of a quiet time.
func TestMisbehavingClientsAreStoppedOnRealSockets(t *testing.T) {
	tickRate := *abuseOnLoopback
	if tickRate == 0 {
		t.Skip("run it with -abuse-on-loopback 60")
	}
	const duration = 12 * time.Second
	siege, events := new(siege), new(record)
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Limits: siegeLimits, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	sc := siege.script(tickRate)
	server.AddWorld("arena", sc.constructor(events), sc.world)
	ready := make(chan string, 1)
	server.OnReady(func(at tactus.Listening) { ready <- at.Addr })
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		defer close(ready)
		expect(t, "Serve", server.Serve(t.Context()), nil)
	})
	siege.addr = <-ready

	ip := netip.MustParseAddr("127.0.1.0")
	network := func() client.Network {
		ip = ip.Next()
		return loopbackHost{ip}
	}
	good := make([]*client.Client, goodClients)
	for i := range good {
		c, err := client.Connect(t.Context(), siege.addr, client.Config{Name: "Good", Transport: siegeTransports()[i%3], Network: network()})
		must(t, err)
		must(t, c.Join(t.Context(), session.Target{Kind: "arena"}))
		good[i] = c
		running.Go(func() {
			defer c.Close()
			for frames := time.Tick(time.Second / time.Duration(tickRate)); c.Update() == nil && t.Context().Err() == nil; <-frames {
				_ = c.SendInput(&testpb.Move{}) // Update reports an end
			}
		})
	}

	measure := func(what string, during func()) {
		before, snapshots := server.Stats(), make([]uint64, goodClients)
		for i, c := range good {
			snapshots[i] = c.Stats().Snapshots
		}
		halfWay := make(chan int64, 1)
		time.AfterFunc(duration/2, func() { halfWay <- liveHeap() })
		during()
		after, fewest := server.Stats(), ^uint64(0)
		for i, c := range good {
			fewest = min(fewest, c.Stats().Snapshots-snapshots[i])
		}
		t.Logf("%s: %d ticks, %d dropped; each good client got at least %d snapshots; the heap was %d MiB half way, and %d MiB after",
			what, after.Ticks-before.Ticks, after.DroppedTicks-before.DroppedTicks, fewest, <-halfWay>>20, liveHeap()>>20)
	}
	measure("quiet", func() { time.Sleep(duration) })
	measure("abuse", func() { siege.lay(t.Context(), duration, network) })
	t.Log(server.Stats().Closed, server.Stats().Dropped)
	expectEvents(t, events.seen("drop Good", "leave Good"))
	siege.expectEveryAbuseStopped(t, duration, server.Stats())
}
