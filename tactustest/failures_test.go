package tactustest_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// mistakeToMake names, in a test binary's environment, the mistake that it is to make.
const mistakeToMake = "TACTUS_TEST_MISTAKE"

type mistake struct {
	// update is the game's. Count is a field of its struct.
	update func(w *world.World, score *testpb.Score, count *uint32)
	test   func(*tactustest.Server, *tactustest.Player)
	want   string // a regular expression
}

func mistakes() map[string]mistake {
	const field = `at tick \d+: table "score", entity 1, field points: \d+ in the recording, \d+ in the replay\s+`
	counting := func(_ *world.World, score *testpb.Score, _ *uint32) { score.Points++ }
	return map[string]mistake{
		"a panic": {
			update: func(*world.World, *testpb.Score, *uint32) { panic("a slip") },
			want:   `(?s)game code panicked: a slip.*failures_test.go`,
		},
		"a client that cannot catch up": {
			update: counting,
			test: func(s *tactustest.Server, p *tactustest.Player) {
				s.Advance(time.Second)
				p.SetLink(tactustest.Link{Down: true})
				s.Settle()
			},
			want: `not settled after .*player Ann in world quiz/1: table "score", entity 1, field points: \d+ on the server, \d+ on the client`,
		},
		"a step that the server does not take": {
			update: func(*world.World, *testpb.Score, *uint32) {},
			test: func(s *tactustest.Server, p *tactustest.Player) {
				client.Predict(client.NewTable[*testpb.Body](p.Client, "bodies"), func(body *testpb.Body, _ *testpb.Move, _ time.Duration) { body.Y++ })
				p.SampleInputs(func() proto.Message { return &testpb.Move{} })
				s.Advance(time.Second)
				s.CheckPredictions()
			},
			want: `Ann mispredicted \d+ times: table "bodies", entity \d+, field y, after input \d+: predicted \d+, and the server has 0`,
		},
		"a condition that never holds": {
			update: counting,
			test:   func(s *tactustest.Server, _ *tactustest.Player) { s.Until("pigs fly", func() bool { return false }) },
			want:   `in vain until pigs fly`,
		},
		"the wall clock": {
			update: func(w *world.World, score *testpb.Score, _ *uint32) {
				if w.Tick() == 7 {
					score.Points = uint32(time.Now().Unix())
				}
			},
			want: `in world quiz/1, the replay differs at tick 7: table "score", entity 1, field points: (?s).*time.Now`,
		},
		"the order of a map": {
			update: func(_ *world.World, score *testpb.Score, _ *uint32) {
				for key := range map[uint32]bool{1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true, 8: true} {
					score.Points = score.Points*31 + key
				}
			},
			want: field + `The game depends on something besides`,
		},
		"its own dice in a timer": {
			update: func(w *world.World, _ *testpb.Score, _ *uint32) {
				w.After(time.Hour+rand.N(time.Hour), &testpb.Alarm{})
			},
			want: `differs from tick 1 on; at tick \d+, the checkpoint's field timers\[0\]`,
		},
		"state outside the world": {
			update: func(_ *world.World, score *testpb.Score, count *uint32) {
				*count++
				score.Points = *count
			},
			want: `after a restore half way, .*` + field + `The game keeps state outside the world`,
		},
	}
}

func (m mistake) commit(t *testing.T) {
	setup := func(s *tactus.Server) {
		s.AddWorld("quiz", func(w *world.World) world.Game {
			score, count := world.NewSingle[*testpb.Score](w, "score", world.Public), uint32(0)
			world.NewPerPlayer[*testpb.Body](w, "bodies", world.Public)
			world.NewInputs[*testpb.Move](w, world.InputConfig{})
			world.Receive(w, func(*testpb.Alarm) error { return nil })
			return world.UpdateFunc(func(time.Duration) { m.update(w, score.Get(), &count) })
		}, world.Config{Standing: 1, TickRate: 20})
	}
	tactustest.Run(t, tactustest.Config{Setup: setup, CheckDeterminism: true}, func(_ *testing.T, s *tactustest.Server) {
		ann := s.Join("quiz", "Ann")
		if s.Advance(2 * time.Second); m.test != nil {
			m.test(s, ann)
		}
	})
}

func TestAMistakeFailsTheTestAndIsExplained(t *testing.T) {
	if name := os.Getenv(mistakeToMake); name != "" {
		mistakes()[name].commit(t)
		return
	}
	for name, m := range mistakes() {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), mistakeToMake+"="+name, "GORACE=atexit_sleep_ms=0")
		output, _ := child.CombinedOutput()
		if status := child.ProcessState.ExitCode(); status != 1 || !regexp.MustCompile(m.want).Match(output) {
			t.Errorf("%s: the status is %d, want 1 and %s in:\n%s", name, status, m.want, output)
		}
	}
}

func TestAGoodGameIsDeterministicThroughLossOutagesAndRestarts(t *testing.T) {
	link := tactustest.Link{Latency: 40 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1}
	config := tactustest.Config{Setup: addMeadow, Link: link, Server: tactus.Config{Store: store.NewMemory()}, CheckDeterminism: true}
	tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
		ann, bob := s.Join("meadow", "Ann"), s.Join("meadow", "Bob")
		walk(ann)
		walk(bob)
		bob.SetLink(tactustest.Link{Down: true})
		s.Advance(4 * time.Second)
		bob.SetLink(link)
		s.Advance(2 * time.Second)
		s.Settle()

		s.Crash()
		s.Start()
		s.Advance(time.Second)
		s.Settle()
		for _, p := range []*tactustest.Player{ann, bob} {
			game := tactustest.GameOf[*meadow](p)
			if seated := game.w.Player(p.Identity().ID); seated.Away() || game.bodies.Of(seated).X == 0 {
				t.Errorf("%s is away, or has not moved", seated.Name())
			}
		}
		if err := s.Shutdown(); err != nil {
			t.Fatal(err)
		}
		s.Start()
		s.Advance(time.Second)
	})
}
