package nodes_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/world"
)

func TestAnEndedWorldOnAFencedNodePaysOnce(t *testing.T) {
	run(t, setup{}, func(t *testing.T, c *cluster) {
		a, b := c.nodes[0], c.nodes[1]
		at := c.open()
		expect(t, "host", c.hostsOf(at), "A")
		bank, gate := c.bankOn(b), make(chan struct{})
		var restored atomic.Bool
		c.vault.intercept(func(n *node, call, name string) error {
			if n == a && call == "delete" && strings.HasPrefix(name, "world") {
				<-gate
			} else if n == b && strings.HasPrefix(name, "world") {
				restored.Store(true)
			}
			return nil
		})
		in(c, at, func(g *town) { g.SendDurable(bank, &testpb.Score{Points: 100}); g.End("Over") })
		time.Sleep(4600 * time.Millisecond)
		a.mesh.Cut(true)
		c.until("B has the world", restored.Load)
		time.Sleep(200 * time.Millisecond)
		close(gate)
		time.Sleep(100 * time.Millisecond)
		a.mesh.Cut(false)
		time.Sleep(30 * time.Second)
		expect(t, "the gold", c.goldAt(bank), 100)
	})
}

func TestAnOutboxIsSeenThroughThoughItsServiceIsAskedBeforeTheSweep(t *testing.T) {
	for _, name := range []string{"stateful, store away", "stateless, slow list"} {
		t.Run(name, func(t *testing.T) {
			till := world.Address{Kind: "till", Key: "1"}
			run(t, setup{server: func(s *tactus.Server) {
				s.AddService("till", func(s *service.Service) {
					if strings.HasPrefix(name, "stateful") {
						service.NewState[*testpb.Score](s)
					}
					service.Receive(s, func(context.Context, *testpb.Note) error { return nil })
					service.Receive(s, func(_ context.Context, gold *testpb.Score) error { s.SendDurable(walletAt("bank"), gold); return nil })
				}, service.Config{})
			}}, func(t *testing.T, c *cluster) {
				a, b := c.nodes[0], c.nodes[1]
				var open atomic.Bool
				c.vault.intercept(func(_ *node, call, name string) error {
					if call == "list" {
						time.Sleep(300 * time.Millisecond)
					}
					if strings.Contains(name, "wallet") && !open.Load() {
						return errStoreAway
					}
					return nil
				})
				a.Send(till, &testpb.Score{Points: 100})
				time.Sleep(500 * time.Millisecond)
				a.kill()
				open.Store(true)
				c.vault.away.Store(strings.HasPrefix(name, "stateful"))
				for range (meshtest.Lease + 2*time.Second) / (100 * time.Millisecond) {
					b.Send(till, new(testpb.Note))
					time.Sleep(100 * time.Millisecond)
				}
				c.vault.away.Store(false)
				time.Sleep(10 * time.Minute)
				expect(t, "parked", b.Stats().Parked, 0)
				expect(t, "the gold", c.goldAt(walletAt("bank")), 100)
			})
		})
	}
}

// A, of the old build, lacks the kind "till". A till is handed from B to C while A's town repeats its receipt.
func TestANodeThatLacksAKindDoesNotSpeakForIt(t *testing.T) {
	var builds atomic.Int32
	till := world.Address{Kind: "till", Key: "1"}
	run(t, setup{size: 3, town: oneTown, server: func(s *tactus.Server) {
		if builds.Add(1) > 1 {
			s.AddService("till", func(s *service.Service) {
				service.Receive(s, func(_ context.Context, gold *testpb.Score) error { s.SendDurable(firstTown, gold); return nil })
			}, service.Config{})
		}
	}}, func(t *testing.T, c *cluster) {
		a, b, last := c.nodes[0], c.nodes[1], c.nodes[2]
		var mended atomic.Bool
		c.mesh.Intercept(func(from, to *meshtest.Node, e *meshpb.Envelope) bool {
			if to == last.mesh && e.GetPost() != nil && e.GetPost().GetLetter() == nil {
				time.Sleep(2 * time.Second) // the order to start it is slow
			}
			return mended.Load() || from != a.mesh || e.GetPost().GetLetter().GetKind() != post.Receipt
		})
		b.Send(till, &testpb.Score{Points: 100})
		time.Sleep(2500 * time.Millisecond)
		expect(t, "the gold at first", c.goldAt(firstTown), 100)
		go func() { _ = c.drain(b) }()
		time.Sleep(100 * time.Millisecond)
		mended.Store(true)
		time.Sleep(time.Minute)
		expect(t, "the gold", c.goldAt(firstTown), 100)
	})
}
