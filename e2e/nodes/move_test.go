package nodes_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/replay"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// oneTown has a standing town, which the first node gets.
var oneTown = world.Config{Standing: 1}

func isMove(e *meshpb.Envelope) bool    { return e.GetMove() != nil }
func isReply(e *meshpb.Envelope) bool   { return e.GetReply() != nil }
func isSession(e *meshpb.Envelope) bool { return e.GetSession() != nil }

func TestNeitherTheGameNorItsPlayersNoticeAMove(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		a, b := c.nodes[0], c.nodes[1]
		var players []*player
		for _, transport := range []client.Transport{client.QUIC, client.WebTransport, client.WebSocket} {
			p, err := c.dial(a, client.Config{Name: string(transport), Transport: transport}, nil)
			must(t, err)
			must(t, p.Join(c.within(), session.Target{Kind: "town"}))
			players = append(players, p)
		}
		watcher := c.connect(b, "Eve")
		must(t, watcher.Spectate(c.within(), session.Target{Kind: "town"}))
		var due uint64
		in(c, firstTown, func(g *town) {
			g.After(2*time.Second, &testpb.Alarm{Name: "timer"})
			g.gold.Get().Points, due = 7, g.Tick()+20
		})
		before := c.hooks()

		c.shutDown(a)
		time.Sleep(5 * time.Second)
		for _, p := range append(players, watcher) {
			p.expectPlaying(firstTown)
			p.expectUndisturbed()
		}
		expect(t, "B", b.gauges(), gauges{connections: 4, sessions: 4, players: 3, worlds: 1})
		expect(t, "the gold", c.goldAt(firstTown), 7)
		expectEvents(t, "hooks", c.hooks(), before...)
		expectEvents(t, "timers", c.seen("alarm"), fmt.Sprint("alarm timer in tick ", due))
	})
}

func TestPacketsThatArePutOffQueuedOrSentDuringAMoveArriveOnceAndInOrder(t *testing.T) {
	putOff := func(g *town) {
		g.RunHandlersWith(func(*world.Player, protoreflect.MessageType, func() error) error { return world.ErrPutOff })
		g.note = func(_ *world.Player, note *testpb.Note) { _ = g.add("note %d", note.Number) }
	}
	run(t, setup{town: oneTown, declare: putOff}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.strikeOnce(isMove, func() bool {
			time.Sleep(300 * time.Millisecond) // while the world stands still
			return true
		})
		time.AfterFunc(200*time.Millisecond, c.nodes[0].stop)
		for i := range 200 {
			must(t, ann.Send(&testpb.Note{Number: uint32(i + 1)}))
			time.Sleep(5 * time.Millisecond)
		}
		ann.flush()
		expect(t, "the town's node", c.hostsOf(firstTown), "B")
		expectEvents(t, "handled", c.seen("note"), notesUpTo(200)...)
		expectEvents(t, "echoes", ann.seen("note"), notesUpTo(200)...)
	})
}

func TestRequestsInFlightDuringAMoveAreAnswered(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		a := c.nodes[0]
		in(c, walletAt("far"), func(w *wallet) { w.gold.Points = 5 })
		ann, bob, cat := c.join(a, "Ann", firstTown), c.join(a, "Bob", firstTown), c.join(a, "Cat", firstTown)
		var requests sync.WaitGroup
		for p, key := range map[*player]string{ann: "near", bob: "far"} {
			requests.Go(func() {
				_, err := client.Request[*testpb.Score](t.Context(), p.Client, &testpb.Item{Name: key, Weight: 1500})
				expect(t, "the error from the wallet that is "+key, err, nil)
			})
		}
		c.strikeOnce(isMove, func() bool {
			requests.Go(func() {
				_, err := client.Request[*testpb.Note](t.Context(), cat.Client, &testpb.Note{Number: 1})
				expect(t, "the error from the town", err, nil)
			})
			time.Sleep(50 * time.Millisecond)
			return true
		})
		time.Sleep(frameTime)
		c.shutDown(a)
		requests.Wait()
		expect(t, "calls served", len(c.seen("wallet")), 2)
		ann.expectUndisturbed()
		bob.expectUndisturbed()
	})
}

func TestAPlayerWhoIsAwayDuringAMoveResumesOnTheNewNode(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		ann.link.Set(netsim.Faults{Down: true})
		c.until("Ann is away", func() bool { return len(c.seen("drop")) == 1 })
		in(c, firstTown, func(g *town) { g.Broadcast(&testpb.Note{Number: 1}) })
		c.shutDown(c.nodes[0])
		in(c, firstTown, func(g *town) { g.Broadcast(&testpb.Note{Number: 2}) })
		must(t, ann.Send(&testpb.Note{Number: 3}))
		ann.link.Set(linkUp)
		ann.flush()
		expectEvents(t, "Ann's", ann.seen(""), "dropped: lost", "back, resumed: true", "note 1", "note 2", "note 3")
		expectEvents(t, "hooks", c.hooks(), "start", "join Ann", "drop Ann", "return Ann")
	})
}

func TestAPlayerWhoseSessionOverflowedBeforeAMoveLogsInToItsSeat(t *testing.T) {
	run(t, setup{town: oneTown, limits: session.Limits{MaxQueuedBytes: 256 << 10}}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		ann.link.Set(netsim.Faults{Down: true})
		c.until("Ann is away", func() bool { return len(c.seen("drop")) == 1 })
		in(c, firstTown, func(g *town) {
			for range 4 {
				g.Broadcast(&testpb.Note{Text: string(make([]byte, 100<<10))})
			}
		})
		c.shutDown(c.nodes[0])
		ann.link.Set(linkUp)
		c.until("Ann is back", func() bool { return len(ann.seen("back")) > 0 })
		ann.expectPlaying(firstTown)
		expectEvents(t, "Ann's", ann.seen("back", "left"), "back, resumed: false")
	})
}

func TestAPlayerWhoseSessionIsLostOnTheWayLogsInToItsSeat(t *testing.T) {
	run(t, setup{town: oneTown}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		c.strikeOnce(isSession, func() bool { return false })
		c.shutDown(c.nodes[0])
		c.until("Ann is back", func() bool { return len(ann.seen("back")) > 0 })
		time.Sleep(2 * time.Second)
		ann.expectPlaying(firstTown)
		expectEvents(t, "joins and leaves", c.seen("join", "leave"), "join Ann")
	})
}

func TestASessionThatArrivesTooLateDoesNotReplaceItsSuccessor(t *testing.T) {
	run(t, setup{size: 3}, func(t *testing.T, c *cluster) {
		ann := c.connect(c.nodes[0], "Ann")
		c.strikeOnce(isSession, func() bool {
			time.Sleep(15 * time.Second)
			return true
		})
		must(t, c.drain(c.nodes[0]))
		c.until("Ann is back", func() bool { return len(ann.seen("back")) > 0 })
		ann.Close()
		time.Sleep(frameTime)
		again := c.connect(c.nodes[2], "Ann")
		time.Sleep(10 * time.Second)
		again.flush()
		again.expectUndisturbed()
	})
}

func TestTheRecordingsOfAMovedWorldReplay(t *testing.T) {
	dir := t.TempDir()
	count := func(g *town) {
		g.update = func() { g.gold.Get().Points += uint32(g.Rand().IntN(9) + g.PlayerCount()) }
		g.note = func(_ *world.Player, note *testpb.Note) { g.gold.Get().Points *= note.Number }
	}
	s := setup{size: 1, town: oneTown, declare: count}
	s.town.Record.Dir = filepath.Join(dir, "A")
	run(t, s, func(t *testing.T, c *cluster) {
		c.town.Record.Dir = filepath.Join(dir, "B")
		c.start()
		ann := c.join(c.nodes[0], "Ann", firstTown)
		time.AfterFunc(time.Second, c.nodes[0].stop)
		for range 40 {
			must(t, ann.Send(&testpb.Note{Number: 3}))
			time.Sleep(50 * time.Millisecond)
		}
		ann.flush()
	})

	var spans [][2]uint64
	must(t, filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		server, game := tactus.New(tactus.Config{Log: slog.New(slog.DiscardHandler)}), &cluster{setup: s}
		server.AddWorld("town", func(w *world.World) world.Game { return game.newTown(new(node), w) }, world.Config{TickRate: 10})
		recording, err := replay.Open(t.Context(), server, path)
		if err != nil {
			return err
		}
		first, last := recording.Ticks()
		spans = append(spans, [2]uint64{first, last})
		return errors.Join(recording.Verify(), recording.Close())
	}))
	if len(spans) != 2 || spans[0][1] != spans[1][0] || spans[1][1] < spans[1][0]+5 {
		t.Errorf("the recordings span the ticks %v, want one on each node, without a gap", spans)
	}
}

func TestAWorldMovesToANewerGameAndNeverToAnOlder(t *testing.T) {
	migrate := func(g *town) {
		g.OnMigrate(func(saved *world.Saved) error {
			return world.Convert(saved, func(gold *testpb.Score) (*testpb.Score, error) { return &testpb.Score{Points: 100 * gold.Points}, nil })
		})
	}
	run(t, setup{size: 1, town: world.Config{Standing: 1, Version: 2}, declare: migrate}, func(t *testing.T, c *cluster) {
		ann := c.join(c.nodes[0], "Ann", firstTown)
		in(c, firstTown, func(g *town) { g.gold.Get().Points = 3 })
		c.town.Version = 1
		c.start()
		expectCause(t, c.drain(c.nodes[0]), session.Refused, "no other node")
		expect(t, "the town's node", c.hostsOf(firstTown), "A")

		c.town.Version = 3
		c.start()
		must(t, c.drain(c.nodes[0]))
		expect(t, "the town's node", c.hostsOf(firstTown), "C")
		expect(t, "the gold", c.goldAt(firstTown), 300)
		ann.expectPlaying(firstTown)
		ann.expectUndisturbed()
	})
}
