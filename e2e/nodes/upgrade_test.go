package nodes_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/world"
)

func TestOnlyTheFirstNodeIsRefusedForAStandingWorldThatItCannotRestore(t *testing.T) {
	run(t, setup{size: 1, town: world.Config{Standing: 1, Version: 2}}, func(t *testing.T, c *cluster) {
		time.Sleep(6 * time.Second) // the store has the town
		c.town.Version = 1
		c.join(c.start(), "Ann", firstTown).expectPlaying(firstTown)
		c.shutDown(c.nodes[1])
		c.shutDown(c.nodes[0])

		first := &node{name: "the refused node"}
		c.vault.intercept(func(_ *node, call, name string) error {
			if call != "list" {
				t.Errorf("there is a %s of %s", call, name)
			}
			return nil
		})
		udp, tcp, err := c.network.Listen("127.0.0.1:5000")
		must(t, err)
		first.Server = tactus.New(tactus.Config{
			UDP: udp, TCP: tcp, Store: lentStore{c.vault, first}, Cluster: c.mesh.NewNode(), Log: slog.New(slog.DiscardHandler),
		})
		c.addGame(first)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		expectFailure(t, first.Serve(ctx), "this is the older version 1")
	})
}

func TestAMigrationCanBeUndoneThoughItsWorldMovedBeforeItWasSaved(t *testing.T) {
	migrate := func(g *town) {
		g.OnMigrate(func(saved *world.Saved) error {
			return world.Convert(saved, func(gold *testpb.Score) (*testpb.Score, error) { return &testpb.Score{Points: 100 * gold.Points}, nil })
		})
	}
	run(t, setup{size: 1, town: world.Config{Standing: 1, Version: 1}, declare: migrate}, func(t *testing.T, c *cluster) {
		in(c, firstTown, func(g *town) { g.gold.Get().Points = 3 })
		c.shutDown(c.nodes[0])

		record, failures := post.RecordName(post.WorldRecord, post.Address(firstTown)), 0
		c.vault.intercept(func(n *node, call, name string) error {
			if call != "save" || name != record || n.name != "B" && failures > 0 {
				return nil
			}
			if n.name == "C" {
				failures++
			}
			return errStoreAway
		})
		c.town.Version = 2
		from, to := c.start(), c.start()
		must(t, c.drain(from))
		expect(t, "the town's node", c.hostsOf(firstTown), "C")
		time.Sleep(6 * time.Second)
		expect(t, "the migrated gold", c.goldAt(firstTown), 300)
		c.shutDown(from, to)

		undone, err := tactus.UndoMigrations(t.Context(), c.vault.Store, tactus.Undo{Kind: "town", Version: 1})
		if err != nil || len(undone) != 1 || undone[0].Refusal != nil {
			t.Fatal(undone, err)
		}
		clear(c.vault.ticks) // the town has gone back in time
		c.town.Version = 1
		c.start()
		expect(t, "the gold", c.goldAt(firstTown), 3)
	})
}
