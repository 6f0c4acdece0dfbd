package main

import (
	"testing"

	"github.com/tactus-go/tactus/tactustest"
)

func TestThePartyStaysInTownUntilTheDungeonLetsItIn(t *testing.T) {
	tactustest.Run(t, tactustest.Config{Setup: addWorlds}, func(t *testing.T, s *tactustest.Server) {
		ann, bob := s.Join("town", "Ann"), s.Join("town", "Bob")
		for i, try := range []struct {
			depth       uint32
			news, place string
		}{
			{3, "That is too deep for so few", "town"},
			{2, "2 of you reach depth 2", "dungeon"},
		} {
			if err := ann.Send(&depth{Value: try.depth}); err != nil {
				t.Fatal(err)
			}
			for _, p := range []*tactustest.Player{ann, bob} {
				s.Until("there is news", func() bool { return len(tactustest.Received[*news](p)) > i })
				at, _ := p.World()
				if got := tactustest.Received[*news](p)[i].GetValue(); got != try.news || at.Kind != try.place {
					t.Errorf("%s is in the %s with %q, want the %s with %q", p.Identity().Name, at.Kind, got, try.place, try.news)
				}
			}
		}
	})
}
