package tactustest_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
)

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

		id, _ := annSees.Mine()
		if x := bobSees.Get(id).GetX(); x != 1000 {
			t.Errorf("Bob sees Ann at %v", x)
		}
	})
}
