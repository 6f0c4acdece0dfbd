package swarm

import "testing"

func TestRewoundTicksAreTheFurthestStepBack(t *testing.T) {
	var r rewinds
	view := func(key string, ticks ...uint64) {
		r.enter(key)
		for _, tick := range ticks {
			r.read(tick)
		}
	}
	view("a", 500, 501, 0, 0)
	if view("a", 0, 505, 600); r.furthest != 0 {
		t.Errorf("a world that moved to another node went back %d ticks", r.furthest)
	}
	if view("a", 0, 560, 570, 565, 565); r.furthest != 40 {
		t.Errorf("a restored world went back %d ticks, want 40", r.furthest)
	}
	r.read(30) // of the next world, before Update announces it
	if view("b", 31, 32); r.furthest != 565 {
		t.Errorf("a new world went back %d ticks, want 565", r.furthest)
	}
}
