package governor_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/governor"
)

const (
	period  = time.Second / 60
	catchUp = 100 * time.Millisecond
)

// history is the levels that a governor has gone through.
type history []governor.Level

func (h *history) note(level governor.Level) {
	if n := len(*h); n == 0 && level != governor.Normal || n > 0 && (*h)[n-1] != level {
		*h = append(*h, level)
	}
}

func (h *history) expect(t *testing.T, want ...governor.Level) {
	t.Helper()
	if !slices.Equal(*h, want) {
		t.Fatalf("the levels were %v, want %v", *h, want)
	}
	*h = nil
}

// world ticks as a ticker would have it, and its snapshots cost what its governor lets them.
type world struct {
	*governor.World
	history
	now, due          time.Time
	update, snapshots time.Duration
	dropped           int
}

func newWorld(update, snapshots time.Duration) *world {
	start := time.Unix(0, 0)
	return &world{World: governor.NewWorld(start, period), now: start, due: start, update: update, snapshots: snapshots}
}

func (w *world) run(d time.Duration) {
	for end := w.now.Add(d); w.now.Before(end); {
		w.due = w.due.Add(period)
		dropped := max(0, int((w.now.Sub(w.due)-catchUp)/period))
		w.due, w.dropped = w.due.Add(time.Duration(dropped)*period), w.dropped+dropped
		late, took := max(0, w.now.Sub(w.due)), w.update+w.snapshots/time.Duration(w.Level().Stride(60))
		w.now = w.due.Add(late + took)
		w.Worked(took)
		w.Ticked(w.now, late, dropped)
		w.note(w.Level())
	}
}

func TestAWorldThatKeepsUpShedsNothing(t *testing.T) {
	w := newWorld(8*time.Millisecond, 8*time.Millisecond)
	w.run(time.Minute)
	w.expect(t)
}

func TestAGrowingWorldShedsBeforeItDropsATick(t *testing.T) {
	w := newWorld(4*time.Millisecond, 10*time.Millisecond)
	for w.snapshots < 45*time.Millisecond {
		w.snapshots += 50 * time.Microsecond
		w.run(100 * time.Millisecond)
		if w.Level() == governor.Halved {
			break
		}
	}
	if w.Level() != governor.Halved || w.dropped > 0 {
		t.Errorf("it is at level %d, and has dropped %d ticks", w.Level(), w.dropped)
	}
}

func TestAWorldShedsByStepsToTheFloorAndComesBackByThem(t *testing.T) {
	w := newWorld(30*time.Millisecond, 0)
	w.run(time.Minute)
	w.expect(t, 2, 3, 4)
	w.update = time.Millisecond
	w.run(10 * time.Second)
	w.expect(t, 4, 3, 2, governor.Wary, governor.Normal)
}

func TestOnePauseTripsNoWorld(t *testing.T) {
	for _, pause := range []time.Duration{50 * time.Millisecond, 150 * time.Millisecond, time.Second, time.Hour} {
		for phase := range 12 {
			w := newWorld(16*time.Millisecond, 0) // it needs seconds to catch up
			w.run(time.Second + time.Duration(phase)*period)
			w.now = w.now.Add(pause)
			w.run(10 * time.Second)
			w.expect(t)
		}
	}
}

func TestALoadThatFitsOnlyWhenThinnedIsSeldomTriedAndNeverCalledOver(t *testing.T) {
	w := newWorld(4*time.Millisecond, 16*time.Millisecond)
	w.run(10 * time.Minute)
	if trials := len(w.history) / 2; trials > 22 || slices.Contains(w.history, governor.Normal) {
		t.Errorf("in ten minutes the levels were %v", w.history)
	}
	w.snapshots = 4 * time.Millisecond
	if w.run(5 * time.Second); w.Level() != governor.Normal {
		t.Errorf("it is at level %d when the load has left", w.Level())
	}
}

func TestNoWorldIsThinnedBelowTenSnapshotsASecond(t *testing.T) {
	for rate, want := range map[int]int{1: 1, 19: 1, 20: 2, 30: 3, 60: 4, 1000: 4} {
		if got := governor.Floor.Stride(rate); got != want {
			t.Errorf("at %d a second the stride is %d, want %d", rate, got, want)
		}
	}
}

type node struct {
	governor.Node
	history
}

func (n *node) run(d time.Duration, s governor.Survey) {
	for s.Span = governor.Window; d > 0; d -= s.Span {
		n.note(n.Observe(&s))
	}
}

// survey is of four processors.
func survey(wait time.Duration, stuck, fine, starved, heavy int) governor.Survey {
	s := governor.Survey{Processors: 4, Wait: wait, Stuck: stuck}
	for _, load := range slices.Concat(
		slices.Repeat([]governor.Load{{Cost: 0.01}}, fine),
		slices.Repeat([]governor.Load{{Cost: 0.01, Behind: true}}, starved),
		slices.Repeat([]governor.Load{{Cost: 1, Behind: true}}, heavy),
	) {
		s.Add(load)
	}
	return s
}

var idle, full = survey(0, 0, 10, 0, 0), survey(governor.Window, 0, 10, 0, 0)

func TestANodeTellsAFewBadWorldsFromAFullServer(t *testing.T) {
	for name, c := range map[string]struct {
		survey     governor.Survey
		overloaded bool
	}{
		"idle":                            {idle, false},
		"no worlds":                       {survey(0, 0, 0, 0, 0), false},
		"its only world is heavy":         {survey(0, 0, 0, 0, 1), false},
		"a heavy world on each of three":  {survey(0, 0, 1, 0, 3), false},
		"a few are late":                  {survey(0, 0, 6, 4, 0), false},
		"stuck worlds take what is left":  {survey(governor.Window, 4, 10, 0, 0), false},
		"no processor is ever free":       {full, true},
		"the same, with one stuck world":  {survey(governor.Window, 1, 10, 0, 0), true},
		"most worlds wait for their turn": {survey(0, 0, 4, 6, 0), true},
		"more heavy ones than processors": {survey(0, 0, 1, 0, 5), true},
	} {
		var n node
		if n.run(time.Minute, c.survey); (len(n.history) > 0) != c.overloaded {
			t.Errorf("%s: the levels were %v", name, n.history)
		}
	}
}

func TestANodeExcusesAPauseAndItsBacklogButNotOneAfterAnother(t *testing.T) {
	var n node
	pause := full
	pause.Span = 5 * time.Second
	n.note(n.Observe(&pause))
	n.run(time.Second, full)
	n.run(time.Second, idle)
	n.expect(t)

	for range 8 {
		n.note(n.Observe(&pause))
	}
	n.expect(t, governor.Halved)
}

func TestANodeStaysAsItIsBetweenStrainAndCalm(t *testing.T) {
	var n node
	between := survey(10*time.Millisecond, 0, 10, 0, 0)
	n.run(time.Minute, between)
	n.expect(t)
	n.run(3*governor.Window, full)
	n.run(time.Minute, between)
	n.expect(t, governor.Halved)
}

func TestWhateverCameBeforeANodeRecoversAndNoOverloadIsAFlicker(t *testing.T) {
	for seed := range uint64(50) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			var n node
			var lasted time.Duration
			for range 300 {
				s := []governor.Survey{idle, full}[random.IntN(2)]
				s.Span = governor.Window
				for range 1 + random.IntN(1<<random.IntN(7)) {
					switch level := n.Observe(&s); {
					case level > governor.Normal:
						lasted += s.Span
					case lasted > 0 && lasted < 4*time.Second:
						t.Fatalf("an overload lasted %v", lasted)
					default:
						lasted = 0
					}
				}
			}
			gone := survey(0, 0, 1, 0, 0)
			n.run(9*time.Second, gone)
			if level := n.Observe(&gone); level != governor.Normal {
				t.Errorf("it is still at level %d", level)
			}
		})
	}
}
