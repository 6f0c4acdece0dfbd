package nodes_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func isDurable(e *meshpb.Envelope) bool { return e.GetPost().GetLetter().GetKind() == post.Durable }

// bankOn starts the wallet "bank" on a node, and keeps it there.
func (c *cluster) bankOn(n *node) world.Address {
	c.t.Helper()
	keep := c.errand(func(w *wallet) { w.After(time.Hour, &testpb.Alarm{}) })
	_, err := tactus.Ask[*testpb.Command](c.within(), n.Server, walletAt("bank"), keep)
	must(c.t, err)
	time.Sleep(20 * time.Millisecond) // the others hear of it
	return walletAt("bank")
}

func TestAServiceRunsOnceAndServesEveryNodeUntilItIsIdle(t *testing.T) {
	run(t, setup{size: 3}, func(t *testing.T, c *cluster) {
		for _, n := range c.nodes {
			n.Send(walletAt("guild"), &testpb.Score{Points: 1})
		}
		for _, n := range c.nodes {
			p := c.connect(n, "player on "+n.name)
			gold, err := client.Request[*testpb.Score](c.within(), p.Client, &testpb.Item{Name: "guild"})
			must(t, err)
			expect(t, "the gold, asked on "+n.name, gold.Points, 3)
		}
		expect(t, "services", c.nodes[0].gauges().services+c.nodes[1].gauges().services+c.nodes[2].gauges().services, 1)
		for _, p := range c.players {
			p.Close()
		}
		time.Sleep(3 * time.Second)
		expectEvents(t, "the registry", c.mesh.Keys(), "member/node-1", "member/node-2", "member/node-3")
	})
}

func TestWorldsServicesAndProgramsAskEachOtherAcrossNodes(t *testing.T) {
	hear := func(g *town) {
		world.OnAnswer(g.World, func(_, _ *testpb.Command, err error) error { return g.add("answer: %v", err) })
	}
	run(t, setup{size: 3, town: oneTown, declare: hear}, func(t *testing.T, c *cluster) {
		bank := c.bankOn(c.nodes[1])
		in(c, firstTown, func(g *town) {
			g.Ask(bank, c.errand(func(w *wallet) { c.add("asked on %s by %s", w.node.name, w.Sender()) }), time.Second)
		})
		in(c, bank, func(w *wallet) {
			errand := c.errand(func(g *town) { c.add("asked on %s by %s", g.node.name, g.Sender()) })
			_, err := service.Ask[*testpb.Command](context.Background(), w.Service, firstTown, errand)
			expect(t, "the service's error", err, nil)
		})
		time.Sleep(frameTime)
		expectEvents(t, "questions", slices.Sorted(slices.Values(c.seen("asked", "answer"))),
			"answer: <nil>", "asked on A by wallet/bank", "asked on B by town/1")
		_, err := tactus.Ask[*testpb.Command](c.within(), c.nodes[2].Server, world.Address{Kind: "town", Key: "nowhere"}, &testpb.Command{})
		expectCause(t, err, session.UnknownWorld, "no such world")
	})
}

func TestMessagesAndTopicsReachPlayersWorldsAndServicesOnEveryNodeAndAfterTheyMove(t *testing.T) {
	run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
		ann, bob := c.join(c.nodes[0], "Ann", firstTown), c.connect(c.nodes[1], "Bob")
		in(c, firstTown, func(g *town) { g.Subscribe("news") })
		in(c, c.bankOn(c.nodes[1]), func(w *wallet) {
			for _, subscriber := range []world.Address{ann.address(), bob.address(), w.Address()} {
				w.Subscribe("news", subscriber)
			}
		})
		for i, name := range []string{"before", "after"} {
			time.Sleep(frameTime)
			c.nodes[2].Send(world.Topic("news"), &testpb.Alarm{Name: name})
			c.nodes[2].Send(ann.address(), &testpb.Note{Number: uint32(i + 1)})
			c.nodes[2].Send(bob.address(), &testpb.Note{Number: uint32(i + 1)})
			time.Sleep(2 * frameTime)
			c.shutDown(c.nodes[0], c.nodes[1])
		}
		expectEvents(t, "Ann's", ann.seen(""), "alarm before", "note 1", "alarm after", "note 2")
		expectEvents(t, "Bob's", bob.seen(""), ann.seen("")...)
		expectEvents(t, "the wallet's", c.seen("wallet"), "wallet bank hears before", "wallet bank hears after")
		expect(t, "the town's", len(c.seen("alarm")), 2)
	})
}

func TestASubscriberThatMovesTwiceHearsEachMessageOnceFromAPublisherThatLags(t *testing.T) {
	run(t, setup{size: 4, town: oneTown}, func(t *testing.T, c *cluster) {
		second, third, publisher := c.open(), c.open(), c.nodes[3]
		ann := c.join(c.nodes[0], "Ann", firstTown)
		in(c, walletAt("bank"), func(w *wallet) { w.Subscribe("news", ann.address()) })
		time.Sleep(frameTime)
		publisher.mesh.Lag(time.Second)
		go func() {
			for _, to := range []world.Address{second, third, firstTown, second} {
				expect(t, "the leave's error", ann.Leave(t.Context()), nil)
				expect(t, "the join's error", ann.Join(t.Context(), session.Target{Kind: "town", Key: to.Key}), nil)
			}
		}()
		for i := range 100 {
			publisher.Send(world.Topic("news"), &testpb.Note{Number: uint32(i + 1)})
			time.Sleep(20 * time.Millisecond)
		}
		ann.expectPlaying(second)
		heard := slices.DeleteFunc(ann.seen("note"), func(event string) bool { return event == "note 0" })
		expectEvents(t, "messages", slices.Sorted(slices.Values(heard)), slices.Sorted(slices.Values(notesUpTo(100)))...)
	})
}

func TestMessagesKeepTheirOrderWhileTheirSenderOrReceiverMoves(t *testing.T) {
	var next world.Address
	receive := func(g *town) {
		world.Receive(g.World, func(note *testpb.Note) error {
			g.Send(next, note)
			return g.add("note %d", note.Number)
		})
	}
	run(t, setup{size: 3, town: world.Config{Standing: 1, TickRate: 100}, declare: receive}, func(t *testing.T, c *cluster) {
		a, other := c.nodes[0], c.nodes[2]
		ann, bob := c.join(a, "Ann", firstTown), c.connect(other, "Bob")
		next = bob.address()
		c.mesh.Intercept(func(from, to *meshtest.Node, _ *meshpb.Envelope) bool {
			if from == a.mesh && to == other.mesh { // so that the new node's would overtake
				time.Sleep(4 * time.Millisecond)
			}
			return true
		})
		time.AfterFunc(300*time.Millisecond, a.stop)
		for i := range 200 {
			note := &testpb.Note{Number: uint32(i + 1)}
			other.Send(firstTown, note)
			other.Send(ann.address(), note)
			time.Sleep(3 * time.Millisecond)
		}
		time.Sleep(2 * time.Second)
		expect(t, "the town's node", c.hostsOf(firstTown), "B")
		expectEvents(t, "the town's", c.seen("note"), notesUpTo(200)...)
		expectEvents(t, "Ann's", ann.seen("note"), notesUpTo(200)...)
		expectEvents(t, "what the town has passed on to Bob", bob.seen("note"), notesUpTo(200)...)
	})
}

func TestANodeDoesNotShutDownWithMessagesThatWaitForTheirTurn(t *testing.T) {
	run(t, setup{size: 3}, func(t *testing.T, c *cluster) {
		ann := c.connect(c.nodes[0], "Ann")
		c.strikeOnce(func(e *meshpb.Envelope) bool { return e.GetCleared() != nil }, func() bool {
			c.nodes[2].Send(ann.address(), &testpb.Note{Number: 1})
			time.AfterFunc(10*time.Millisecond, c.nodes[1].stop)
			return false
		})
		c.shutDown(c.nodes[0])
		time.Sleep(2 * time.Second)
		expectEvents(t, "Ann's", ann.seen(""), "note 1")
	})
}

func TestDurableMessagesTakeEffectOnceThoughEnvelopesAreLost(t *testing.T) {
	run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
		bank, nowhere := c.bankOn(c.nodes[1]), world.Address{Kind: "town", Key: "nowhere"}
		in(c, firstTown, func(g *town) {
			c.mesh.Set(meshtest.Faults{Delay: 20 * time.Millisecond})
			for range 20 {
				g.SendDurable(bank, &testpb.Score{Points: 1})
			}
			g.SendDurable(nowhere, &testpb.Score{Points: 100})
		})
		c.mesh.Set(meshtest.Faults{Delay: 20 * time.Millisecond, Loss: 0.5})
		time.Sleep(10 * time.Second)
		c.mesh.Set(calm)
		time.Sleep(20 * time.Second)
		expect(t, "the wallet's gold", c.goldAt(bank), 20)
		expect(t, "the gold that bounced", c.goldAt(firstTown), 100)
	})
}

func TestARepeatThatIsOvertakenByItsReleaseHasNoEffect(t *testing.T) {
	for name, wait := range map[string]time.Duration{"at once": 0, "once the service has stopped": 10 * time.Second} {
		t.Run(name, func(t *testing.T) {
			run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
				b := c.nodes[1]
				bank, gate := c.bankOn(b), make(chan struct{})
				c.strikeOnce(isDurable, func() bool { <-gate; return true })
				in(c, firstTown, func(g *town) { g.SendDurable(bank, &testpb.Score{Points: 1}) })
				time.Sleep(500 * time.Millisecond)
				must(t, c.drain(b))
				time.Sleep(2*time.Second + wait)
				close(gate)
				time.Sleep(time.Second)
				expect(t, "the gold", c.goldAt(bank), 1)
			})
		})
	}
}

func TestADurableMessageFromANodeThatHasLostItsLeaseHasNoEffect(t *testing.T) {
	run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
		a, bank := c.nodes[0], c.bankOn(c.nodes[1])
		in(c, firstTown, func(g *town) { g.SendDurable(bank, &testpb.Score{Points: 1}) })
		a.mesh.Cut(true)
		time.Sleep(meshtest.Lease + 3*time.Second)
		expect(t, "the gold, from the restored town", c.goldAt(bank), 1)
		var stale atomic.Int32
		c.mesh.Intercept(func(from, _ *meshtest.Node, e *meshpb.Envelope) bool {
			if from == a.mesh && isDurable(e) {
				stale.Add(1)
			}
			return true
		})
		a.mesh.Cut(false)
		time.Sleep(time.Second)
		expectBetween(t, "stale repeats", stale.Load(), 1, 10)
		expect(t, "the gold after them", c.goldAt(bank), 1)
	})
}

func TestAGroupTravelsToAnotherNodeWithWhatItCarries(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann, bob := c.join(c.nodes[0], "Ann", firstTown), c.join(c.nodes[1], "Bob", firstTown)
		in(c, firstTown, func(g *town) {
			err := g.Transfer(session.Target{Kind: "town", Private: true}, &testpb.Score{Points: 9}, slices.Collect(g.Players())...)
			expect(t, "the transfer's error", err, nil)
		})
		for i := range 100 {
			must(t, ann.Send(&testpb.Note{Number: uint32(i + 1)}))
			time.Sleep(5 * time.Millisecond)
		}
		ann.flush()
		expectEvents(t, "Ann's echoes", ann.seen(""), notesUpTo(100)...)
		bob.expectPlaying(ann.town())
		expect(t, "the new town's node", c.hostsOf(ann.town()), "B")
		expect(t, "its gold", c.goldAt(ann.town()), 9)
		expect(t, "A", c.nodes[0].gauges(), gauges{worlds: 1})
		expect(t, "leaves", fmt.Sprint(slices.Sorted(slices.Values(c.seen("leave")))), "[leave Ann: transferred leave Bob: transferred]")
	})
}
