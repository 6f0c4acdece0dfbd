package replica

import (
	"bytes"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

// crowd spawns bodies, and returns them with a function that changes them all.
func crowd(table *Table, count int) (entities []*Entity, stir func()) {
	for range count {
		entities = append(entities, table.Spawn(&testpb.Body{}))
	}
	return entities, func() {
		for _, e := range entities {
			body := e.Message.(*testpb.Body)
			body.Hp++
			body.Heading += 0.01
		}
	}
}

func TestValuesAreEncodedOnceForAllWhoNeedThem(t *testing.T) {
	encoded := func(clients int) int {
		r := newRig(t, ampleBudget)
		_, stir := crowd(r.bodies(), 20)
		for range clients {
			r.join()
		}
		r.step(1)
		stir()
		r.step(1)
		r.wantConverged()
		return len(r.builders[0].arena)
	}
	if one, many := encoded(1), encoded(30); one == 0 || many != one {
		t.Errorf("%d bytes were encoded for one client, and %d for many", one, many)
	}
}

func TestHiddenFieldsAreInNobodyElsesBytes(t *testing.T) {
	r := newRig(t, ampleBudget)
	bodies, body := r.bodies(), &testpb.Body{Hand: "ace", Plan: "ambush"}
	ann, bob := r.join(), r.join()
	ann.SetAvatar(bodies.Spawn(body))
	for _, hand := range []string{"ace", "king"} {
		body.Hand = hand
		r.step(1)
		has := func(c *rigClient, text string) bool {
			return bytes.Contains(bytes.Join(append(c.stream, c.datagrams...), nil), []byte(text))
		}
		if !has(ann, hand) || has(bob, hand) || has(ann, body.Plan) || has(bob, body.Plan) {
			t.Errorf("the owner got %q %q, and the other %q %q", ann.stream, ann.datagrams, bob.stream, bob.datagrams)
		}
	}
	if len(bob.datagrams) > 0 {
		t.Error("a hidden change showed as traffic")
	}
}

// longestWaits runs ticks, and returns for each entity the most by which the client's copy was ever behind.
func longestWaits(r *rig, c *rigClient, entities []*Entity, stir func(), ticks int) []uint64 {
	waits := make([]uint64, len(entities))
	for range ticks {
		stir()
		r.step(1)
		for i, e := range entities {
			waits[i] = max(waits[i], r.ticks-c.held(e).Tick)
		}
	}
	return waits
}

func TestUnderATightBudgetTheOwnGoFirstAndNobodyStarves(t *testing.T) {
	for name, own := range map[string]struct{ count, cargo int }{
		"one of its own":                     {count: 1},
		"more of its own than the budget":    {count: 60},
		"an avatar that outgrows the budget": {count: 1, cargo: 150},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 100)
			entities, stirAll := crowd(r.bodies(), 100)
			c := r.join()
			for _, e := range entities[100-own.count:] {
				e.SetOwner(&c.Viewer)
			}
			c.SetAvatar(entities[99])
			r.step(1)
			waits := longestWaits(r, c, entities, func() {
				stirAll()
				entities[99].Message.(*testpb.Body).Cargo = bytes.Repeat([]byte{byte(r.ticks)}, own.cargo)
			}, 260)
			if limit := uint64(own.cargo / 50); waits[99] > limit {
				t.Errorf("the avatar waited %d ticks", waits[99])
			}
			for i, wait := range waits {
				if wait > 250 {
					t.Fatalf("entity %d waited %d ticks", i, wait)
				}
			}
		})
	}
}

func TestNearEntitiesAndWeightyTablesWaitLess(t *testing.T) {
	r := newRig(t, 100)
	placed, stirPlaced := crowd(r.table(&testpb.Body{}, TableConfig{Position: position, Radius: 100}), 100)
	weighty, stirWeighty := crowd(r.table(&testpb.Body{}, TableConfig{Name: "weighty", Priority: 20}), 1)
	for i, e := range placed {
		e.Message.(*testpb.Body).X = float32(i)
	}
	c := r.join()
	c.LookFrom(0, 0)
	r.step(1)
	waits := longestWaits(r, c, []*Entity{weighty[0], placed[0], placed[99]}, func() { stirPlaced(); stirWeighty() }, 200)
	if 2*waits[0] > waits[1] || 2*waits[1] > waits[2] {
		t.Errorf("the weighty, the near and the far waited %v ticks", waits)
	}
}

func TestTheByteRateHoldsAndIsUsed(t *testing.T) {
	const ticks = 100
	for _, budget := range []int{32, 300} {
		for _, hasDatagrams := range []bool{true, false} {
			r := newRig(t, budget)
			entities, stir := crowd(r.bodies(), 120)
			c := r.join()
			c.Reset(1, hasDatagrams)
			for _, e := range entities[:60] {
				e.SetOwner(&c.Viewer)
			}
			r.step(1)
			c.view.credit = [2]int{}
			sent := 0
			for range ticks {
				stir()
				r.step(1)
				sent += bytesIn(c.stream) + bytesIn(c.datagrams)
			}
			if share := float64(sent) / float64(budget*ticks); share < 0.97 || share > 1.03 {
				t.Errorf("budget %d, datagrams %v: it sent %.2f times that", budget, hasDatagrams, share)
			}
		}
	}
}

func TestNoBudgetMakesAFrameThatAClientRefuses(t *testing.T) {
	r := newRig(t, 64<<20)
	bodies, cargo, c := r.bodies(), make([]byte, maxEntity-10), r.join()
	for range 17 {
		bodies.Spawn(&testpb.Body{Cargo: cargo})
	}
	if r.step(1); len(c.stream[0]) > wire.MaxServerFrame {
		t.Errorf("the frame takes %d bytes", len(c.stream[0]))
	}
}

func TestSendingSlowsWhileAcksAreBehind(t *testing.T) {
	r := newRig(t, ampleBudget)
	_, stir := crowd(r.bodies(), 3)
	slow, healthy := r.join(), r.join()
	second := func() (toSlow, toHealthy int) {
		for range time.Second / period {
			stir()
			r.step(1)
			toSlow, toHealthy = toSlow+len(slow.datagrams), toHealthy+len(healthy.datagrams)
		}
		return toSlow, toHealthy
	}
	second()

	slow.mute = true
	for range 30 {
		second()
	}
	if toSlow, toHealthy := second(); toSlow == 0 || toSlow > 5 || toHealthy != 60 {
		t.Errorf("in a second, the client without acks got %d datagrams, and the other %d", toSlow, toHealthy)
	}
	if remembered := len(slow.view.flight.sent); remembered > maxInFlight {
		t.Errorf("%d datagrams are remembered", remembered)
	}

	slow.mute = false
	if toSlow, _ := second(); toSlow < 59 {
		t.Errorf("with acks again, the client got %d datagrams in a second", toSlow)
	}
	r.wantConverged()
}

func TestAWarmSnapshotAllocatesNothing(t *testing.T) {
	r := newRig(t, 300)
	_, stir := crowd(r.table(&testpb.Body{}, TableConfig{Position: position, Radius: 100, Rewind: 10}), 100)
	c := r.join()
	c.LookFrom(0, 0)
	tick := func() {
		stir()
		r.capture()
		r.Snapshot(&c.Viewer, r.now)
		r.must(c.Viewer.Ack(wire.Ack{Newest: c.view.flight.sequence, Applied: 1<<32 - 1}, r.now))
	}
	for range 50 {
		tick()
	}
	if allocations := testing.AllocsPerRun(20, tick); allocations > 0 {
		t.Errorf("a tick allocates %v times", allocations)
	}
}

func TestWithoutDatagramsALargeEntityDoesNotHoldUpTheSmall(t *testing.T) {
	r := newRig(t, 4000)
	bodies, c := r.bodies(), r.join()
	c.Reset(1, false)
	small, large := &testpb.Body{}, &testpb.Body{}
	e := bodies.Spawn(small)
	bodies.Spawn(large)
	r.step(1)
	for range 50 {
		small.Hp++
		large.Cargo = bytes.Repeat([]byte{byte(small.Hp)}, 200_000)
		if r.step(1); c.held(e).Tick != r.ticks {
			t.Fatalf("at tick %d the client has the small entity of tick %d", r.ticks, c.held(e).Tick)
		}
	}
}
