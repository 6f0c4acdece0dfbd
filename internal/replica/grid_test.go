package replica

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tactus-go/tactus/internal/testpb"
)

func TestTheGridFindsWhatBruteForceDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	var g grid // each fill starts from what the one before remembers
	for range 3000 {
		radius := pick(random, 1e-20, 0.3, 1, 250, 1e30, inf)
		centre := pick[float32](random, -1, 1) * float32(math.Exp2(random.Float64()*70)) * pick(random, 0, 1, min(radius, 250))
		coordinate := func() float32 {
			if random.IntN(10) == 0 {
				return pick(random, nan, inf, -inf, math.MaxFloat32, -math.MaxFloat32, 0)
			}
			return centre + min(radius, 1e30)*pick(random, 0, 1, -1, random.Float32()*4-2, random.Float32()*40-20)
		}
		entities := make([]*Entity, pick(random, 0, 1, 20, 20, 20, 200))
		for i := range entities {
			entities[i] = &Entity{x: coordinate(), y: coordinate()}
		}
		x, y, found := coordinate(), coordinate(), make([]uint64, 4)
		g.fill(entities, radius)
		g.mark(found, x, y, radius)
		for i, e := range entities {
			dx, dy := float64(e.x)-float64(x), float64(e.y)-float64(y)
			if want := dx*dx+dy*dy <= float64(radius)*float64(radius); want != (found[i/64]>>(i%64)&1 != 0) {
				t.Fatalf("(%v, %v) within %v of (%v, %v): want %v", e.x, e.y, radius, x, y, want)
			}
		}
	}
}

func TestAnEntityAtTheEdgeOfAViewDoesNotFlicker(t *testing.T) {
	r := newRig(t, ampleBudget)
	body := &testpb.Body{}
	e := r.table(body, TableConfig{Position: position, Radius: 100, Hysteresis: 10}).Spawn(body)
	c := r.join()
	c.LookFrom(0, 0)
	for _, step := range []struct {
		x    float32
		seen bool
	}{{101, false}, {100, true}, {110, true}, {111, false}, {105, false}} {
		body.X = step.x
		if r.step(1); (c.held(e) != nil) != step.seen {
			t.Errorf("at %v: seen should be %v", step.x, step.seen)
		}
	}
}
