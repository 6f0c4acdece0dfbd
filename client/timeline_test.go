package client_test

import (
	"context"
	"fmt"
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestOthersEnterAndLeaveAtTheMomentThatIsDrawn(t *testing.T) {
	onCircuit(t, badLink, 20, func(t *testing.T, s *tactustest.Server, c *circuit, ann *racer) {
		shooter := c.targets.Spawn(&testpb.Piece{X: 1})
		c.onTick = func() {
			for id, piece := range c.targets.All() {
				piece.X++
				if piece.Age++; id != shooter && piece.Age == 30 {
					c.targets.Despawn(id)
				}
			}
		}
		s.Advance(3 * time.Second)
		appeared, late, early := 0, 0, 0
		ann.targets.OnAppear(func(id client.ID, shot *testpb.Piece) {
			if appeared++; math.Abs(float64(shot.X-ann.targets.Smooth(shooter).X)) > 0.01 {
				t.Errorf("shot %d appears at %v, and its shooter is at %v", id, shot.X, ann.targets.Smooth(shooter).X)
			}
		})
		ann.targets.OnLeave(func(id client.ID, _ *testpb.Piece) {
			if ann.targets.Smooth(id) != nil {
				late++
			}
		})
		ann.targets.OnVanish(func(_ client.ID, shot *testpb.Piece) {
			if shot.Age < 27 {
				early++
			}
		})
		for range 20 {
			c.targets.Spawn(&testpb.Piece{X: c.targets.Get(shooter).X})
			s.Advance(13 * tick)
		}
		// A shot's last snapshot may be lost, and its leave may come late.
		if s.Advance(time.Second); appeared != 20 || late < 15 || early > 3 || drawnCount(ann.targets) != 1 {
			t.Errorf("of 20 shots %d appeared, %d were drawn on after they had left, and %d vanished early", appeared, late, early)
		}
	})
}

// strafe moves targets in and out of the fog, on curves, while they crouch and rest.
func strafe(targets *world.Table[*testpb.Piece], tick uint64) {
	for id, target := range targets.All() {
		if phase := tick + 17*uint64(id); phase/40%4 != 0 {
			target.Age++
			target.X, target.Crouched = float32(100+150*math.Sin(float64(target.Age+9*id)/15)), phase/7%2 == 0
		}
	}
}

func TestAsSeenByIsWhatWasDrawnAndReplays(t *testing.T) {
	for _, rate := range []int{60, 20} {
		t.Run(fmt.Sprint(rate, " snapshots a second"), func(t *testing.T) {
			judged, wrong := 0, 0
			live := false // it is not, in the replay
			setup := func(s *tactus.Server) {
				s.AddWorld("circuit", func(w *world.World) world.Game {
					c := newCircuit(w).(*circuit)
					c.onTick = func() {
						if c.targets.Len() < 6 {
							c.targets.Spawn(&testpb.Piece{})
						}
						strafe(c.targets, w.Tick())
					}
					c.after = func(p *world.Player, in *testpb.Controls) {
						for id := range c.targets.All() {
							seen, drawn := c.targets.AsSeenBy(p, id), in.Drawn[id]
							c.runners.Of(p).Hp += math.Float32bits(seen.X) // so that a replay must agree
							if drawn == nil || !live {
								continue
							}
							if judged++; math.Abs(float64(seen.X-drawn.X)) > 1e-4 || seen.Crouched != drawn.Crouched || seen.Age != drawn.Age {
								wrong++
								t.Logf("at tick %d, target %d was drawn as %v and judged as %v", w.Tick(), id, drawn, seen)
							}
						}
					}
					return c
				}, world.Config{SnapshotRate: rate})
			}
			link := badLink
			link.Jitter = 20 * time.Millisecond
			tactustest.Run(t, tactustest.Config{Link: link, Setup: setup, CheckDeterminism: true}, func(_ *testing.T, s *tactustest.Server) {
				ann := joinRace(s, "Ann")
				ann.SampleInputs(func() proto.Message {
					in := &testpb.Controls{Drawn: map[uint32]*testpb.Piece{}}
					for id, target := range ann.targets.AllSmooth() {
						in.Drawn[id] = target
					}
					return in
				})
				live = true
				s.Advance(12 * time.Second)
				live = false
			})
			if judged < 2000 || wrong > 0 {
				t.Errorf("%d of %d targets were not judged as they were drawn", wrong, judged)
			}
		})
	}
}

func TestAPacketFindsWhatEnteredBeforeItAndWhatLeftAfter(t *testing.T) {
	onCircuit(t, tactustest.Link{Latency: 30 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.1}, 20,
		func(t *testing.T, s *tactustest.Server, c *circuit, ann *racer) {
			c.onCommand = func(p *world.Player) { p.Send(&testpb.Note{Number: c.targets.Spawn(&testpb.Piece{X: 1})}) }
			c.onTick = func() {
				for id, target := range c.targets.All() {
					if target.Age++; target.Age == 4 { // so that it is in one snapshot, or two
						c.targets.Despawn(id)
					}
				}
			}
			found := 0
			client.Handle(ann.Client, func(note *testpb.Note) {
				if ann.targets.Get(note.Number) != nil {
					found++
				}
			})
			for i := range 40 {
				ann.SetFrameRate([]int{60, 2}[i/20]) // in a long frame an entity enters and leaves
				must(t, ann.Send(&testpb.Command{}))
				s.Advance(7 * tick)
			}
			must(t, ann.Send(&testpb.Command{}))
			must(t, s.Await(ann.Flush))
			if must(t, ann.Update()); found != 41 {
				t.Errorf("%d of 41 packets found their entities", found)
			}
			if s.Settle(); ann.targets.Len() > 1 {
				t.Errorf("%d entities linger", ann.targets.Len())
			}
		})
}

func TestAPacketIsNotHeldForGoodByAWorldThatSendsNoSnapshots(t *testing.T) {
	setup := func(s *tactus.Server) { s.AddWorld("circuit", newCircuit, world.Config{}) }
	tactustest.Run(t, tactustest.Config{Setup: setup, AllowPanics: true}, func(t *testing.T, s *tactustest.Server) {
		ann, c := joinRace(s, "Ann"), tactustest.Game[*circuit](s)
		c.onTick = func() { panic("broken") }
		ann.onServer.Send(&testpb.Note{})
		if s.Advance(3 * time.Second); len(tactustest.Received[*testpb.Note](ann.Player)) != 1 {
			t.Error("the packet was not handled")
		}
	})
}

func TestTheViewIsWholeWhenJoinReturnsAndItsProgressShows(t *testing.T) {
	const count = 5000
	onCircuit(t, tactustest.Link{Latency: 20 * time.Millisecond}, 20, func(t *testing.T, s *tactustest.Server, c *circuit, ann *racer) {
		ann.Close()
		for range count {
			c.cars.Spawn(&testpb.Piece{X: 1, Age: math.MaxUint32, Dashes: math.MaxUint32, Hp: math.MaxUint32})
		}
		s.Advance(100 * time.Millisecond)
		bob, err := s.Connect(client.Config{Name: "Bob"})
		must(t, err)
		parked, partial := client.NewTable[*testpb.Piece](bob.Client, "cars"), false
		bob.OnFrame(func() {
			have, want := bob.Progress()
			partial = partial || have > 0 && have < want && want >= count
		})
		must(t, s.Await(func(ctx context.Context) error { return bob.Client.Join(ctx, session.Target{Kind: "circuit"}) }))
		must(t, bob.Update())
		if have, want := bob.Progress(); parked.Len() != count || drawnCount(parked) != count || have != want || !partial {
			t.Errorf("it has %d entities, at %d of %d; it was seen filling: %v", parked.Len(), have, want, partial)
		}
	})
}

func TestWhatLeftWhileThereWereNoFramesIsNotDrawnAfterwards(t *testing.T) {
	onCircuit(t, tactustest.Link{}, 20, func(t *testing.T, s *tactustest.Server, c *circuit, ann *racer) {
		gone, back, vanished := c.targets.Spawn(&testpb.Piece{X: 1}), c.targets.Spawn(&testpb.Piece{X: 1}), 0
		ann.targets.OnVanish(func(client.ID, *testpb.Piece) { vanished++ })
		s.Advance(time.Second)
		ann.SetFrameRate(0)
		c.targets.Despawn(gone)
		c.targets.Get(back).X = 0
		s.Advance(3 * time.Second)
		c.targets.Get(back).X = 2
		s.Advance(time.Second)
		ann.SetFrameRate(60)
		if s.Advance(time.Second); drawnCount(ann.targets) != 1 || ann.targets.Smooth(back).X != 2 || vanished != 2 {
			t.Errorf("%d are drawn, and %d have vanished", drawnCount(ann.targets), vanished)
		}
	})
}

func TestAPacketDoesNotWaitLongBehindACrowd(t *testing.T) {
	const count = 4000 // which takes 4 s at this bandwidth
	setup := func(s *tactus.Server) { s.AddWorld("circuit", newCircuit, world.Config{Bandwidth: 4 << 10}) }
	tactustest.Run(t, tactustest.Config{Setup: setup}, func(t *testing.T, s *tactustest.Server) {
		ann, c := joinRace(s, "Ann"), tactustest.Game[*circuit](s)
		found := 0
		client.Handle(ann.Client, func(*testpb.Note) { found = ann.cars.Len() })
		for range count {
			c.cars.Spawn(&testpb.Piece{X: 1, Age: math.MaxUint32, Dashes: math.MaxUint32, Hp: math.MaxUint32})
		}
		ann.onServer.Send(&testpb.Note{})
		if s.Advance(time.Second); found != count {
			t.Errorf("after a second the packet has found %d entities", found)
		}
	})
}
