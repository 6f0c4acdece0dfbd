package storetest

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/tactus-go/tactus/store"
)

func (s subject) hold(group string) store.Hold {
	s.Helper()
	hold, err := s.store.Hold(s.Context(), group)
	if err != nil {
		s.Fatalf("Hold(%q): %v", group, err)
	}
	s.Cleanup(hold.Release)
	return hold
}

func (s subject) wantHeld(group string) {
	s.Helper()
	if _, err := s.store.Hold(s.Context(), group); !errors.Is(err, store.ErrHeld) {
		s.Fatalf("Hold(%q) returned %v; want ErrHeld", group, err)
	}
}

func (s subject) wantLost(hold store.Hold, want bool) {
	s.Helper()
	lost := false
	select {
	case <-hold.Lost():
		lost = true
	default:
	}
	if lost != want {
		s.Fatalf("the hold is lost: %t; want %t", lost, want)
	}
}

func aHoldKeepsOtherGroupsAway(s subject) {
	const group = "it's \x00\xff 世界"
	hold := s.hold(group)
	s.wantHeld(group + " ")
	s.wantHeld("")
	s.save("arena", s.claim("arena", ""), active("saved under a hold"))
	s.wantLost(hold, false)
	hold.Release()
	s.wantLost(hold, true)
	s.hold("")
	s.wantHeld(group)
}

func aGroupHoldsUntilItsLastRelease(s subject) {
	first, second := s.hold("cluster"), s.hold("cluster")
	first.Release()
	first.Release()
	s.wantLost(second, false)
	s.wantHeld("lone")
	second.Release()
	s.hold("lone")
}

func aHoldOutlastsItsContext(s subject) {
	ctx, cancel := context.WithCancel(s.Context())
	hold, err := s.store.Hold(ctx, "first")
	cancel()
	if err != nil {
		s.Fatal(err)
	}
	defer hold.Release()
	s.wantHeld("second")
	s.wantLost(hold, false)
}

func racingGroupsLeaveOneHolder(s subject) {
	for round := range 2 {
		holds := make([]store.Hold, racers)
		race(s, func(i int) error {
			hold, err := s.store.Hold(s.Context(), strconv.Itoa(round*racers+i))
			if errors.Is(err, store.ErrHeld) {
				return nil
			}
			holds[i] = hold
			return err
		})
		holds = slices.DeleteFunc(holds, func(hold store.Hold) bool { return hold == nil })
		if len(holds) != 1 {
			s.Fatalf("%d groups hold the store", len(holds))
		}
		holds[0].Release()
	}
}

func racingNodesOfOneGroupAllHold(s subject) {
	s.hold("former").Release()
	race(s, func(int) error {
		hold, err := s.store.Hold(s.Context(), "cluster")
		if err == nil {
			s.Cleanup(hold.Release)
		}
		return err
	})
}
