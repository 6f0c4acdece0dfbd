package mesh_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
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
