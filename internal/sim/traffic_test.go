package sim_test

import (
	"log/slog"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/journal"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func fairKind() *sim.Kind {
	return &sim.Kind{
		Name: "fair", Version: 3, NewGame: func(w *sim.World) sim.Game { return newFair((*world.World)(w)) },
		TickRate: 60, SnapshotRate: 30, Bandwidth: 64 << 10, Capacity: 4, MaxSpectators: 1, EmptyTimeout: time.Minute, Saved: true,
	}
}

func newWorld(t testing.TB, config sim.Config) *sim.World {
	config.Key, config.Standing, config.Log, config.Counters = "1", true, slog.New(slog.DiscardHandler), new(stats.Counters)
	w, err := sim.New(config)
	must(t, err)
	return w
}

// tape is a recording in memory.
type tape []journal.Block

func (t *tape) Write(b journal.Block)             { *t = append(*t, b) }
func (*tape) Close()                              {}
func (t *tape) Len() int                          { return len(*t) }
func (t *tape) Header(i int) journal.Block        { return (*t)[i] }
func (t *tape) Read(i int) (journal.Block, error) { return (*t)[i], nil }

// traffic stands for all that is around a world, and makes random deliveries to it.
type traffic struct {
	t      testing.TB
	w      *sim.World
	random *rand.Rand
	now    time.Time
	posted []*post.Letter
	inputs uint64
}

// recordFair returns the recording of a random life, with extra checkpoints between any two deliveries.
func recordFair(t testing.TB, seed uint64, deliveries int) tape {
	var recording tape
	kind := fairKind()
	kind.SnapshotRate, kind.Detailed = 60>>(seed%2), seed%4 == 3
	kind.NewJournal = func(string) sim.Journal { return &recording }
	tr := &traffic{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1_700_000_000, 0)}
	tr.w = newWorld(t, sim.Config{
		Kind: kind, Host: tr, Seed: [32]byte{byte(seed)}, Target: &storagepb.Target{Params: post.Pack(&testpb.Note{Text: "spring"})},
	})
	tr.w.Record()
	must(t, tr.w.Start(tr.now))
	for range deliveries {
		if tr.deliver(); tr.random.IntN(deliveries/6) == 0 {
			tr.w.RecordCheckpoint()
		}
	}
	tr.w.Stop(seed%3 == 0)
	if tr.w.Ended() {
		tr.w.Vacate(&session.Error{Code: session.WorldEnded, Reason: "Over"})
	}
	tr.w.CloseRecording()
	return recording
}

func (tr *traffic) deliver() {
	everyone := tr.w.Everyone()
	switch n := tr.random.IntN(100); {
	case n < 20:
		dropped := tr.random.IntN(20) / 19 * tr.random.IntN(30)
		tr.now = tr.now.Add(time.Duration(tr.random.IntN(30_000_000)))
		tr.w.Tick(tr.now, dropped)
	case n < 24:
		tr.answerLetter()
	case n < 27:
		tr.sendLetter()
	case n < 33 || len(everyone) == 0:
		identity := tr.identity()
		if tr.w.Join(sim.Seat{Identity: identity, Spectator: n%4 == 0, RTT: tr.rtt()}) == nil {
			tr.w.Connect(tr.w.Find(identity.ID), deaf{}, deaf{}, 1)
		}
	default:
		tr.act(everyone[tr.random.IntN(len(everyone))])
	}
}

func (tr *traffic) identity() session.Identity {
	id := strconv.Itoa(tr.random.IntN(8))
	return session.Identity{ID: id, Name: "Player " + id, Attributes: map[string]string{"hand": "ace of " + id}}
}

func (tr *traffic) rtt() time.Duration { return time.Duration(tr.random.IntN(200_000_000)) }

// seen is a moment in the recent past, at a quarter of a tick.
func (tr *traffic) seen() wire.Moment {
	return wire.Moment(max(0, int(tr.w.Ticks())*4-tr.random.IntN(60)) * wire.MomentsPerTick / 4)
}

func (tr *traffic) encode(m proto.Message) []byte {
	if tr.random.IntN(300) == 0 {
		return []byte{0xff}
	}
	return post.Pack(m).GetValue()
}

func (tr *traffic) act(p *sim.Player) {
	switch n := tr.random.IntN(100); {
	case n < 1:
		tr.w.Leave(p, &session.Error{Code: session.Closed, Reason: "Bye"})
	case n < 4:
		tr.w.Connect(p, deaf{}, nil, 1)
	case n < 7:
		tr.w.Connect(p, deaf{}, deaf{}, 1)
	case n < 10:
		tr.w.SetRTT(p, tr.rtt())
	case n < 55:
		command := &testpb.Command{Name: commands[tr.random.IntN(len(commands))], Target: tr.random.Uint32N(1000)}
		packet := wire.Packet{Type: wire.TypeOf(proto.MessageName(command)), Seen: tr.seen(), Payload: tr.encode(command), Request: n%3 == 0}
		tr.w.Packet(p, packet, packet.Request || n%2 == 0)
	default:
		inputs := make([]wire.Input, 1+tr.random.IntN(6))
		for i := range inputs {
			tr.inputs++
			inputs[i] = wire.Input{Number: tr.inputs, Seen: tr.seen(), Payload: tr.encode(&testpb.Move{Dx: float32(tr.random.IntN(41) - 20)})}
		}
		report, err := wire.ParseReport(wire.AppendReport(nil, 1, wire.Ack{}, inputs)[1:])
		must(tr.t, err)
		must(tr.t, tr.w.Report(p, report))
	}
}

func (tr *traffic) sendLetter() {
	l := &post.Letter{
		From: &storagepb.Address{Kind: "fair", Key: "2"}, To: tr.w.Address().Proto(),
		Id: strconv.Itoa(tr.random.IntN(10)), Body: post.Pack(&testpb.Alarm{Name: "letter"}),
	}
	switch tr.random.IntN(5) {
	case 0:
		l.Kind, l.Body = post.Question, post.Pack(&testpb.Note{Number: tr.random.Uint32()})
	case 1:
		l.Kind = post.Durable
	case 2, 3:
		l.Kind, l.Body, l.Players = post.Durable, post.Pack(&testpb.Score{Points: 7}), []*storagepb.Identity{post.IdentityProto(tr.identity())}
	}
	tr.w.Letter(l)
}

func (tr *traffic) answerLetter() {
	ledger := tr.w.Ledger()
	ledger.Saved(ledger.Version())
	if ledger.Flush(tr.now, tr.Post); len(tr.posted) == 0 {
		return
	}
	l := tr.posted[tr.random.IntN(len(tr.posted))]
	reply := post.Reply(l, post.Receipt, nil)
	if tr.random.IntN(3) == 0 {
		reply.Refusal = &storagepb.Cause{Code: string(session.Refused), Reason: "No"}
	}
	switch l.GetKind() {
	case post.Question:
		reply.Kind, reply.Body = post.Answer, post.Pack(&testpb.Score{Points: 1})
	case post.Open:
		reply.Kind, reply.Subject = post.Opened, &storagepb.Address{Kind: "fair", Key: "2"}
	case post.Receipt:
		reply.Kind = post.Release
	default:
	}
	tr.w.Letter(reply)
}

func (tr *traffic) Post(l *post.Letter) { tr.posted = append(tr.posted[max(0, len(tr.posted)-5):], l) }
func (*traffic) Arrived(*sim.Player)    {}

// deaf is a session that takes everything.
type deaf struct{}

func (deaf) Send([]byte)                 {}
func (deaf) Close(*session.Error)        {}
func (deaf) Handled(wire.Result)         {}
func (deaf) Left(*session.Error)         {}
func (deaf) HasDatagrams() bool          { return false }
func (deaf) SendUnreliablePacket([]byte) {}
func (deaf) SendSnapshot(_, _ []byte)    {}
func (deaf) Behind() bool                { return false }
