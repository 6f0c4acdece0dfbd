package nodes_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// try runs a server for a second, and returns its error.
func (c *cluster) try(addr string, config tactus.Config) error {
	var err error
	if config.UDP, config.TCP, err = c.network.Listen(addr); err != nil {
		return err
	}
	config.Log = slog.New(slog.DiscardHandler)
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Second)
	defer cancel()
	return tactus.New(config).Serve(ctx)
}

func expectFailure(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func copyOf(t *testing.T, original store.Store) store.Store {
	copied := store.NewMemory()
	names, err := original.List(t.Context(), store.Range{})
	must(t, err)
	for _, name := range names {
		_, data, err := original.Read(t.Context(), name)
		must(t, err)
		epoch, _, err := copied.Claim(t.Context(), name)
		must(t, err)
		must(t, copied.Save(t.Context(), name, epoch, store.Record{Data: data}))
	}
	return copied
}

func TestANodeWithAnotherStoreDoesNotStartAndWritesNothing(t *testing.T) {
	run(t, setup{size: 1, town: oneTown}, func(t *testing.T, c *cluster) {
		c.shutDown(c.nodes[0])
		backup, empty := copyOf(t, c.vault), store.NewMemory()
		ann := c.join(c.start(), "Ann", firstTown)
		for _, records := range []store.Store{empty, backup} {
			expectFailure(t, c.try("127.0.0.1:5000", tactus.Config{Store: records, Cluster: c.mesh.NewNode()}), "not the one that the cluster's other nodes use")
		}
		expectFailure(t, c.try("127.0.0.1:5000", tactus.Config{Cluster: c.mesh.NewNode()}), "has a store, and this one has none")
		names, err := empty.List(t.Context(), store.Range{})
		must(t, err)
		expectEvents(t, "the records of the refused node's store", names)
		ann.expectUndisturbed()
	})
}

func TestOfTwoNodesThatStartAtOnceWithDifferentStoresOneIsRefused(t *testing.T) {
	run(t, setup{size: 1}, func(t *testing.T, c *cluster) {
		c.shutDown(c.nodes[0])
		shared := store.NewMemory()
		for _, second := range []store.Store{shared, store.NewMemory()} {
			var starting sync.WaitGroup
			var refused atomic.Int32
			for addr, records := range map[string]store.Store{"127.0.0.1:5000": shared, "127.0.0.1:5001": second} {
				starting.Go(func() {
					if c.try(addr, tactus.Config{Store: records, Cluster: c.mesh.NewNode()}) != nil {
						refused.Add(1)
					}
				})
			}
			starting.Wait()
			expect(t, "whether one was refused", refused.Load() == 1, second != shared)
			expectBetween(t, "refused nodes", refused.Load(), 0, 1)
		}
	})
}

func TestANodeDoesNotJoinThoseOfTheFirstReleaseWhoseStoreItWouldMigrate(t *testing.T) {
	run(t, setup{size: 1}, func(t *testing.T, c *cluster) {
		c.shutDown(c.nodes[0])
		old, err := c.mesh.NewNode().Join(t.Context(), mesh.Node{OnChanges: func(int64, []mesh.Change) {}, OnEnvelope: func(*meshpb.Envelope) {}})
		must(t, err)
		defer old.Leave()
		must(t, old.Commit(t.Context(), mesh.Announce(&meshpb.Member{Id: old.ID(), Url: "https://old.example"})))
		records := store.NewMemory()
		expectFailure(t, c.try("127.0.0.1:5000", tactus.Config{Store: records, Cluster: c.mesh.NewNode()}), "stop them all before you upgrade")
		names, err := records.List(t.Context(), store.Range{})
		must(t, err)
		expectEvents(t, "the store's records", names)
	})
}

func TestNeitherALoneServerNorAnotherClusterServesFromAClustersStore(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		other := meshtest.New(1, calm)
		defer other.Close()
		for _, config := range []tactus.Config{{Store: c.vault}, {Store: c.vault, Cluster: other.NewNode()}} {
			if err := c.try("127.0.0.1:5000", config); !errors.Is(err, store.ErrHeld) {
				t.Errorf("the server ended with %v", err)
			}
		}
	})
}

func TestAnyNodeListsAndReturnsAParkedMessageWhenTheLotsNodeHasDied(t *testing.T) {
	run(t, setup{size: 3, town: oneTown, declare: func(g *town) {
		world.Receive(g.World, func(*testpb.Item) error { return errors.New("a bug") })
		world.OnBounce(g.World, func(*testpb.Item, *session.Error) error { return g.add("back") })
	}}, func(t *testing.T, c *cluster) {
		in(c, firstTown, func(g *town) { g.SendDurable(firstTown, new(testpb.Item)) })
		time.Sleep(time.Second)
		expect(t, "what A counts", c.nodes[0].Stats().Parked, 1)
		c.nodes[0].kill()
		time.Sleep(meshtest.Lease + 2*time.Second)
		b, last := c.nodes[1], c.nodes[2]
		expect(t, "what the others count", b.Stats().Parked+last.Stats().Parked, 1)
		parked, err := last.Parked(t.Context(), "", 0)
		must(t, err)
		must(t, last.ReturnParked(c.within(), parked[0].ID))
		time.Sleep(time.Second)
		expectEvents(t, "bounces", c.seen("back"), "back")
		expect(t, "what they count then", b.Stats().Parked+last.Stats().Parked, 0)
	})
}

func TestARepeatThatIsOvertakenByTheLotsReleaseHasNoEffect(t *testing.T) {
	run(t, setup{size: 3, town: oneTown}, func(t *testing.T, c *cluster) {
		a, b, last := c.nodes[0], c.nodes[1], c.nodes[2]
		bank, gate := c.bankOn(b), make(chan struct{})
		c.mesh.Intercept(func(from, to *meshtest.Node, e *meshpb.Envelope) bool {
			if from == a.mesh && to == b.mesh && isDurable(e) {
				<-gate
			}
			return true
		})
		in(c, firstTown, func(g *town) { g.SendDurable(bank, &testpb.Score{Points: 1}) })
		for range 120 { // the lot stays on the third node, and the bank on the second
			_ = last.DiscardParked(c.within(), "none")
			b.Send(bank, c.errand(func(*wallet) {}))
			time.Sleep(time.Second)
		}
		expect(t, "the gold, from the lot", goldOf(c, b, bank), 1)
		close(gate)
		time.Sleep(20 * time.Second)
		expect(t, "the gold, after the sender's own repeats", c.goldAt(bank), 1)
	})
}

func goldOf(c *cluster, n *node, bank world.Address) (points uint32) {
	_, err := tactus.Ask[*testpb.Command](c.within(), n.Server, bank, c.errand(func(w *wallet) { points = w.gold.Points }))
	must(c.t, err)
	return points
}

func TestRepliesThatWaitForASaveSurviveAMove(t *testing.T) {
	const count = 40
	run(t, setup{town: oneTown, declare: func(g *town) {
		g.note = func(*world.Player, *testpb.Note) { g.SendDurable(walletAt("bank"), &testpb.Score{Points: 1}) }
	}}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.vault.intercept(func(_ *node, _, name string) error {
			if owner, _ := post.ParseRecordName(name); owner == post.WorldRecord {
				time.Sleep(50 * time.Millisecond)
			}
			return nil
		})
		time.AfterFunc(300*time.Millisecond, c.nodes[0].stop)
		var requests sync.WaitGroup
		for range count {
			requests.Go(func() {
				_, err := client.Request[*testpb.Note](c.within(), ann.Client, new(testpb.Note))
				expect(t, "a request's error", err, nil)
			})
			time.Sleep(25 * time.Millisecond)
		}
		requests.Wait()
		time.Sleep(10 * time.Second)
		expect(t, "the town's node", c.hostsOf(firstTown), "B")
		expect(t, "the gold", c.goldAt(walletAt("bank")), count)
	})
}

func TestANodeWithACopyOfTheRunningStoreDoesNotStart(t *testing.T) {
	run(t, setup{size: 1, town: oneTown}, func(t *testing.T, c *cluster) {
		err := c.try("127.0.0.1:5000", tactus.Config{Store: copyOf(t, c.vault), Cluster: c.mesh.NewNode()})
		expectFailure(t, err, "and not a copy")
	})
}
