package server_test

import (
	"context"
	"encoding/binary"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// middlebox is a client's network, which treats the lane's packets apart from QUIC's.
type middlebox struct {
	client.Network
	blockUp, blockDown, rebind atomic.Bool
	blockQUIC                  atomic.Bool // upwards
	// The rollover counters of the last packets.
	wrapsUp, wrapsDown atomic.Uint32
}

func isLanes(packet []byte) bool { return len(packet) > 12 && packet[0] == 0x80 }

func (m *middlebox) ListenUDP() (net.PacketConn, error) {
	conn, err := m.Network.ListenUDP()
	return &boxedSocket{PacketConn: conn, box: m}, err
}

type boxedSocket struct {
	net.PacketConn
	box     *middlebox
	rebound atomic.Pointer[net.PacketConn] // takes the place of the first
	closed  atomic.Bool
}

func (s *boxedSocket) current() net.PacketConn {
	if conn := s.rebound.Load(); conn != nil {
		return *conn
	}
	return s.PacketConn
}

func (s *boxedSocket) WriteTo(packet []byte, to net.Addr) (int, error) {
	if isLanes(packet) {
		s.box.wrapsUp.Store(binary.BigEndian.Uint32(packet[4:]))
		if s.box.blockUp.Load() {
			return len(packet), nil
		}
	} else if s.box.blockQUIC.Load() {
		return len(packet), nil
	}
	return s.current().WriteTo(packet, to)
}

func (s *boxedSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.current().ReadFrom(b)
		if err != nil || !isLanes(b[:n]) {
			return n, from, err
		}
		s.box.wrapsDown.Store(binary.BigEndian.Uint32(b[4:]))
		if s.box.rebind.Swap(false) {
			conn, err := s.box.Network.ListenUDP()
			if err != nil {
				return 0, nil, err
			}
			s.rebound.Store(&conn)
			if s.closed.Load() {
				_ = conn.Close()
			}
		} else if !s.box.blockDown.Load() {
			return n, from, nil
		}
	}
}

func (s *boxedSocket) SetReadDeadline(t time.Time) error { return s.current().SetReadDeadline(t) }
func (s *boxedSocket) SetReadBuffer(int) error           { return nil }
func (s *boxedSocket) SetWriteBuffer(int) error          { return nil }

func (s *boxedSocket) Close() error {
	s.closed.Store(true)
	_ = s.current().Close()
	return s.PacketConn.Close()
}

type loopback struct{}

func (loopback) ListenUDP() (net.PacketConn, error) { return net.ListenPacket("udp", "127.0.0.1:0") }

func (loopback) DialTCP(ctx context.Context, addr string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}

// outing is one player behind a middlebox, in a world that changes in every tick. It runs on either kind of time.
type outing struct {
	*middlebox
	t      *testing.T
	server *tactus.Server
	client *client.Client

	resting atomic.Bool
	truth   atomic.Pointer[testpb.Body]
}

func (o *outing) setUp(s *tactus.Server) {
	o.server = s
	s.AddWorld("arena", script{update: func(g *game) {
		for p := range g.Players() {
			body := g.bodies.Of(p)
			if !o.resting.Load() {
				body.Hp++
			}
			o.truth.Store(&testpb.Body{X: body.GetX(), Hp: body.GetHp()})
		}
	}}.constructor(new(record)), world.Config{})
}

// playUntil sends an input in each frame, and fails if snapshots, or the inputs' effects, stop for 1.5 s.
// It counts frames, so that a stall of the whole test is not taken for the lane's.
func (o *outing) playUntil(what string, done func() bool) {
	o.t.Helper()
	var tick, applied uint64
	var lastSnapshot, lastApplied int
	for frame := 0; frame < 30 || frame-min(lastSnapshot, lastApplied) > 10 || !done(); frame++ {
		must(o.t, o.client.Update())
		must(o.t, o.client.SendInput(&testpb.Move{Dx: 1}))
		time.Sleep(period)
		now := o.client.Stats()
		if now.Tick > tick {
			tick, lastSnapshot = now.Tick, frame
		}
		if now.Inputs-now.PendingInputs > applied {
			applied, lastApplied = now.Inputs-now.PendingInputs, frame
		}
		if frame-min(lastSnapshot, lastApplied) > 90 || frame > 3600 {
			o.t.Fatalf("waiting until %s, in frame %d: the last snapshot came in %d, and the last input was applied in %d", what, frame, lastSnapshot, lastApplied)
		}
	}
}

func (o *outing) onLane() bool  { return o.client.Stats().Lane && o.server.Stats().Lanes == 1 }
func (o *outing) offLane() bool { return !o.client.Stats().Lane && o.server.Stats().Lanes == 0 }

func (o *outing) expectConvergence() {
	o.resting.Store(true)
	for range 3600 {
		must(o.t, o.client.Update())
		time.Sleep(period)
		state, err := o.client.State()
		must(o.t, err)
		for _, m := range state["bodies"] {
			if got, want := m.(*testpb.Body), o.truth.Load(); got.GetHp() == want.GetHp() && got.GetX() == want.GetX() && o.client.Stats().PendingInputs == 0 {
				return
			}
		}
	}
	o.t.Errorf("the client never came to hold %v", o.truth.Load())
}

func (o *outing) run(addr string, transport client.Transport, fault laneFault) {
	o.blockUp.Store(fault.blockedAtFirst)
	var err error
	o.client, err = client.Connect(o.t.Context(), addr, client.Config{Transport: transport, Network: o.middlebox})
	must(o.t, err)
	defer o.client.Close()
	views := 0
	o.client.OnJoin(func(client.World) { views++ })
	must(o.t, o.client.Join(o.t.Context(), session.Target{Kind: "arena"}))
	if !fault.blockedAtFirst {
		o.playUntil("the lane works", o.onLane)
	}
	fault.happen(o)
	o.expectConvergence()
	expect(o.t, "views", views, 1)
}

type laneFault struct {
	blockedAtFirst bool
	happen         func(*outing)
}

func (o *outing) sitOut(block *atomic.Bool) {
	block.Store(true)
	o.playUntil("both ends have left the lane", o.offLane)
	block.Store(false)
	o.playUntil("both ends are on the lane", o.onLane)
}

var laneFaults = map[string]laneFault{
	"blocked from the start": {true, func(o *outing) { o.sitOut(&o.blockUp) }},
	"blocked for good":       {true, func(o *outing) { o.playUntil("it plays without", o.offLane) }},
	"blocked upwards":        {false, func(o *outing) { o.sitOut(&o.blockUp) }},
	"blocked downwards":      {false, func(o *outing) { o.sitOut(&o.blockDown) }},
	"rebound": {false, func(o *outing) {
		o.rebind.Store(true)
		o.playUntil("the port has changed", func() bool { return !o.rebind.Load() })
		o.playUntil("the lane works at the new port", o.onLane)
	}},
	"wrapped": {false, func(o *outing) {
		o.playUntil("both sequence numbers have wrapped", func() bool { return o.wrapsUp.Load() == 1 && o.wrapsDown.Load() == 1 })
		o.playUntil("the lane works after that", o.onLane)
		expect(o.t, "bad packets", o.server.Stats().Dropped["bad_lane_packet"], 0)
	}},
}

// eachLaneFault runs its cases all at once. They mostly sleep, and t.Parallel would allow only one for each core.
func eachLaneFault(t *testing.T, test func(*testing.T, client.Transport, laneFault)) {
	var all sync.WaitGroup
	for name, fault := range laneFaults {
		for _, transport := range []client.Transport{client.QUIC, client.WebSocket} {
			all.Go(func() { t.Run(name+" beside "+string(transport), func(t *testing.T) { test(t, transport, fault) }) })
		}
	}
	all.Wait()
}

func TestPlayGoesOnWhateverHappensToTheLane(t *testing.T) {
	eachLaneFault(t, func(t *testing.T, transport client.Transport, fault laneFault) {
		o := new(outing)
		tactustest.Run(t, tactustest.Config{Setup: o.setUp}, func(t *testing.T, s *tactustest.Server) {
			o.t, o.middlebox = t, &middlebox{Network: s.Network(tactustest.Link{Latency: 40 * time.Millisecond})}
			o.run(tactustest.Addr, transport, fault)
		})
	})
}

func TestPlayGoesOnWhateverHappensToTheLaneOnRealSockets(t *testing.T) {
	eachLaneFault(t, func(t *testing.T, transport client.Transport, fault laneFault) {
		o := &outing{t: t, middlebox: &middlebox{Network: loopback{}}}
		o.run(serveOnLoopback(t, o.setUp), transport, fault)
	})
}

func serveOnLoopback(t *testing.T, setUp func(*tactus.Server)) (addr string) {
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	setUp(server)
	ready, stopped := make(chan string, 1), make(chan error, 1)
	server.OnReady(func(at tactus.Listening) { ready <- at.Addr })
	go func() {
		stopped <- server.Serve(t.Context())
		close(ready)
	}()
	t.Cleanup(func() { must(t, <-stopped) })
	return <-ready
}
