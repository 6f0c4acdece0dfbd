package replay

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

const (
	tickRate = 10
	lastTick = 250
	sparked  = 120 // the tick from which there is a spark
)

// race has a hare whose hp is the tick, and runners whom their inputs move.
type race struct {
	world.Config
	bugAt uint64 // from this tick on, the hare is on another team
}

func (r race) newGame(w *world.World) world.Game {
	hare := world.NewSingle[*testpb.Body](w, "hare", world.Public)
	runners := world.NewTable(w, "runners", world.TableConfig[*testpb.Body]{})
	secret := world.NewSingle[*testpb.Score](w, "secret", world.ServerOnly)
	moves := world.NewInputs[*testpb.Move](w, world.InputConfig{Rate: tickRate})
	world.Receive(w, func(*testpb.Alarm) error { return nil })
	w.OnJoin(func(p *world.Player) error {
		runners.SpawnFor(p, &testpb.Body{Name: p.Name(), Hand: "ace"})
		w.After(time.Minute, &testpb.Alarm{Name: "finish"})
		return nil
	})
	return world.UpdateFunc(func(time.Duration) {
		for p, move := range moves.Due() {
			runners.Of(p).X += move.Dx
		}
		hare.Get().Hp, secret.Get().Points = uint32(w.Tick()), w.Rand().Uint32()
		if w.Tick() == r.bugAt {
			hare.Get().Team = 2
		}
		if w.Tick() == sparked {
			runners.Spawn(&testpb.Body{Name: "spark"})
			w.Broadcast(&testpb.Note{Text: "spark"})
			w.Send(world.Actor("press"), &testpb.Note{Text: "spark"})
		}
	})
}

func (r race) addTo(s *tactus.Server) {
	r.TickRate, r.Standing = tickRate, 1
	s.AddWorld("race", r.newGame, r.Config)
}

func (r race) server() *tactus.Server {
	s := tactus.New(tactus.Config{Log: slog.New(slog.DiscardHandler)})
	r.addTo(s)
	return s
}

// record plays a race with one runner, and returns its recording.
func record(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	config := tactustest.Config{Setup: race{Config: world.Config{Record: world.RecordConfig{Dir: dir}}}.addTo}
	tactustest.Run(t, config, func(_ *testing.T, s *tactustest.Server) {
		ann := s.Join("race", "Ann")
		ann.SetFrameRate(tickRate)
		ann.SampleInputs(func() proto.Message { return &testpb.Move{Dx: 1} })
		s.AdvanceTicks(lastTick - int(s.Stats().Ticks))
	})
	paths, _ := filepath.Glob(filepath.Join(dir, "race", "*"))
	if len(paths) != 1 {
		t.Fatalf("the recordings are %v", paths)
	}
	return paths[0]
}

// command runs Main, and returns its output and then its error.
func (r race) command(t *testing.T, args ...string) (text string, failed bool) {
	var out strings.Builder
	err := Main(t.Context(), r.server(), args, &out)
	if err != nil {
		fmt.Fprintln(&out, err)
	}
	return out.String(), err != nil
}

func (r race) wantFailure(t *testing.T, want string, args ...string) {
	t.Helper()
	if text, failed := r.command(t, args...); !failed || !strings.Contains(text, want) {
		t.Errorf("replay %v printed %q, want a failure with %q", args, text, want)
	}
}

func (r race) wantSuccess(t *testing.T, want string, args ...string) {
	t.Helper()
	if text, failed := r.command(t, args...); failed || !strings.Contains(text, want) {
		t.Errorf("replay %v printed %q, want success with %q", args, text, want)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}
