package vectors

import (
	"slices"

	"github.com/tactus-go/tactus/internal/testpb"
)

func tellPatches(r *recorder) {
	things := r.table("things", new(testpb.Everything))
	r.join(true)
	thing := &testpb.Everything{Items: []*testpb.Item{{Name: "axe", Weight: 3}, {Name: "rope", Weight: 1}, {Name: "lantern", Weight: 2}}}
	things.Spawn(thing)
	r.tick(1, "a list enters")

	thing.Items = thing.Items[1:]
	r.deliver("a removal is a step, which is not acknowledged yet", r.capture(2)...)
	thing.Items[1].Weight = 5
	r.tick(3, "the client already has the step, and makes only the write")

	thing.Items = slices.Insert(thing.Items, 1, &testpb.Item{Name: "map"})
	r.capture(4)
	thing.Items[0].Weight = 300
	r.tick(5, "a datagram is lost, so the client makes two steps")

	thing.Bag = map[string]*testpb.Item{"belt": {Name: "dagger"}, "boot": {Name: "needle"}, "hand": {Name: "candle"}}
	thing.Numbers = make([]int32, 20)
	r.tick(6, "a map and a packed list come whole")
	delete(thing.Bag, "boot")
	thing.Bag["hand"].Name, thing.Numbers[3], thing.Numbers[19] = "handle", 200, 1
	r.tick(7, "and then as patches")
}

func tellNested(r *recorder) {
	squads := r.table("squads", new(testpb.Squad))
	r.join(true)
	member := func() *testpb.Member {
		return &testpb.Member{Name: "Cy", At: &testpb.Point{X: 0.1}, Facing: new(float32(1)), Signal: "go", Hand: "ace", Plan: "secret"}
	}
	squad := &testpb.Squad{
		At: &testpb.Point{X: 7}, Leader: member(), Members: []*testpb.Member{member()}, Fuel: new(float32(0)),
		Signal: "wait", Order: &testpb.Squad_Rally{Rally: &testpb.Point{Y: 2}}, Trail: []float32{51},
	}
	e := squads.Spawn(squad)
	e.SetGroup("red")
	r.tick(1, "floats are lifted or rounded, zero stays zero, and hidden fields are left out at any depth")

	squad.At.X, squad.Leader.At.Y, *squad.Fuel = -7, 4, 9
	r.tick(2, "lifted floats change without their records")
	squad.Leader.Name = "Di"
	r.tick(3, "records change without their floats")
	r.viewer.SetGroup("red")
	r.tick(4, "the player joins its group, so it comes whole")
	squad.At, squad.Leader.Facing, squad.Fuel, squad.Order = nil, nil, nil, &testpb.Squad_Wait{Wait: 1.5}
	r.tick(5, "floats go with what holds them, and a oneof changes its member")
	r.viewer.SetGroup("")
	r.tick(6, "the player leaves the group, and loses its fields")
}
