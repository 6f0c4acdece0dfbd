package client_test

import (
	"testing"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
)

func TestATableThatIsDeclaredAgainKeepsUp(t *testing.T) {
	play(t, setting{}, func(t *testing.T, s *scene) {
		again := client.NewTable[*testpb.Body](s.ann.Client, "bodies")
		s.Advance(2 * tick)
		s.yard.bodies.Get(s.yard.target).Hp = 7
		s.Advance(3 * tick)
		if first, second := s.bodies.Get(s.yard.target).GetHp(), again.Get(s.yard.target).GetHp(); first != 7 || second != 7 {
			t.Errorf("the two show %d and %d", first, second)
		}
	})
}
