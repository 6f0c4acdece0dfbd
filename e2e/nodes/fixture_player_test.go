package nodes_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

const frameTime = 100 * time.Millisecond

var linkUp, slowLink = netsim.Faults{Latency: time.Millisecond}, netsim.Faults{Latency: 50 * time.Millisecond}

// player is a client with a loop of its own, and a record of what that has been told.
type player struct {
	*client.Client
	record
	cluster *cluster
	link    *netsim.Link
	shown   atomic.Value // the address of its world
}

func (c *cluster) connect(n *node, name string) *player {
	c.t.Helper()
	p, err := c.dial(n, client.Config{Name: name}, nil)
	must(c.t, err)
	return p
}

// join connects a player, and seats it in a town.
func (c *cluster) join(n *node, name string, at world.Address) *player {
	c.t.Helper()
	p := c.connect(n, name)
	must(c.t, p.Join(c.within(), session.Target{Kind: "town", Key: at.Key}))
	time.Sleep(frameTime)
	return p
}

// dial logs in the guest with the config's name. Unless listen declares handlers, packets go in the record.
func (c *cluster) dial(n *node, config client.Config, listen func(*player)) (_ *player, err error) {
	p := &player{cluster: c, link: c.network.NewLink(linkUp)}
	config.Network, config.Transport = p.link, cmp.Or(config.Transport, client.WebSocket)
	config.GuestKey = "the guest key of " + config.Name
	if p.Client, err = client.Connect(c.within(), n.addr, config); err != nil {
		return nil, err
	}
	p.shown.Store(world.Address{})
	p.OnJoin(func(w client.World) { p.shown.Store(world.Address{Kind: w.Kind, Key: w.Key}) })
	p.OnLeave(func(cause *session.Error) {
		p.shown.Store(world.Address{})
		p.add("left: %s", cause.Code)
	})
	p.OnDrop(func(cause *session.Error) { p.add("dropped: %s", cause.Code) })
	p.OnReconnect(func(resumed bool) { p.add("back, resumed: %v", resumed) })
	if listen != nil {
		listen(p)
	} else {
		client.Handle(p.Client, func(note *testpb.Note) { p.add("note %d", note.Number) })
		client.Handle(p.Client, func(alarm *testpb.Alarm) { p.add("alarm %s", alarm.Name) })
	}
	go func() {
		for p.Update() == nil {
			time.Sleep(frameTime)
		}
	}()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.players = append(c.players, p)
	return p, nil
}

func (p *player) town() world.Address { return p.shown.Load().(world.Address) }

func (p *player) address() world.Address { return world.Client(p.Identity().ID) }

// flush returns once the player's loop has had all that its packets have caused.
func (p *player) flush() {
	p.cluster.t.Helper()
	must(p.cluster.t, p.Flush(p.cluster.within()))
	time.Sleep(2 * frameTime)
}

// expectPlaying checks that a world answers the player.
func (p *player) expectPlaying(at world.Address) {
	p.cluster.t.Helper()
	_, err := client.Request[*testpb.Note](p.cluster.within(), p.Client, &testpb.Note{})
	must(p.cluster.t, err)
	time.Sleep(2 * frameTime)
	expect(p.cluster.t, "the world of "+p.Identity().Name, p.town(), at)
}

// expectUndisturbed checks that the player has had one connection and one seat, as far as its game can tell.
func (p *player) expectUndisturbed() {
	p.cluster.t.Helper()
	expectEvents(p.cluster.t, "what befell "+p.Identity().Name, p.seen("left", "dropped", "back"))
}

// record is events, in order.
type record struct {
	lock   sync.Mutex
	events []string
}

func (r *record) add(format string, args ...any) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.events = append(r.events, fmt.Sprintf(format, args...))
}

// seen returns the events that have one of the prefixes.
func (r *record) seen(prefixes ...string) []string {
	r.lock.Lock()
	defer r.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(r.events), func(event string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(event, prefix) })
	})
}

// hooks returns what the towns' hooks have been told.
func (c *cluster) hooks() []string {
	return c.seen("start", "stop", "join", "spectate", "leave", "drop", "return")
}

// notesUpTo returns the events of the notes numbered from 1 to count.
func notesUpTo(count int) (events []string) {
	for i := range count {
		events = append(events, fmt.Sprint("note ", i+1))
	}
	return events
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func expectBetween[T cmp.Ordered](t *testing.T, what string, got, lowest, highest T) {
	t.Helper()
	if got < lowest || got > highest {
		t.Errorf("%s: got %v, want from %v to %v", what, got, lowest, highest)
	}
}

func expectEvents(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func expectCause(t *testing.T, err error, code session.Code, text string) {
	t.Helper()
	if cause, _ := errors.AsType[*session.Error](err); cause == nil || cause.Code != code || !strings.Contains(cause.Reason, text) {
		t.Errorf("got %#v, want the code %s with %q", err, code, text)
	}
}
