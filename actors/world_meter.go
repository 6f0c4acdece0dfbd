package actors

import (
	"context"
	"runtime/pprof"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
)

// worldMeter times a world's deliveries, and is the admin port's way to the world.
//
// watchdog.go notices a delivery that does not end, and world_visits.go has what an operator asks.
type worldMeter struct {
	// These are set once the world has started.
	world  *worldActor // from other goroutines, only for its handle and its config's kind
	kind   *stats.KindMeter
	labels context.Context
	dog    watchdog
	visitors

	// These belong to the world.
	late    time.Duration // of the tick under way
	dropped int
	packet  string // the declared type of the packet under way, if any
	second  admin.Second

	mu                  sync.Mutex
	history             []admin.Second
	players, spectators int
}

// begin starts to time a delivery. It returns zero for a message that runs no game code, or that may block.
func (m *worldMeter) begin(message any) time.Time {
	if m.world == nil {
		pprof.SetGoroutineLabels(context.Background()) // not those of the world that woke this one
		return time.Time{}
	}
	pprof.SetGoroutineLabels(m.labels)
	m.packet = ""
	var in string
	switch message := message.(type) {
	case *datagram:
		if message.kind == wire.KindReport {
			return time.Time{}
		}
		in = m.handlerOf(message.packet)
	case *tick:
		now := m.dog.watch("a tick")
		m.late, m.dropped = max(0, now.Sub(message.due)), message.dropped // the ticker reuses it before measure runs
		return now
	case *frame:
		in = m.handlerOf(message.packet)
	case *join:
		in = "a join"
	case *leave, *decline:
		in = "a leave"
	case *connect:
		in = "a drop or a return"
	case proto.Message:
		in = "a message"
	default:
		return time.Time{}
	}
	return m.dog.watch(in)
}

func (m *worldMeter) handlerOf(packet wire.Packet) string {
	if m.packet = m.world.core.Handlers().Packets[packet.Type].Name(); m.packet == "" {
		return "a packet"
	}
	return m.packet
}

// measure follows every message, with what begin returned.
func (a *worldActor) measure(message any, began time.Time) {
	m := &a.handle.meter
	if !began.IsZero() {
		defer m.dog.release()
	}
	switch message := message.(type) {
	case *actor.Started:
		if a.phase != finished {
			m.attach(a)
		}
	case *tick:
		if m.world != nil && a.phase == running {
			now := time.Now()
			m.ticked(now, now.Sub(began))
			m.admitVisitor(now)
		}
	case *frame, *datagram:
		if m.packet != "" {
			a.node.monitor.timeHandler(a.config.Kind.Name, m.packet, time.Since(began))
		}
	case *saved:
		m.reportSave(message.err)
	case *actor.Stopped:
		a.node.monitor.worlds.Delete(a.handle)
		m.dog.stop()
	}
}

func (m *worldMeter) attach(a *worldActor) {
	address := a.handle.address.String()
	m.world, m.kind = a, a.node.monitor.meters.Kinds.Of(a.config.Kind.Name)
	m.labels = pprof.WithLabels(context.Background(), pprof.Labels(worldLabel, address))
	m.dog.log, m.dog.stacks, m.dog.label, m.dog.name = a.core.Log(), &a.node.monitor.stacks, worldLabel, address
	m.visits = make(chan func())
	a.node.monitor.worlds.Store(a.handle, nil)
}

func (m *worldMeter) ticked(now time.Time, took time.Duration) {
	m.kind.Tick.Observe(took)
	m.kind.Lateness.Observe(m.late)
	s := &m.second
	if at := uint32(now.Unix()); at != s.At {
		m.endSecond()
		*s = admin.Second{At: at}
	}
	s.Ticks++
	s.Dropped += uint32(m.dropped)
	s.MeanMs += (milliseconds(took) - s.MeanMs) / float32(s.Ticks)
	s.MaxMs, s.LateMs = max(s.MaxMs, milliseconds(took)), max(s.LateMs, milliseconds(m.late))
}

func (m *worldMeter) endSecond() {
	var traffic replica.Traffic
	for _, p := range m.world.core.Everyone() {
		if traffic.Add(p.Viewer().TakeTraffic()); !p.Away() {
			m.kind.RTT.Observe(p.RTT())
		}
	}
	m.kind.SnapshotBytes.Add(traffic.Bytes)
	m.kind.Applied.Add(traffic.Applied)
	m.kind.Lost.Add(traffic.Lost)
	m.second.Bytes = uint32(traffic.Bytes)
	listing := m.world.core.Listing()

	m.mu.Lock()
	defer m.mu.Unlock()
	m.players, m.spectators = listing.Players, listing.Spectators
	if m.history == nil {
		m.history = make([]admin.Second, 0, admin.History)
		return // no second has begun yet
	}
	if len(m.history) == admin.History {
		m.history = slices.Delete(m.history, 0, 1)
	}
	m.history = append(m.history, m.second)
}

// Status is part of [admin.World].
func (m *worldMeter) Status(seconds int) admin.Status {
	h, kind := m.world.handle, m.world.config.Kind
	s := admin.Status{
		Kind: kind.Name, Key: h.address.Key, TickRate: kind.TickRate, Capacity: kind.Capacity, Saved: kind.Saved,
		Mailbox: h.mailbox.UserMessageCount(), Stuck: m.dog.finding(),
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s.Players, s.Spectators = m.players, m.spectators
	s.History = append([]admin.Second{}, m.history[max(0, len(m.history)-seconds):]...)
	return s
}

func milliseconds(d time.Duration) float32 { return float32(d.Microseconds()) / 1000 }
