package replica

import (
	"testing"

	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

func TestAChangeInsideAnAnyIsNoticedOnlyByThoseWhoMaySeeIt(t *testing.T) {
	r, parcel := newRig(t, ampleBudget), &testpb.Parcel{Content: new(anypb.Any)}
	e := r.table(parcel, TableConfig{}).Spawn(parcel)
	ann, bob := r.join(), r.join()
	e.SetOwner(&ann.Viewer)
	for _, c := range []struct {
		body     *testpb.Body
		ann, bob uint64 // the tick of the last change that each is sent
	}{
		{&testpb.Body{Hp: 1}, 1, 1},
		{&testpb.Body{Hp: 1, Plan: "ambush"}, 1, 1},
		{&testpb.Body{Hp: 1, Hand: "ace"}, 3, 1},
		{&testpb.Body{Hp: 2, Hand: "ace"}, 4, 4},
	} {
		r.must(parcel.Content.MarshalFrom(c.body))
		r.step(1)
		r.wantConverged()
		if ann.held(e).Tick != c.ann || bob.held(e).Tick != c.bob {
			t.Errorf("with %v, Ann has tick %d and Bob %d", c.body, ann.held(e).Tick, bob.held(e).Tick)
		}
	}
}

func TestAWarmSnapshotOfNestedMessagesAllocatesNothing(t *testing.T) {
	r, m := newRig(t, ampleBudget), &testpb.Everything{Item: &testpb.Item{Name: "axe"}, Items: []*testpb.Item{{}}}
	r.table(m, TableConfig{}).Spawn(m)
	c := r.join()
	tick := func() {
		m.Item.Weight++
		m.Items[0].Weight++
		r.capture()
		r.Snapshot(&c.Viewer, r.now)
		r.must(c.Viewer.Ack(wire.Ack{Newest: c.view.flight.sequence, Applied: 1<<32 - 1}, r.now))
	}
	for range 200 {
		tick()
	}
	if allocations := testing.AllocsPerRun(20, tick); allocations > 0 {
		t.Errorf("a tick allocates %v times", allocations)
	}
}
