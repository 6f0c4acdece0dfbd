package server_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/tactustest"
)

func TestAClientThatNeverAcknowledgesTouchesNoTickAndNoOtherClient(t *testing.T) {
	play(t, script{start: spawn(20), update: stampAll}, func(t *testing.T, s *stage) {
		mute, bob := s.seat("Mute"), s.Join("arena", "Bob")
		bodies, g := bodiesOf(bob), s.game()
		ticks, snapshots := g.Tick(), bob.Stats().Snapshots
		s.Advance(time.Second)
		mute.read(mute.datagrams)
		mute.heard = nil
		s.Advance(2 * time.Second)
		mute.read(mute.datagrams)

		expect(t, "ticks", g.Tick()-ticks, 180)
		expect(t, "Bob's snapshots", bob.Stats().Snapshots-snapshots, 180)
		expectBetween(t, "the age of Bob's copy, in ticks", g.bodies.Get(1).Hp-bodies.Get(1).Hp, 0, 1)
		expectBetween(t, "bytes for the mute client, where a healthy one takes over 10,000", len(mute.heard), 1, 2000)
	})
}

func TestAClientWhoseLinkIsDownTouchesNoTickAndNoOtherClient(t *testing.T) {
	playOnEachTransport(t, script{start: spawn(5), update: fillAll}, func(t *testing.T, s *stage) {
		ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
		ann.SetLink(tactustest.Link{Down: true})
		ticks, snapshots := s.Stats().Ticks, bob.Stats().Snapshots
		s.Advance(2 * time.Second)
		expect(t, "ticks", s.Stats().Ticks-ticks, 120)
		expect(t, "Bob's snapshots", bob.Stats().Snapshots-snapshots, 120)
	})
}

// fillAll changes 300 bytes of every body in every tick.
func fillAll(g *game) {
	for _, body := range g.bodies.All() {
		body.Name = fmt.Sprint(g.Tick(), kilobyte[:300])
	}
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // a pool takes two collections to empty
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAClientThatStopsReadingCostsNoMemoryAndThenGetsTheCurrentState(t *testing.T) {
	playOnEachTransport(t, script{kit: smallQueue, start: spawn(10), update: fillAll}, func(t *testing.T, s *stage) {
		ann, g := s.seat("Ann"), s.game()
		onlyPing := func(seconds int) {
			for range seconds {
				ann.sendUnreliable([]byte{byte(wire.KindPing), 0})
				s.Advance(time.Second)
			}
		}
		onlyPing(10)
		before := liveHeap()
		onlyPing(10) // 2 MB of changes
		expectBetween(t, "the heap's growth", max(liveHeap()-before, 0), 0, 200<<10)

		ann.run(500 * time.Millisecond)
		expectBetween(t, "the age of the copy, in ticks", g.Tick()-ann.copy.Tick, 0, 1)
		g.script.update = nil
		ann.run(3 * period)
		expectBody(t, ann.body(10), g.bodies.Get(10))
		expectEvents(t, s.seen("leave"))
	})
}
