package server_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var allowPanics = tactustest.Config{AllowPanics: true}

func TestRule4PanicInUpdateSkipsTheRestOfTheTickAndKeepsTheState(t *testing.T) {
	play(t, script{kit: allowPanics}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		bodies, g := bodiesOf(ann), s.game()
		g.script.update = func(g *game) {
			g.bodies.Of(g.player("Ann")).Hp++
			panic("boom")
		}
		s.AdvanceTicks(20) // more panics than Proto.Actor's supervisor bears
		mine := bodies.Mine()
		expect(t, "hp sent by failed ticks", mine.Hp, 0)

		g.script.update = nil
		s.Settle()
		expect(t, "hp afterwards", mine.Hp, 20)
		expect(t, "failed ticks", s.Stats().FailedTicks, 20)
		expectEvents(t, s.seen(""), "start", "join Ann")
	})
}

func TestRule4PanicInUpdateIsLoggedWithItsStackAndThenEveryFiveSeconds(t *testing.T) {
	play(t, script{kit: allowPanics, world: oneStanding, update: func(*game) { panic("boom") }}, func(t *testing.T, s *stage) {
		s.Advance(11 * time.Second)
		lines := s.logged("boom")
		expect(t, "lines", len(lines), 3)
		for i, line := range lines {
			expectText(t, line, "level=ERROR", "world=arena/1", "panic_test.go", "count="+strconv.Itoa(1+300*i)+" ")
		}
	})
}

func TestRule4AnEntityThatCannotBeEncodedIsNamedAndStopsNoOther(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		bodies, g := bodiesOf(s.Join("arena", "Ann")), s.game()
		bad, good := g.bodies.Spawn(&testpb.Body{Cargo: make([]byte, 1<<20)}), g.bodies.Spawn(&testpb.Body{Name: "good"})
		s.Advance(time.Second)
		s.expectLogged("cannot be encoded", "level=ERROR", "table=bodies", "entity="+strconv.Itoa(int(bad)), "split it")
		expect(t, "the other entity", bodies.Get(good).GetName(), "good")

		*g.bodies.Get(bad) = testpb.Body{Name: "mended"}
		s.Settle()
		expect(t, "the entity, once mended", bodies.Get(bad).GetName(), "mended")
	})
}

func TestRule5PanicOrErrorInAHandlerIsLoggedAndTheConnectionStays(t *testing.T) {
	for name, fail := range map[string]func() error{
		"panic": func() error { panic("no gold") },
		"error": func() error { return errors.New("no gold") },
	} {
		t.Run(name, func(t *testing.T) {
			play(t, script{kit: allowPanics, note: func(*game, *world.Player, *testpb.Note) error { return fail() }}, func(t *testing.T, s *stage) {
				ann := s.Join("arena", "Ann")
				sendNotes(t, ann, 50)
				s.Settle()
				must(t, ann.Err())
				expectEvents(t, s.seen("note", "leave"), notesUpTo(50)...)
				s.expectLogged("no gold", "level=ERROR", "tactus.test.v1.Note", ann.Identity().ID)
				expect(t, "failed handlers", s.Stats().FailedHandlers, 50)
			})
		})
	}
}

func TestAPanicInStopKeepsNobodyFromLeaving(t *testing.T) {
	play(t, script{kit: allowPanics, stop: func(*game) { panic("boom") }}, func(t *testing.T, s *stage) {
		s.Join("arena", "Ann")
		must(t, s.Shutdown())
		s.expectLogged("boom", "level=ERROR", "Stop")
		expectEvents(t, s.seen("leave"), "leave Ann: shutdown")
	})
}
