package server_test

import (
	"context"
	"slices"
	"testing"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

const tiles = 128 * 128

// sparseLevel returns a level of 34 KB, which takes 3 MB once it is decoded.
func sparseLevel() *testpb.Level {
	level := &testpb.Level{Tiles: make([]*testpb.Tile, tiles)}
	for i := range level.Tiles {
		level.Tiles[i] = new(testpb.Tile)
		if i%100 == 0 {
			level.Tiles[i].Wall = "brick"
		}
	}
	return level
}

// uploadLevel sends a level by each way into a game, and checks the error and how many tiles have arrived.
func uploadLevel(t *testing.T, limits session.Limits, check func(t *testing.T, err error, arrived int)) {
	t.Helper()
	for _, way := range []string{"world", "service", "params"} {
		t.Run(way, func(t *testing.T) {
			arrived := 0
			take := func(level *testpb.Level) *testpb.Note {
				arrived += len(level.GetTiles())
				return new(testpb.Note)
			}
			sc := script{kit: withLimits(limits)}
			send := func(p *tactustest.Player) error {
				must(t, p.Join(anyArena))
				_, err := tactustest.Request[*testpb.Note](p, sparseLevel())
				return err
			}
			switch way {
			case "world":
				sc.declare = func(g *game) {
					world.HandleRequest(g.World, func(_ *world.Player, level *testpb.Level) (*testpb.Note, error) { return take(level), nil })
				}
			case "service":
				editor := func(s *service.Service) {
					service.HandleRequest(s, func(_ context.Context, _ session.Identity, level *testpb.Level) (*testpb.Note, error) {
						return take(level), nil
					})
				}
				sc.kit.Setup = func(s *tactus.Server) { s.AddService("editor", editor, service.Config{}) }
			case "params":
				sc.world.AllowCreate = func(session.Identity, session.Target) error { return nil }
				sc.start = func(g *game) { take(world.Params[*testpb.Level](g.World)) }
				send = func(p *tactustest.Player) error { return p.Join(session.Target{Kind: "arena", Params: sparseLevel()}) }
			}
			play(t, sc, func(t *testing.T, s *stage) {
				err := send(s.connect("Ann"))
				check(t, err, arrived)
			})
		})
	}
}

func TestALevelOfMostlyEmptyTilesIsTaken(t *testing.T) {
	uploadLevel(t, session.Limits{}, func(t *testing.T, err error, arrived int) {
		must(t, err)
		expect(t, "tiles", arrived, tiles)
	})
}

func TestAPacketThatWouldTakeTooMuchMemoryIsToldWhichLimit(t *testing.T) {
	uploadLevel(t, session.Limits{MaxExpansion: 20}, func(t *testing.T, err error, arrived int) {
		expectCause(t, err, session.OverLimit, "tactus.test.v1.Level too large", "20 times", "Limits.MaxExpansion")
		expect(t, "tiles", arrived, 0)
	})
}

func TestByDefaultAPacketOfEmptyWideMessagesIsRefusedUnlessTheLimitIsRaised(t *testing.T) {
	wide := &descriptorpb.FileDescriptorSet{File: slices.Repeat([]*descriptorpb.FileDescriptorProto{{}}, 10_000)} // 20 KB, and 3 MB decoded
	for expansion, handled := range map[int]int{0: 0, 256: 1} {
		sc := script{kit: withLimits(session.Limits{MaxExpansion: expansion}), declare: func(g *game) {
			world.Handle(g.World, func(*world.Player, *descriptorpb.FileDescriptorSet) error { g.add("files"); return nil })
		}}
		play(t, sc, func(t *testing.T, s *stage) {
			ann := s.Join("arena", "Ann")
			must(t, ann.Send(wide))
			s.Advance(10 * period)
			expect(t, "packets handled", len(s.seen("files")), handled)
			expect(t, "the session has ended", ann.Err() != nil, handled == 0)
		})
	}
}
