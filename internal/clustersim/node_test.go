package clustersim

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/tactus-go/tactus/internal/custody"
	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/player"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
)

const shutdownTimeout = 30 * time.Second

var limits = session.Limits{
	ResumeTimeout: 15 * time.Second, HandshakeTimeout: 5 * time.Second, LoginTimeout: 5 * time.Second,
	MaxAway: 100, MaxWorldsPerPlayer: 100, MaxPacket: 1 << 10, MaxQueuedBytes: 1 << 20,
}

// machine is an address for clients, at which one node follows another.
type machine struct {
	url  string
	node *node
}

// node is one member of the cluster: a model of what package actors has around the cores.
type node struct {
	*event.Node
	s       *simulation
	machine *machine
	id      string
	// The old build lacks some kinds.
	old, nextIsOld bool
	membership
	store   store.Store
	players *player.Config
	actors  []*actor
	conns   []*conn
	letters uint32 // of its chatter

	open, closing, terminating, drained bool
	hungUp, paused, dead                bool
	interrupt                           func() // wakes it while it serves
}

func (s *simulation) boot(m *machine, old bool) {
	n := &node{s: s, machine: m, id: fmt.Sprintf("n%02d", len(s.nodes)), old: old, nextIsOld: old, membership: newMembership()}
	m.node, s.nodes = n, append(s.nodes, n)
	log := slog.New(slog.DiscardHandler)
	if s.traced {
		log = slog.New(slog.NewTextHandler(n, nil))
	}
	n.Node = &event.Node{Log: log, Counters: new(stats.Counters), Limits: limits, Directory: new(event.Actor), Datagrams: new(event.Actor)}
	n.Report = func(_ slog.Level, message, _ string, err error, attrs ...any) {
		s.note(n.id, "%s: %v %v", message, err, attrs)
	}
	n.store = custody.Fence(disk{s.store, n}, mesh.Lease{Membership: lessee{node: n}})
	tickets, _ := mesh.NewTickets(lessee{node: n}) // the secret is of the right size
	worlds, services, routes := n.game()
	n.players = &player.Config{Node: n.Node, Routes: routes, Tickets: tickets, Hooks: true}
	n.start(n.Directory, directory.New(directory.Config{
		Node: n.Node, ID: n.id, URL: m.url, Tickets: tickets, Worlds: worlds, Services: services, HasStore: true,
	})).awaited = directory.Awaited
	n.spawn(n.live)
}

// Write takes the node's log.
func (n *node) Write(line []byte) (int, error) {
	_, text, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
	n.s.note(n.id, "%s", text)
	return len(line), nil
}

func (n *node) serves() bool {
	return n.open && !n.dead && !n.buried && !n.terminating && !n.drained
}

// live is what a server does with its node.
func (n *node) live() {
	joined := n.join() && n.order(directory.Order{Stage: directory.TakeTurn}, 0) && n.order(directory.Order{Stage: directory.Announce, Run: n.id}, patience.Announce)
	if joined {
		n.order(directory.Order{Stage: directory.Restore}, 0)
		n.open = true
		n.s.stir()
		n.order(directory.Order{Stage: directory.Start}, 0)
	}
	if joined && !n.terminating && !n.knowsLost {
		n.s.block(func(wake func()) { n.interrupt = wake })
	}
	if n.knowsLost {
		n.hangUp(event.ErrNodeGone)
	} else if joined {
		n.ask(&event.Ask{Question: event.Evacuate{Timeout: shutdownTimeout}})
	}
	n.stop()
}

func (n *node) stop() {
	n.closing = true
	done := n.order(directory.Order{Stage: directory.StopWorlds, By: n.s.now.Add(shutdownTimeout * 3 / 4)}, shutdownTimeout)
	n.hangUp(n.survey().Parting)
	done = n.order(directory.Order{Stage: directory.FinishSessions}, shutdownTimeout/2) && done
	done = n.order(directory.Order{Stage: directory.StopServices}, shutdownTimeout) && done
	if n.dead {
		return
	}
	if !done && (n.s.gentle || n.s.resting) {
		n.s.fail([]string{n.id}, "%s has not stopped in good order", n.id)
	}
	n.leave()
	n.s.after(0, func() { n.exit(0) })
}

func (n *node) terminate() {
	n.terminating = true
	n.wake()
}

func (n *node) wake() {
	if n.interrupt != nil {
		n.after(0, n.interrupt)
	}
}

func (n *node) crash(downtime time.Duration) {
	n.crashed = true
	n.exit(downtime)
}

// exit ends the process. Another follows, except at the end of the run.
func (n *node) exit(downtime time.Duration) {
	if n.dead {
		return
	}
	s, m := n.s, n.machine
	n.dead = true
	s.note(n.id, "exits")
	s.after(lease, func() { s.checkLease(n) })
	s.after(reachTime, s.updateReach)
	s.stir()
	s.after(downtime, func() {
		if !s.resting {
			s.boot(m, n.nextIsOld && !s.healed)
		}
	})
}

// after runs a step on the node, which waits while that is paused.
func (n *node) after(delay time.Duration, do func()) {
	var try func()
	try = func() {
		if n.paused && !n.dead {
			n.s.stalled = append(n.s.stalled, try)
		} else if !n.dead {
			do()
		}
	}
	n.s.after(delay, try)
}

func (n *node) spawn(body func()) { n.after(0, func() { n.s.spawn(body) }) }

// sleep reports false once the run is over.
func (n *node) sleep(d time.Duration) bool {
	return n.s.block(func(wake func()) { n.after(d, wake) })
}

// until reports false once the run is over.
func (n *node) until(holds func() bool) bool {
	for !holds() {
		if !n.s.block(func(wake func()) { n.s.stalled = append(n.s.stalled, func() { n.after(0, wake) }) }) {
			return false
		}
	}
	return true
}

// await gives the directory a question, and returns the answer, or nil after the timeout if there is one.
func (n *node) await(question event.Event, asker **event.Actor, timeout time.Duration) (answer event.Event) {
	n.s.block(func(wake func()) {
		*asker = &event.Actor{Shell: func(e event.Event) {
			answer = e
			n.after(0, wake)
		}}
		n.Send(n.Directory, question)
		if timeout > 0 {
			n.after(timeout, wake)
		}
	})
	return answer
}

func (n *node) ask(a *event.Ask) *meshpb.Reply {
	answer, _ := n.await(a, &a.From, 0).(event.Answer)
	return answer.Reply
}

func (n *node) order(o directory.Order, timeout time.Duration) (done bool) {
	report, done := n.await(&o, &o.From, timeout).(directory.Report)
	return done && report.Err == nil
}

func (n *node) survey() directory.Report {
	var o directory.Order
	report, _ := n.await(&o, &o.From, 0).(directory.Report)
	return report
}

// chatter sends numbered letters to the standing worlds, and to a topic.
func (n *node) chatter() {
	if n.open && !n.terminating && !n.knowsLost {
		for _, to := range []post.Address{standing[0], standing[1], news} {
			n.Send(n.Directory, &post.Letter{To: to.Proto(), Body: post.Pack(line(n.id, to, n.letters))})
		}
		n.letters++
	}
}

// chatter follows a standing world's standstill, since that is when letters may overtake each other.
func (s *simulation) chatter() {
	n := pick(s, s.machines).node
	for range 8 {
		n.after(s.upTo(3*(s.weather.link+s.weather.registry)), n.chatter)
	}
}
