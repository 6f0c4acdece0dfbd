package replica

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

func TestAnIdleEntityStillChangesAfterCountersPassTheirWidth(t *testing.T) {
	for _, edge := range []uint64{1 << 16, 1 << 32, 1 << 52} {
		t.Run(fmt.Sprint(edge), func(t *testing.T) {
			r := newRig(t, ampleBudget)
			bodies, idle, busy := r.bodies(), &testpb.Body{Hp: 1}, &testpb.Body{}
			bodies.Spawn(idle)
			mine, c := bodies.Spawn(busy), r.join()
			c.SetAvatar(mine)
			r.step(3)

			r.ticks, c.view.flight.sequence, c.Viewer.Input = edge-5, edge-5, edge-5
			for i := range 10 {
				busy.Hp++
				c.Viewer.Input++
				c.deaf = i%3 == 1
				r.step(1)
			}
			idle.Hp = 2
			r.step(1)
			r.wantConverged()
			if c.Copy.Ack.Newest <= edge || c.Tick != edge+6 || c.held(mine).Input != edge+5 {
				t.Errorf("the client has sequence %d, tick %d and input %d", c.Copy.Ack.Newest, c.Tick, c.held(mine).Input)
			}
			if r.step(1); len(c.datagrams) > 0 {
				t.Error("the ack did not end the resending")
			}
		})
	}
}

func TestIDsWrapPastZeroAndThoseInUse(t *testing.T) {
	r := newRig(t, ampleBudget)
	bodies := r.bodies()
	r.join()
	bodies.Spawn(&testpb.Body{Name: "idle"})
	gone := bodies.Spawn(&testpb.Body{Name: "gone", Hp: 9})
	r.step(1)

	gone.Despawn()
	r.serial = math.MaxUint32 - 1
	var ids []uint32
	for range 3 {
		ids = append(ids, bodies.Spawn(&testpb.Body{Name: "new"}).ID())
	}
	if want := []uint32{math.MaxUint32, 2, 3}; !slices.Equal(ids, want) {
		t.Errorf("the ids are %v, want %v", ids, want)
	}
	r.step(1)
	r.wantConverged()

	for e := range bodies.All() {
		e.Message.(*testpb.Body).Hp++
	}
	r.step(1)
	r.wantConverged()
}

func TestAnAckOfWhatWasNeverSentIsRefused(t *testing.T) {
	r := newRig(t, ampleBudget)
	if err := r.join().Viewer.Ack(wire.Ack{Newest: 1, Applied: 1}, r.now); err == nil {
		t.Error("the ack was taken")
	}
}
