package server_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

const arenaRecord = "world/arena/1"

// shelf is a store that shows its last checkpoint, and can be made to fail or to be slow.
type shelf struct {
	store.Store
	last  atomic.Pointer[[]byte]
	saves atomic.Int64
	full  atomic.Bool
	delay atomic.Int64
}

func (s *shelf) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	if time.Sleep(time.Duration(s.delay.Load())); s.full.Load() {
		return errors.New("no space left on device")
	}
	err := s.Store.Save(ctx, name, epoch, record)
	if err == nil && strings.HasPrefix(name, "world/") {
		record.Data, _, err = stored.Whole(ctx, s.Store, name, record.Data)
		s.last.Store(&record.Data)
		s.saves.Add(1)
	}
	return err
}

func (s *shelf) checkpoint(t *testing.T) *storagepb.Checkpoint {
	t.Helper()
	c := new(storagepb.Checkpoint)
	must(t, seal.Decode(*s.last.Load(), c))
	return c
}

// playSaved plays a script in a standing world that is saved every second.
func playSaved(t *testing.T, sc script, test func(*testing.T, *stage, *shelf)) {
	t.Helper()
	records := &shelf{Store: store.NewMemory()}
	sc.kit.Server.Store, sc.world.Standing, sc.world.CheckpointInterval = records, 1, time.Second
	play(t, sc, func(t *testing.T, s *stage) { test(t, s, records) })
}

func TestCheckpointsComeAtTheIntervalAndACrashLosesNoMore(t *testing.T) {
	playSaved(t, script{}, func(t *testing.T, s *stage, records *shelf) {
		s.Advance(3500 * time.Millisecond)
		expect(t, "saves", records.saves.Load(), 3)
		s.Crash()
		s.Start()
		expect(t, "the restored tick", s.game().Tick(), 180)
		s.AdvanceTicks(5)
		expect(t, "the tick", s.game().Tick(), 185)
		expectEvents(t, s.seen("start"), "start")
	})
}

func TestAShutdownSavesWhatStopAndTheLastHandlersDidAndNobodyLeaves(t *testing.T) {
	sc := script{
		declare: func(g *game) {
			g.OnRestore(func() error {
				g.add("restore with %d players", g.PlayerCount())
				return nil
			})
		},
		start: func(g *game) { g.After(2*time.Second, &testpb.Alarm{}) },
		stop: func(g *game) {
			if ann := g.player("Ann"); ann != nil {
				g.bodies.Of(ann).Plan = "stopped"
			}
			time.Sleep(100 * time.Millisecond) // the notes arrive meanwhile
		},
		note: func(g *game, p *world.Player, _ *testpb.Note) error {
			g.bodies.Of(p).Hp++
			return nil
		},
	}
	playSaved(t, sc, func(t *testing.T, s *stage, _ *shelf) {
		ann := s.Join("arena", "Ann")
		s.Advance(time.Second / 2)
		tick := s.game().Tick()
		sendNotes(t, ann, 2)
		must(t, s.Shutdown())
		expectCause(t, ann.Err(), session.Shutdown, "Server shutting down")

		s.Start()
		g := s.game()
		expect(t, "the tick", g.Tick(), tick)
		body := g.bodies.Of(g.player("Ann"))
		expect(t, "what Stop wrote", body.Plan, "stopped")
		expect(t, "the notes handled", body.Hp, 2)
		s.Advance(2 * time.Second)
		notes := notesUpTo(2)
		expectEvents(t, s.seen("start", "join", "stop", "note", "restore", "leave", "alarm"),
			"start", "join Ann", "stop, final: false", notes[0], notes[1], "restore with 1 players", "alarm in tick 120")
	})
}

func TestAWorldThatHasEndedIsNeverRestored(t *testing.T) {
	playSaved(t, script{}, func(t *testing.T, s *stage, records *shelf) {
		s.Join("arena", "Ann")
		s.Advance(2 * time.Second)
		s.inTick(func(g *game) { g.End("Over") })
		s.Advance(time.Second / 10)
		names, err := records.Active(t.Context())
		must(t, err)
		expectEvents(t, names)

		s.Crash()
		s.Start()
		expect(t, "the tick of the world that stands in its place", s.game().Tick(), 0)
		expectEvents(t, s.seen("start", "stop"), "start", "stop, final: true", "start")
	})
}

func TestAnUnsavedKindStaysOutOfTheStore(t *testing.T) {
	playSaved(t, script{world: world.Config{Unsaved: true}}, func(t *testing.T, s *stage, records *shelf) {
		s.Advance(2 * time.Second)
		must(t, s.Shutdown())
		expect(t, "saves", records.saves.Load(), 0)
		expectEvents(t, s.seen("stop"), "stop, final: true")
	})
}

func TestRule9TheLastCheckpointOfAStuckWorldStands(t *testing.T) {
	sc := script{}
	sc.kit.Server.ShutdownTimeout = time.Second
	playSaved(t, sc, func(t *testing.T, s *stage, records *shelf) {
		s.Advance(1500 * time.Millisecond)
		s.game().next = func() { time.Sleep(3 * time.Second) }
		s.Advance(2 * period)
		expectError(t, s.Shutdown(), "arena/1 did not stop")
		s.Advance(3 * time.Second) // the tick ends after all
		expect(t, "the saved tick", records.checkpoint(t).Tick, 60)
		s.Start()
		expect(t, "the restored tick", s.game().Tick(), 60)
	})
}

func TestAWorldWhoseRecordWasClaimedStopsAndIsRestoredFromThat(t *testing.T) {
	playSaved(t, script{}, func(t *testing.T, s *stage, records *shelf) {
		s.Advance(1500 * time.Millisecond)
		before := s.game()
		_, _, err := records.Claim(t.Context(), arenaRecord)
		must(t, err)
		s.Until("a save is refused", func() bool { return s.Stats().FailedSaves == 1 })
		s.expectLogged("another server has claimed this world", "arena/1")
		expect(t, "the saved tick", records.checkpoint(t).Tick, 60)
		expect(t, "whether the game is a new one", s.game() != before, true)
		expectBetween(t, "its tick", s.game().Tick(), 60, 62)
	})
}

func TestAFailingStoreIsLoggedCountedAndRetriedWhileTicksGoOn(t *testing.T) {
	playSaved(t, script{}, func(t *testing.T, s *stage, records *shelf) {
		records.full.Store(true)
		s.Advance(4500 * time.Millisecond)
		expect(t, "ticks", s.game().Tick(), 270)
		expect(t, "failed saves", s.Stats().FailedSaves, 4)
		s.expectLogged("could not be saved", "no space left on device", "arena/1")
		records.full.Store(false)
		s.Advance(time.Second)
		expectBetween(t, "the saved tick", records.checkpoint(t).Tick, 271, 330)

		records.full.Store(true)
		expectError(t, s.Shutdown(), "the last checkpoint of world arena/1 was not saved", "no space left on device")
	})
}

func TestASlowStoreHoldsUpNoTick(t *testing.T) {
	playSaved(t, script{}, func(t *testing.T, s *stage, records *shelf) {
		records.delay.Store(int64(3 * time.Second))
		s.Advance(5 * time.Second)
		expect(t, "ticks", s.game().Tick(), 300)
		expect(t, "the saved tick", records.checkpoint(t).Tick, 60)
		must(t, s.Shutdown())
		expect(t, "the last saved tick", records.checkpoint(t).Tick, 300)
	})
}

func TestACheckpointThatCannotBeReadIsNeverOverwritten(t *testing.T) {
	var good []byte
	playSaved(t, script{}, func(t *testing.T, s *stage, records *shelf) {
		must(t, s.Shutdown())
		good = *records.last.Load()
	})
	changed := func(change func(*storagepb.Checkpoint)) []byte {
		c := new(storagepb.Checkpoint)
		must(t, seal.Decode(good, c))
		change(c)
		data, err := seal.Encode(c)
		must(t, err)
		return data
	}
	for cause, data := range map[string][]byte{
		"its checksum is wrong":   good[:len(good)-1],
		"not written by Tactus":   []byte("SQLite format 3\x00"),
		"its format is version 3": append([]byte("TCTS\x03"), good[5:]...),
		"saved by version 7":      changed(func(c *storagepb.Checkpoint) { c.GameVersion = 7 }),
		"the game does not declare": changed(func(c *storagepb.Checkpoint) {
			c.Tables[0].Name, c.Tables[0].Entities = "ships", []*storagepb.Entity{{Serial: 1}}
		}),
	} {
		t.Run(cause, func(t *testing.T) {
			records := store.NewMemory()
			epoch, _, err := records.Claim(t.Context(), arenaRecord)
			must(t, err)
			must(t, records.Save(t.Context(), arenaRecord, epoch, store.Record{Data: data, Active: true}))

			standing := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: records, Log: slog.New(slog.DiscardHandler)})
			standing.AddWorld("arena", script{}.constructor(new(record)), world.Config{Standing: 1})
			expectError(t, standing.Serve(t.Context()), "arena/1", "is left as it is", cause)

			sc := script{}
			sc.kit.Server.Store = records
			play(t, sc, func(t *testing.T, s *stage) {
				expect(t, "worlds", len(s.Worlds()), 0)
				expect(t, "failed restores", s.Stats().FailedRestores, 1)
				s.expectLogged("a world failed to start", cause)
				s.Join("arena", "Ann")
				s.Advance(6 * time.Second)
			})
			_, now, err := records.Claim(t.Context(), arenaRecord)
			must(t, err)
			expect(t, "whether the record is unchanged", bytes.Equal(now, data), true)
		})
	}
}

func TestAnEntityWithInvalidTextIsStillSaved(t *testing.T) {
	sc := script{table: world.TableConfig[*testpb.Body]{Visibility: world.ServerOnly}}
	playSaved(t, sc, func(t *testing.T, s *stage, _ *shelf) {
		id := s.game().bodies.Spawn(&testpb.Body{Name: "café"[:4], Hp: 7})
		must(t, s.Shutdown())
		s.expectLogged("an entity cannot be encoded", "bodies")
		s.Start()
		expect(t, "its name", s.game().bodies.Get(id).GetName(), "caf\uFFFD")
		expect(t, "its hp", s.game().bodies.Get(id).GetHp(), 7)
	})
}
