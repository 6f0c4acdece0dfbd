//go:build unix

package cluster_test

import (
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
)

func (n *node) save(key string) {
	n.t.Helper()
	until(n.t, "a room is saved", func() bool {
		status, _ := n.call(http.MethodPost, "/api/save?world=room/"+key)
		return status == http.StatusOK
	})
}

// expectRestored checks that the players have their old seats, in rooms that did not start afresh.
func expectRestored(players ...*player) {
	players[0].t.Helper()
	expectInStep(players...)
	for _, p := range players {
		books, places := p.command("")
		left := slices.ContainsFunc(p.seen().breaks, func(text string) bool { return strings.Contains(text, "left its room") })
		if left || books["leaves"] > 0 || int(books["joins"]) != len(places) {
			p.t.Errorf("a player has lost its seat: its room has %v", books)
		}
	}
}

func TestAKilledNodesPlayersPlayOnFromTheLastCheckpoint(t *testing.T) {
	t.Parallel()
	b := newTestbed(t).withStore()
	victim := b.start(mortal)
	ann, bob := b.play("1", client.QUIC, victim), b.play("1", client.WebSocket, victim)
	survivor := b.start()
	cy := b.play("2", client.QUIC, survivor)
	playOn(2*time.Second, ann, bob)
	saved := ann.seen().tick
	victim.save(ann.key)
	victim.kill()

	victim.start() // as a supervisor would: at the same addresses, while its old lease lasts
	playOn(time.Second/2, ann, bob)
	b.untilRunning([]string{"1", "2"}, victim, survivor)
	expectRestored(ann, bob)
	for _, p := range []*player{ann, bob} {
		if seen := p.seen(); seen.rewound >= saved/2 || len(seen.breaks) == 0 {
			t.Errorf("a player went back %d ticks from a room saved after tick %d, with %d breaks", seen.rewound, saved, len(seen.breaks))
		}
	}
	survivor.stop()
	b.untilRunning([]string{"1", "2"}, victim)
	expectUndisturbed(cy)
}

// trade has a room on each of two new nodes pay the other. The first node has the given arguments.
func (b *testbed) trade(args ...string) (first, second *node, ann, bob *player) {
	first, second = b.start(args...), b.start()
	ann = b.play("1", client.QUIC, first)
	bob = b.play("2", client.QUIC, second)
	b.untilRunning([]string{"2"}, second)
	ann.command("pay " + bob.key)
	bob.command("pay " + ann.key)
	untilPaid(ann, bob)
	return first, second, ann, bob
}

func untilPaid(players ...*player) {
	for _, p := range players {
		before := p.books()["received"]
		until(p.t, "a room is paid", func() bool { return p.books()["received"] > before+3 })
	}
}

func expectTheGoldToAddUp(ann, bob *player) {
	ann.t.Helper()
	first, _ := ann.command("stop")
	second, _ := bob.command("stop")
	until(ann.t, "every coin has arrived", func() bool {
		first, second = ann.books(), bob.books()
		return first["received"] >= second["paid"] && second["received"] >= first["paid"]
	})
	if first["paid"] == 0 || first["gold"]+second["gold"] != 2*startingGold {
		ann.t.Errorf("the books are %v and %v", first, second)
	}
}

func TestTheGoldAddsUpAfterANodeIsPausedPastItsLease(t *testing.T) {
	t.Parallel()
	b := newTestbed(t).withStore()
	paused, other, ann, bob := b.trade(mortal)
	was := paused.id()
	paused.signal(syscall.SIGSTOP)
	b.untilRunning([]string{"1", "2"}, other)
	playOn(time.Second/2, ann)

	paused.signal(syscall.SIGCONT)
	until(t, "the node has joined afresh", func() bool { return !slices.Contains([]string{was, ""}, paused.id()) })
	b.untilRunning([]string{"1", "2"}, paused, other)
	untilPaid(ann, bob)
	expectTheGoldToAddUp(ann, bob)

	// So does the store's, and the node that came back works.
	other.stop()
	b.untilRunning([]string{"1", "2"}, paused)
	ann.client.Close()
	bob.client.Close()
	paused.stop()
	paused.start()
	expectTheGoldToAddUp(b.play("1", client.QUIC, paused), b.play("2", client.QUIC, paused))
}

// gate passes connections on to an address. While it is locked, they carry nothing.
type gate struct {
	sync.RWMutex
	addr  string
	conns sync.Map
}

// sever breaks the connections, and loses what waits in them.
func (g *gate) sever() {
	for conn := range g.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

type gated struct {
	io.Writer
	gate *gate
}

func (g gated) Write(p []byte) (int, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	return g.Writer.Write(p)
}

func newGate(t *testing.T, to string) *gate {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	g := &gate{addr: listener.Addr().String()}
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(gated{to, g}, from)
		_ = to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", to); err == nil {
				g.conns.Store(near, nil)
				go pass(far, near)
				go pass(near, far)
			}
		}
	}()
	return g
}

func TestTheStoreStopsANodeThatIsCutOffFromEtcd(t *testing.T) {
	t.Parallel()
	b := newTestbed(t).withStore()
	way := newGate(t, strings.TrimPrefix(b.etcd, "http://"))
	cutOff, other, ann, bob := b.trade(mortal, "-etcd", way.addr)
	way.Lock()
	cutOff.untilLogged("another server has claimed this world")
	b.untilRunning([]string{"1", "2"}, other)
	b.untilRunning(nil, cutOff)

	way.Unlock()
	cutOff.untilLogged("joins the cluster afresh")
	until(t, "it is a member again", func() bool { return len(other.members()) == 2 })
	playOn(time.Second/2, ann, bob)
	untilPaid(ann, bob)
	expectTheGoldToAddUp(ann, bob)
}

func TestWorldsGoOnWhileEtcdOrPostgreSQLIsAway(t *testing.T) {
	t.Parallel()
	etcd, postgres := localdbtest.Etcd(t), localdbtest.Postgres(t)
	b := &testbed{t: t, name: "outage", etcd: etcd.URL, store: postgres.URL, roomNames: map[string]string{}}
	first, second, ann, bob := b.trade()

	must(t, etcd.Kill())
	first.untilLogged("etcd does not answer")
	playOn(time.Second, ann, bob)
	untilPaid(ann, bob)
	must(t, etcd.Start(t.Context()))
	first.untilLogged("etcd answers again")

	must(t, postgres.Kill())
	first.untilLogged("could not be saved")
	playOn(2*time.Second, ann, bob)
	must(t, postgres.Start(t.Context()))
	untilPaid(ann, bob)

	// Logins, new worlds and moves work again.
	cy := b.play("3", client.QUIC, first)
	first.stop()
	b.untilRunning([]string{"1", "2", "3"}, second)
	playOn(time.Second/4, ann, bob, cy)
	expectTheGoldToAddUp(ann, bob)
	expectUndisturbed(ann, bob, cy)
}
