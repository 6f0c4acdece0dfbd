package nodes_test

import (
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

var firstTown = world.Address{Kind: "town", Key: "1"}

func walletAt(key string) world.Address { return world.Address{Kind: "wallet", Key: key} }

func (c *cluster) addGame(n *node) {
	config := c.town
	config.AllowCreate = func(session.Identity, session.Target) error { return nil }
	n.AddWorld("town", func(w *world.World) world.Game { return c.newTown(n, w) }, config)
	n.AddService("wallet", func(s *service.Service) { c.newWallet(n, s) }, service.Config{
		IdleTimeout: 2 * time.Second,
		Key:         func(_ session.Identity, packet proto.Message) (string, error) { return packet.(*testpb.Item).Name, nil },
	})
	if c.server != nil {
		c.server(n.Server)
	}
}

// town is a game that keeps gold, echoes notes, runs errands and records what happens to it.
type town struct {
	*world.World
	cluster *cluster
	node    *node
	gold    *world.Single[*testpb.Score]
	// takeBack is given the gold that bounces. The rest are optional.
	takeBack           func(*testpb.Score) error
	start, update, end func()
	note               func(*world.Player, *testpb.Note)
	flags              *world.Table[*testpb.Body]
}

func (c *cluster) newTown(n *node, w *world.World) world.Game {
	g := &town{World: w, cluster: c, node: n, gold: world.NewSingle[*testpb.Score](w, "gold", world.Public)}
	g.takeBack = g.earn
	w.OnJoin(func(p *world.Player) error { return g.add("join %s", p.Name()) })
	w.OnSpectate(func(p *world.Player) error { return g.add("spectate %s", p.Name()) })
	world.AllowSpectators[*testpb.Note](w)
	w.OnLeave(func(p *world.Player) { _ = g.add("leave %s: %s", p.Name(), p.Leaving().Code) })
	w.OnDrop(func(p *world.Player) { _ = g.add("drop %s", p.Name()) })
	w.OnReturn(func(p *world.Player) { _ = g.add("return %s", p.Name()) })
	world.HandleRequest(w, func(p *world.Player, note *testpb.Note) (*testpb.Note, error) {
		if p.Send(note); g.note != nil {
			g.note(p, note)
		}
		return note, nil
	})
	world.Receive(w, func(alarm *testpb.Alarm) error { return g.add("alarm %s in tick %d", alarm.Name, w.Tick()) })
	world.Receive(w, g.earn)
	world.OnBounce(w, func(gold *testpb.Score, _ *session.Error) error { return g.takeBack(gold) })
	world.OnArrival(w, func(_ []*world.Player, gold *testpb.Score) error { return g.earn(gold) })
	w.OnTransferFailed(func(_ []*world.Player, gold proto.Message, _ *session.Error) { _ = g.takeBack(gold.(*testpb.Score)) })
	world.ReceiveQuestion(w, func(errand *testpb.Command) (*testpb.Command, error) {
		do, _ := c.errands.Load(errand.Name)
		do.(func(*town))(g)
		return errand, nil
	})
	if c.declare != nil {
		c.declare(g)
	}
	return g
}

func (g *town) add(format string, args ...any) error {
	if !g.node.dead.Load() {
		g.cluster.add(format, args...)
	}
	return nil
}

func (g *town) earn(gold *testpb.Score) error {
	g.gold.Get().Points += gold.Points
	return nil
}

// spend takes up to so much gold out of the town.
func (g *town) spend(points uint32) *testpb.Score {
	points = min(points, g.gold.Get().Points)
	g.gold.Get().Points -= points
	return &testpb.Score{Points: points}
}

func (g *town) Start() error {
	runIfSet(g.start)
	return g.add("start")
}

func (g *town) Update(time.Duration) { runIfSet(g.update) }

func (g *town) Stop(final bool) {
	if _ = g.add("stop, final: %v", final); final {
		runIfSet(g.end)
	}
}

func runIfSet(do func()) {
	if do != nil {
		do()
	}
}

// wallet is a service that keeps gold and runs errands. A player's item names the wallet, and the
// milliseconds that it takes to tell its gold.
type wallet struct {
	*service.Service
	node *node
	gold *testpb.Score
}

func (c *cluster) newWallet(n *node, s *service.Service) {
	w := &wallet{Service: s, node: n, gold: service.NewState[*testpb.Score](s)}
	service.HandleRequest(s, func(_ context.Context, from session.Identity, item *testpb.Item) (*testpb.Score, error) {
		c.add("wallet %s serves %s", s.Key(), from.Name)
		time.Sleep(time.Duration(item.Weight) * time.Millisecond)
		return w.gold, nil
	})
	service.Receive(s, func(_ context.Context, alarm *testpb.Alarm) error {
		c.add("wallet %s hears %s", s.Key(), alarm.Name)
		return nil
	})
	service.Receive(s, w.earn)
	service.OnBounce(s, func(ctx context.Context, gold *testpb.Score, _ *session.Error) error { return w.earn(ctx, gold) })
	service.ReceiveQuestion(s, func(_ context.Context, errand *testpb.Command) (*testpb.Command, error) {
		do, _ := c.errands.Load(errand.Name)
		do.(func(*wallet))(w)
		return errand, nil
	})
}

func (w *wallet) earn(_ context.Context, gold *testpb.Score) error {
	w.gold.Points += gold.Points
	return nil
}

// errand returns the message that has a town or a wallet run a function.
func (c *cluster) errand(do any) *testpb.Command {
	errand := &testpb.Command{Name: rand.Text()}
	c.errands.Store(errand.Name, do)
	return errand
}

// in runs a function in a town or a wallet, wherever that is. The newest node asks.
func in[T *town | *wallet](c *cluster, at world.Address, do func(T)) {
	c.t.Helper()
	live := c.live()
	_, err := tactus.Ask[*testpb.Command](c.within(), live[len(live)-1].Server, at, c.errand(do))
	must(c.t, err)
}

func (c *cluster) goldAt(at world.Address) (points uint32) {
	c.t.Helper()
	if at.Kind == "wallet" {
		in(c, at, func(w *wallet) { points = w.gold.Points })
	} else {
		in(c, at, func(g *town) { points = g.gold.Get().Points })
	}
	return points
}

func (c *cluster) tickOf(at world.Address) (tick uint64) {
	c.t.Helper()
	in(c, at, func(g *town) { tick = g.Tick() })
	return tick
}

// within returns a context for one call.
func (c *cluster) within() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	c.t.Cleanup(cancel)
	return ctx
}

// open starts a new town.
func (c *cluster) open() world.Address {
	c.t.Helper()
	address, err := c.live()[0].OpenWorld(c.within(), session.Target{Kind: "town", New: true})
	must(c.t, err)
	time.Sleep(20 * time.Millisecond) // the others hear of it
	return address
}
