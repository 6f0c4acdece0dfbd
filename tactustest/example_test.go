package tactustest_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
)

// A test of a whole server and its clients, in which a minute takes a moment.
func ExampleRun() {
	_ = func(t *testing.T) { // func TestAnnIsStillThereAfterAMinute
		tactustest.Run(t, tactustest.Config{Setup: addMeadow}, func(t *testing.T, s *tactustest.Server) {
			ann := s.Join("meadow", "Ann")
			s.Advance(time.Minute)
			if _, seated := ann.World(); !seated {
				t.Error("Ann has lost her seat")
			}
		})
	}
}

// docs/testing.md shows this test.
func TestBobSeesAnnMove(t *testing.T) {
	config := tactustest.Config{
		Setup:            addMeadow,
		Link:             tactustest.Link{Latency: 50 * time.Millisecond, Loss: 0.1},
		CheckDeterminism: true,
	}
	tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
		ann, bob := s.Join("meadow", "Ann"), s.Join("meadow", "Bob")
		annSees := client.NewTable[*testpb.Body](ann.Client, "bodies")
		bobSees := client.NewTable[*testpb.Body](bob.Client, "bodies")

		if err := ann.SendInput(&testpb.Move{Dx: 1000}); err != nil {
			t.Fatal(err)
		}
		s.Settle()

		id := annSees.MyID()
		if x := bobSees.Get(id).GetX(); x != 1000 {
			t.Errorf("Bob sees Ann at %v", x)
		}
	})
}
