// These tests drive one whole server with real clients, most of them on virtual time.

package server_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

const period = time.Second / 60

// script is what one test adds to the game. Every part is optional.
type script struct {
	kit   tactustest.Config
	world world.Config
	table world.TableConfig[*testpb.Body]

	declare, start, update, leave, stop func(*game)
	join                                func(*game, *world.Player) error
	note                                func(*game, *world.Player, *testpb.Note) error
}

// game gives each player a body that its inputs move, and records what happens.
type game struct {
	*world.World
	*record
	script script
	bodies *world.Table[*testpb.Body]
	moves  *world.Inputs[*testpb.Move]
	next   func() // runs once, in the next Update
}

func (sc script) constructor(r *record) func(*world.World) world.Game {
	return func(w *world.World) world.Game {
		g := &game{
			World: w, record: r, script: sc,
			bodies: world.NewTable(w, "bodies", sc.table),
			moves:  world.NewInputs[*testpb.Move](w, world.InputConfig{}),
		}
		w.OnJoin(func(p *world.Player) error {
			g.add("join %s", p.Name())
			g.bodies.SpawnFor(p, &testpb.Body{Name: p.Name()})
			if sc.join == nil {
				return nil
			}
			return sc.join(g, p)
		})
		w.OnDrop(func(p *world.Player) { g.add("drop %s", p.Name()) })
		w.OnReturn(func(p *world.Player) { g.add("return %s", p.Name()) })
		w.OnLeave(func(p *world.Player) {
			g.add("leave %s: %s", p.Name(), p.Leaving().Code)
			g.run(sc.leave)
		})
		world.Handle(w, func(p *world.Player, note *testpb.Note) error {
			g.add("note %d", note.Number)
			if sc.note == nil {
				return nil
			}
			return sc.note(g, p, note)
		})
		world.Receive(w, func(*testpb.Alarm) error {
			g.add("alarm in tick %d", w.Tick())
			return nil
		})
		g.run(sc.declare)
		return g
	}
}

func (g *game) Start() error {
	g.run(g.script.start)
	g.add("start")
	return nil
}

func (g *game) Update(time.Duration) {
	for p, move := range g.moves.Due() {
		g.bodies.Of(p).X += move.Dx
	}
	if next := g.next; next != nil {
		g.next = nil
		next()
	}
	g.run(g.script.update)
}

func (g *game) Stop(final bool) {
	g.add("stop, final: %v", final)
	g.run(g.script.stop)
}

func (g *game) run(part func(*game)) {
	if part != nil {
		part(g)
	}
}

func (g *game) player(name string) *world.Player {
	for p := range g.Players() {
		if p.Name() == name {
			return p
		}
	}
	return nil
}

func echo(_ *game, p *world.Player, note *testpb.Note) error {
	p.Send(note)
	return nil
}

// record is the events of all of a server's worlds, in order.
type record struct {
	mu     sync.Mutex
	events []string
}

func (r *record) add(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, fmt.Sprintf(format, args...))
}

// seen returns the events that have one of the prefixes.
func (r *record) seen(prefixes ...string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.events), func(event string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(event, prefix) })
	})
}

// stage is a server that runs the game as the kind "arena".
type stage struct {
	*tactustest.Server
	*record
	t         *testing.T
	transport client.Transport
}

func play(t *testing.T, sc script, test func(*testing.T, *stage)) {
	t.Helper()
	r, setup := new(record), sc.kit.Setup
	sc.kit.Setup = func(s *tactus.Server) {
		s.AddWorld("arena", sc.constructor(r), sc.world)
		if setup != nil {
			setup(s)
		}
	}
	tactustest.Run(t, sc.kit, func(t *testing.T, s *tactustest.Server) {
		t.Helper()
		test(t, &stage{Server: s, record: r, t: t, transport: sc.kit.Transport})
	})
}

func playOnEachTransport(t *testing.T, sc script, test func(*testing.T, *stage)) {
	t.Helper()
	for _, sc.kit.Transport = range []client.Transport{client.QUIC, client.WebTransport, client.WebSocket} {
		t.Run(string(sc.kit.Transport), func(t *testing.T) { play(t, sc, test) })
	}
}

func (s *stage) game() *game { return tactustest.Game[*game](s.Server) }

// inTick returns once the oldest world has begun to run do in its Update.
func (s *stage) inTick(do func(*game)) {
	g := s.game()
	g.next = func() { do(g) }
	s.Until("the next tick", func() bool { return g.next == nil })
}

// stall returns once the oldest world has begun a tick that takes d.
func (s *stage) stall(d time.Duration) { s.inTick(func(*game) { time.Sleep(d) }) }

// connect returns a player who is in no world.
func (s *stage) connect(name string) *tactustest.Player {
	s.t.Helper()
	return s.login(client.Config{Name: name})
}

func (s *stage) login(config client.Config) *tactustest.Player {
	s.t.Helper()
	p, err := s.Connect(config)
	must(s.t, err)
	return p
}

// diary returns a record of what a player's hooks are told from now on.
func diary(p *tactustest.Player) *record {
	r := new(record)
	p.OnJoin(func(w client.World) { r.add("view of %s", w.Kind) })
	p.OnLeave(func(cause *session.Error) { r.add("left: %s", cause.Code) })
	p.OnDrop(func(cause *session.Error) { r.add("dropped: %s", cause.Code) })
	p.OnReconnect(func(resumed bool) { r.add("back, resumed: %v", resumed) })
	p.OnRefusal(func(cause *session.Error) { r.add("refused: %s", cause.Reason) })
	return r
}

var (
	linkDown = tactustest.Link{Down: true}
	linkUp   = tactustest.Link{}
)

// cut takes a player's link down for a while.
func (s *stage) cut(p *tactustest.Player, d time.Duration) {
	p.SetLink(linkDown)
	s.Advance(d)
	p.SetLink(linkUp)
}

// expectNobodyLeft closes the players, and checks that the server lets go of them.
func (s *stage) expectNobodyLeft(players ...*tactustest.Player) {
	s.t.Helper()
	for _, p := range players {
		p.Close()
	}
	s.Advance(period)
	now := s.Stats()
	expect(s.t, "connections, sessions and players", [3]int{now.Connections, now.Sessions, now.Players}, [3]int{})
}

// notesOf returns the notes that a player has received, in the form of notesUpTo.
func notesOf(p *tactustest.Player) (events []string) {
	for _, note := range tactustest.Received[*testpb.Note](p) {
		events = append(events, fmt.Sprint("note ", note.Number))
	}
	return events
}

func bodiesOf(p *tactustest.Player) *client.Table[*testpb.Body] {
	return client.NewTable[*testpb.Body](p.Client, "bodies")
}

// sendNotes sends the notes numbered from 1 to count.
func sendNotes(t *testing.T, p *tactustest.Player, count int) {
	t.Helper()
	for i := range count {
		must(t, p.Send(&testpb.Note{Number: uint32(i + 1)}))
	}
}

// notesUpTo returns the events of handling what sendNotes sends.
func notesUpTo(count int) (events []string) {
	for i := range count {
		events = append(events, fmt.Sprint("note ", i+1))
	}
	return events
}
