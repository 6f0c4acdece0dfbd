package replica

import (
	"slices"
	"testing"

	"github.com/tactus-go/tactus/internal/testpb"
)

func (r *rig) signalAt(c *rigClient, e *Entity) string {
	r.Helper()
	var m testpb.Squad
	r.must(c.held(e).Read(&m))
	return m.GetSignal()
}

func TestANewGroupGetsNothingFromBeforeTheChange(t *testing.T) {
	r, m := newRig(t, ampleBudget), &testpb.Squad{Signal: "red's plan"}
	e := r.table(m, TableConfig{}).Spawn(m)
	red, blue := r.join(), r.join()
	red.SetGroup("red")
	blue.SetGroup("blue")
	e.SetGroup("red")
	r.step(1)

	m.Signal, m.Tiles = "blue's plan", make([]int32, maxEntity)
	e.SetGroup("blue")
	if r.step(1); r.signalAt(red, e) != "" || r.signalAt(blue, e) != "" {
		t.Errorf("while it cannot be encoded, red has %q and blue %q", r.signalAt(red, e), r.signalAt(blue, e))
	}
	m.Tiles = nil
	if r.step(1); r.signalAt(red, e) != "" || r.signalAt(blue, e) != m.Signal {
		t.Errorf("red has %q and blue %q", r.signalAt(red, e), r.signalAt(blue, e))
	}
}

func TestAChangeOfGroupResendsNoEntityWithoutGroupFields(t *testing.T) {
	r := newRig(t, ampleBudget)
	r.bodies().Spawn(&testpb.Body{}).SetGroup("red")
	c := r.join()
	r.step(1)
	c.SetGroup("red")
	if r.step(1); len(c.stream) > 0 {
		t.Errorf("the client got %q", c.stream)
	}
}

func TestALoopOverOwnedEntitiesMayChangeThem(t *testing.T) {
	r := newRig(t, ampleBudget)
	bodies, v := r.bodies(), new(Viewer)
	entities, _ := crowd(bodies, 50)
	for _, e := range entities[1:] {
		e.SetOwner(v)
	}
	r.table(&testpb.Note{}, TableConfig{}).Spawn(&testpb.Note{}).SetOwner(v)
	var visited []*Entity
	for e := range v.Owned(bodies) {
		visited = append(visited, e)
		e.Despawn()
		entities[49].SetOwner(nil)
		bodies.Spawn(&testpb.Body{}).SetOwner(v)
	}
	if !slices.Equal(visited, entities[1:49]) {
		t.Errorf("it visited %d entities", len(visited))
	}
}
