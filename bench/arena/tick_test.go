package arena

import (
	"encoding/binary"
	"log/slog"
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/internal/crew"
	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// BenchmarkWarmTick measures the server's side of one tick of one full world, with no
// socket or actor: every player's ack and input, the game, and every player's snapshot.
// With -cpu 1,2 it shows what a second core gains.
func BenchmarkWarmTick(b *testing.B) {
	large, err := Find("field:1000")
	must(b, err)
	for _, scenario := range append(Scenarios(), large) {
		name := scenario.Name
		if scenario == large {
			name = large.String()
		}
		b.Run(name, func(b *testing.B) {
			r := newRig(b, scenario, nil)
			for range 10 * TickRate {
				r.serve(b)
				r.answer(b)
			}
			var sent int
			var allocations uint64
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			b.ReportAllocs()
			for b.Loop() {
				r.serve(b)
				b.StopTimer()
				runtime.ReadMemStats(&after)
				allocations += after.Mallocs - before.Mallocs
				sent += r.answer(b)
				runtime.ReadMemStats(&before)
				b.StartTimer()
			}
			b.ReportMetric(float64(allocations)/float64(b.N), "allocs/tick") // allocs/op is rounded down
			b.ReportMetric(float64(sent)/float64(b.N*scenario.Players), "B/snapshot")
		})
	}
}

// maxDecoding is how many clients keep a copy of their view. More would fill the caches that the server is measured with.
const maxDecoding = 200

// rig is a world and its clients, stepped by hand.
type rig struct {
	world *sim.World
	game  *game
	peers []*peer
	now   time.Time
}

func newRig(b *testing.B, s Scenario, newJournal func(string) sim.Journal) *rig {
	r := &rig{now: time.Unix(1, 0)}
	kind := &sim.Kind{
		Name: s.Name, TickRate: TickRate, SnapshotRate: TickRate, Bandwidth: 256 << 10, Capacity: s.Players, EmptyTimeout: time.Minute,
		NewGame: func(w *sim.World) sim.Game {
			r.game = s.newGame((*world.World)(w)).(*game)
			return r.game
		},
		NewJournal: newJournal,
	}
	w, err := sim.New(sim.Config{Kind: kind, Log: slog.Default(), Counters: new(stats.Counters), Workers: new(crew.Crew)})
	must(b, err)
	r.world = w
	w.Record()
	must(b, w.Start(r.now))
	for i := range s.Players {
		p, name := &peer{b: b, random: rand.New(rand.NewPCG(1, uint64(i)))}, "bot-"+strconv.Itoa(i)
		if refusal := w.Join(sim.Seat{Identity: session.Identity{ID: name, Name: name}}); refusal != nil {
			b.Fatal(refusal)
		}
		p.player, p.skims = w.Find(name), i >= maxDecoding
		w.Connect(p.player, p, p, 1)
		r.peers = append(r.peers, p)
	}
	return r
}

// serve is the server's part of a tick.
func (r *rig) serve(b *testing.B) {
	for _, p := range r.peers {
		if p.report != nil {
			report, err := wire.ParseReport(p.report[1:])
			must(b, err)
			must(b, r.world.Report(p.player, report))
		}
	}
	r.now = r.now.Add(time.Second / TickRate)
	r.world.Tick(r.now, 0)
}

// answer is the clients' part. It returns how many bytes they got.
func (r *rig) answer(b *testing.B) (size int) {
	for _, p := range r.peers {
		size += p.receive()
		if p.copy.Tick+TickRate < r.world.Ticks() {
			b.Fatalf("a client is at tick %d of %d", p.copy.Tick, r.world.Ticks())
		}
		p.prepareReport()
	}
	return size
}

// peer is a client on a perfect link.
type peer struct {
	sim.Peer // nil: the workload calls no other method
	sim.Screen

	b      *testing.B
	player *sim.Player
	frames []byte
	copy   *replica.Copy
	skims  bool // it acknowledges snapshots without applying them

	random    *rand.Rand
	untilTurn int
	input     wire.Input
	report    []byte
}

func (p *peer) HasDatagrams() bool         { return true }
func (p *peer) Behind() bool               { return false }
func (p *peer) Close(cause *session.Error) { p.b.Fatal(cause) }

func (p *peer) Send(view []byte) {
	control, err := wire.ParseControl(view[1:])
	must(p.b, err)
	p.copy, err = replica.NewCopy(control.GetView())
	must(p.b, err)
	p.frames = make([]byte, 0, 64<<10)
}

func (p *peer) SendSnapshot(stream, datagrams []byte) {
	p.frames = append(append(p.frames, stream...), datagrams...)
}

func (p *peer) receive() (size int) {
	for rest := p.frames; len(rest) > 0; {
		length, n := binary.Uvarint(rest)
		message := rest[n:][:length]
		switch changes := wire.Kind(message[0]) == wire.KindChanges; {
		case p.skims && changes:
		case p.skims:
			r := wire.NewReader(message[1:])
			r.Varint() // the view
			p.copy.Ack, p.copy.Tick = wire.Ack{Newest: r.Varint(), Applied: math.MaxUint32}, r.Varint()
		case changes:
			must(p.b, p.copy.ApplyChanges(message[1:]))
		default:
			must(p.b, p.copy.ApplySnapshot(message[1:]))
		}
		size, rest = size+len(message), rest[n+len(message):]
	}
	p.frames = p.frames[:0]
	return size
}

func (p *peer) prepareReport() {
	if p.untilTurn--; p.untilTurn <= 0 {
		sin, cos := math.Sincos(p.random.Float64() * 2 * math.Pi)
		payload, err := proto.Marshal(&pb.Move{Dx: float32(cos), Dy: float32(sin)})
		must(p.b, err)
		p.input.Payload, p.untilTurn = payload, TickRate/2+p.random.IntN(TickRate+1)
	}
	p.input.Number++
	p.input.Seen = wire.Moment(p.copy.Tick * wire.MomentsPerTick)
	p.report = wire.AppendReport(nil, 1, p.copy.Ack, []wire.Input{p.input}) // the world keeps these bytes
}

// must is no test helper, since marking one costs more than the calls that it checks.
func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}
