//go:build unix

package cluster_test

import (
	"context"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/swarm"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
)

// underBots has the 200 bots of the scenario rooms play on three nodes, and measures them through an event:
// as `bench bots` does, and as it does with -verify, when every bot decodes its world.
func underBots(b *testing.B, event func(b *testing.B, nodes []*node, bots *swarm.Swarm)) {
	b.Run("plain", func(b *testing.B) { measureBots(b, false, event) })
	b.Run("verify", func(b *testing.B) { measureBots(b, true, event) })
}

func measureBots(b *testing.B, verify bool, event func(*testing.B, []*node, *swarm.Swarm)) {
	if b.N > 1 {
		b.Fatal("use -benchtime 1x")
	}
	bed, ca := newTestbed(b).withStore(), newAuthority(b)
	var nodes []*node
	for range 3 {
		nodes = append(nodes, bed.start(append(ca.nodeFlags(), mortal)...))
	}
	rooms, err := arena.Find("rooms")
	must(b, err)
	bots, err := swarm.Connect(b.Context(), swarm.Config{Scenario: rooms, Addrs: addrsOf(nodes...), Transport: client.QUIC, Clients: rooms.Clients(), Decode: verify})
	must(b, err)
	defer bots.Close()
	bots.Play(b.Context(), 3*time.Second)

	measuring, stop := context.WithCancel(b.Context())
	defer stop()
	measured := make(chan struct{})
	go func() {
		defer close(measured)
		bots.Measure(measuring, patience)
	}()
	event(b, nodes, bots)
	until(b, "every bot plays", func() bool { return bots.Connected() == rooms.Clients() })
	bots.Play(b.Context(), time.Second)
	stop()
	<-measured

	if verify {
		bots.Verify(b.Context())
	}
	report := bots.Report()
	if report.Clients != rooms.Clients() || verify && report.Checked == 0 || report.Mismatches > 0 {
		b.Errorf("bots were lost, or are out of step: %+v", report)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(report.MaxGapMs, "maxGapMs")
	b.ReportMetric(report.GapP99Ms, "gapP99Ms")
	b.ReportMetric(report.FrameLagP99Ms, "frameLagP99Ms")
	b.ReportMetric(float64(report.RewoundTicks), "rewoundTicks")
}

// BenchmarkUndisturbed shows the gaps that the machine causes by itself.
func BenchmarkUndisturbed(b *testing.B) {
	underBots(b, func(b *testing.B, _ []*node, bots *swarm.Swarm) { bots.Play(b.Context(), 5*time.Second) })
}

func BenchmarkRollingRestart(b *testing.B) {
	underBots(b, func(b *testing.B, nodes []*node, bots *swarm.Swarm) {
		var longest time.Duration
		for _, n := range nodes {
			start := time.Now()
			n.stop()
			longest = max(longest, time.Since(start))
			n.start()
			bots.Play(b.Context(), time.Second/2)
		}
		b.ReportMetric(float64(longest.Milliseconds()), "longestStopMs")
	})
}

// BenchmarkKill's maxGapMs is the time until the last of the dead node's players plays again.
func BenchmarkKill(b *testing.B) {
	underBots(b, func(b *testing.B, nodes []*node, bots *swarm.Swarm) {
		all := bots.Connected()
		nodes[0].kill()
		until(b, "the loss is noticed", func() bool { return bots.Connected() < all })
	})
}

// BenchmarkAdmission logs players in, and then seats them, 16 at a time: on a server by itself, and on three nodes.
func BenchmarkAdmission(b *testing.B) {
	b.Run("alone", func(b *testing.B) {
		bed := newTestbed(b).withStore()
		n := bed.prepare()
		n.args = []string{"-addr", n.addr, "-admin", "127.0.0.1:0", "-store", bed.store}
		admit(b, bed, n.start())
	})
	b.Run("cluster", func(b *testing.B) {
		bed := newTestbed(b).withStore()
		admit(b, bed, bed.start(), bed.start(), bed.start())
	})
}

func admit(b *testing.B, bed *testbed, nodes ...*node) {
	players, etcd := make([]*client.Client, 400), bed.etcdClient()
	ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
	defer cancel()
	revision := func() int64 {
		found, err := etcd.Get(b.Context(), "none")
		must(b, err)
		return found.Header.GetRevision()
	}
	phase := func(name string, do func(i int) error) {
		var all errgroup.Group
		all.SetLimit(16)
		before, start := revision(), time.Now()
		for i := range players {
			all.Go(func() error { return do(i) })
		}
		must(b, all.Wait())
		b.ReportMetric(float64(len(players))/time.Since(start).Seconds(), name+"s/s")
		time.Sleep(time.Second) // releases and listings follow in the background
		b.ReportMetric(float64(revision()-before)/float64(len(players)), "writes/"+name)
	}
	phase("login", func(i int) (err error) {
		players[i], err = client.Connect(ctx, nodes[i%len(nodes)].addr, client.Config{Transport: client.QUIC})
		return err
	})
	phase("join", func(i int) error { return players[i].Join(ctx, session.Target{Kind: roomKind}) })
	phase("logout", func(i int) error {
		players[i].Close()
		return nil
	})
	b.ReportMetric(0, "ns/op")
}
