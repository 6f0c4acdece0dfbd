package world_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

type bodyConfig = world.TableConfig[*testpb.Body]

// game is a table of bodies, and whatever a test declares.
type game struct {
	*world.World
	bodies *world.Table[*testpb.Body]
	update func()
	events []string
}

func (*game) Start() error { return nil }
func (*game) Stop(bool)    {}

func (g *game) Update(time.Duration) {
	if g.update != nil {
		g.update()
	}
}

func (g *game) log(format string, args ...any) {
	g.events = append(g.events, fmt.Sprintf(format, args...))
}

// arena describes a kind of world, which has at least one standing.
type arena struct {
	config  world.Config
	bodies  bodyConfig
	declare func(*game)
	panics  bool
}

func (a arena) addTo(s *tactus.Server) {
	a.config.Standing = max(1, a.config.Standing)
	s.AddWorld("arena", func(w *world.World) world.Game {
		g := &game{World: w, bodies: world.NewTable(w, "bodies", a.bodies)}
		if a.declare != nil {
			a.declare(g)
		}
		return g
	}, a.config)
}

// run starts a server, and gives the test the game of its first world.
func (a arena) run(t *testing.T, test func(*testing.T, *tactustest.Server, *game)) {
	t.Helper()
	tactustest.Run(t, tactustest.Config{Setup: a.addTo, AllowPanics: a.panics}, func(t *testing.T, s *tactustest.Server) {
		t.Helper()
		test(t, s, tactustest.Game[*game](s))
	})
}

// inUpdate runs do in the next tick, and waits for that.
func (g *game) inUpdate(s *tactustest.Server, do func()) {
	g.update = do
	s.AdvanceTicks(1)
	g.update = nil
}

// guest is one player, on both sides.
type guest struct {
	*tactustest.Player
	onServer *world.Player
	bodies   *client.Table[*testpb.Body]
}

func (g *game) join(s *tactustest.Server, name string) guest {
	p := s.Join("arena", name)
	return guest{p, g.Player(p.Identity().ID), client.NewTable[*testpb.Body](p.Client, "bodies")}
}

// sees returns the names of the bodies that the client holds.
func (p guest) sees() string {
	var names []string
	for _, body := range p.bodies.All() {
		names = append(names, body.Name)
	}
	return strings.Join(names, " ")
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

func checkHolds(t *testing.T, text any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			t.Errorf("no %q in: %v", part, text)
		}
	}
}

func panicOf(call func()) (value any) {
	defer func() { value = recover() }()
	call()
	return nil
}
