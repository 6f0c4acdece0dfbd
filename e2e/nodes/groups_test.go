package nodes_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func TestGroupsOutlastAMoveAndThenACrash(t *testing.T) {
	declare := func(g *town) {
		g.flags = world.NewTable(g.World, "flags", world.TableConfig[*testpb.Body]{Visibility: world.GroupOnly})
	}
	run(t, setup{town: oftenSaved, declare: declare}, func(t *testing.T, c *cluster) {
		var sees atomic.Value
		ann, err := c.dial(c.nodes[1], client.Config{Name: "Ann"}, func(p *player) {
			seen := client.NewTable[*testpb.Body](p.Client, "flags")
			client.Handle(p.Client, func(*testpb.Note) {
				names := ""
				for _, flag := range seen.All() {
					names += flag.Name
				}
				sees.Store(names)
			})
		})
		must(t, err)
		must(t, ann.Join(c.within(), session.Target{Kind: "town"}))
		after := func(what, host, want string) {
			t.Helper()
			time.Sleep(3 * time.Second)
			ann.expectPlaying(firstTown)
			expect(t, "after "+what+", the town's node and what Ann sees", [2]any{c.hostsOf(firstTown), sees.Load()}, [2]any{host, want})
		}
		var green world.ID
		in(c, firstTown, func(g *town) {
			g.flags.SetGroup(g.flags.Spawn(&testpb.Body{Name: "r"}), "red")
			g.flags.SetGroup(g.flags.Spawn(&testpb.Body{Name: "b"}), "blue")
			green = g.flags.Spawn(&testpb.Body{Name: "g"})
			g.Player(ann.Identity().ID).SetGroup("red")
		})
		after("the start", "A", "r")
		c.shutDown(c.nodes[0])
		after("a move", "B", "r")
		in(c, firstTown, func(g *town) {
			g.flags.SetGroup(green, "blue")
			g.Player(ann.Identity().ID).SetGroup("blue")
		})
		after("a change of sides", "B", "bg")
		c.nodes[1].kill()
		c.startAt(c.nodes[1].addr)
		c.until("Ann is back", func() bool { return len(ann.seen("back")) > 0 })
		after("a crash", "C", "bg")
	})
}
