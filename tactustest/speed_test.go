package tactustest_test

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
)

// playTime, in a test binary's environment, says how long eight players play.
const playTime = "TACTUS_TEST_PLAY_TIME"

// walk has a player send 60 inputs a second, each a step forward.
func walk(p *tactustest.Player) {
	p.SampleInputs(func() proto.Message { return &testpb.Move{Dx: 0.25} })
}

func TestEightPlayersWalkAtTheInputRate(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv(playTime), "1s"))
	if err != nil {
		t.Fatal(err)
	}
	link := tactustest.Link{Latency: 25 * time.Millisecond}
	tactustest.Run(t, tactustest.Config{Setup: addMeadow, Link: link}, func(t *testing.T, s *tactustest.Server) {
		var players []*tactustest.Player
		for i := range 8 {
			players = append(players, s.Join("meadow", "Player "+strconv.Itoa(i)))
		}
		for _, p := range players {
			walk(p)
		}
		s.Advance(length)
		s.Settle()
		game := tactustest.Game[*meadow](s)
		for p := range game.w.Players() {
			if x, want := float64(game.bodies.Of(p).X), 0.25*60*length.Seconds(); x < 0.95*want {
				t.Errorf("%s is at %v, want %v", p.Name(), x, want)
			}
		}
	})
}

// BenchmarkVirtualMinute times a whole test in which eight players play for a minute.
// It takes a process of its own, since only a test can start a synctest bubble.
func BenchmarkVirtualMinute(b *testing.B) {
	for b.Loop() {
		child := exec.CommandContext(b.Context(), os.Args[0], "-test.run=^TestEightPlayersWalkAtTheInputRate$")
		child.Env = append(os.Environ(), playTime+"=1m")
		if output, err := child.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
	}
	b.ReportMetric(float64(b.N)*60/b.Elapsed().Seconds(), "x-real-time")
}
