package nodes_test

import (
	"context"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

func TestInARollingDeployAServiceStartsWhereItsKindIsNewest(t *testing.T) {
	var version uint32
	addSafe := func(server *tactus.Server) {
		server.AddService("safe", func(s *service.Service) {
			gold := service.NewState[*testpb.Score](s)
			service.ReceiveQuestion(s, func(_ context.Context, paid *testpb.Score) (*testpb.Score, error) {
				gold.Points += paid.Points
				return gold, nil
			})
			s.OnMigrate(func(saved *service.Saved) error {
				return service.Convert(saved, func(m *testpb.Score) (*testpb.Score, error) { return &testpb.Score{Points: 100 * m.Points}, nil })
			})
		}, service.Config{Version: version, IdleTimeout: time.Second})
	}
	run(t, setup{size: 1, server: addSafe}, func(t *testing.T, c *cluster) {
		payThrough := func(n *node) uint32 {
			gold, err := tactus.Ask[*testpb.Score](t.Context(), n.Server, world.Address{Kind: "safe", Key: "ann"}, &testpb.Score{Points: 1})
			must(t, err)
			time.Sleep(5 * time.Second) // it stops
			return gold.Points
		}
		old := c.nodes[0]
		expect(t, "the gold", payThrough(old), 1)
		version++
		expect(t, "the gold through the new node", payThrough(c.start()), 101)
		expect(t, "the gold through the old node", payThrough(old), 102)
	})
}

func TestAWorldThatMigratesAsItMovesKeepsWhatItWas(t *testing.T) {
	migrate := func(g *town) { g.OnMigrate(func(*world.Saved) error { return nil }) }
	run(t, setup{size: 1, town: world.Config{Standing: 1, Version: 1}, declare: migrate}, func(t *testing.T, c *cluster) {
		c.town.Version = 2
		c.start()
		must(t, c.drain(c.nodes[0]))
		time.Sleep(time.Second)
		kept, err := c.vault.Rows(t.Context(), "world/town/1", store.Only(shape.ReplacedRow(1)))
		must(t, err)
		expect(t, "the checkpoints of version 1", len(kept), 1)
	})
}
