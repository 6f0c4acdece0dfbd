package replica

import (
	"math"
	"testing"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

func TestTheClientDrawsWhatTheServerRewindsTo(t *testing.T) {
	r, body := newRig(t, ampleBudget), &testpb.Body{X: 100, Heading: 3}
	e := r.table(body, TableConfig{Rewind: 60}).Spawn(body)
	c := r.join()
	floats, history := c.Tables[0].Floats(body.ProtoReflect().Descriptor()), new(History)
	c.Tables[0].Record()
	r.step(1)

	body.X, body.Heading = 110, -3
	r.step(9) // it moves in tick 2, and rests until 10
	body.X = 120
	r.step(1)
	body.X = 900
	e.Teleport()
	r.step(1)

	history.Take(c.held(e))
	for tick, want := range map[float64]float64{0: 100, 1.5: 105, 6: 110, 10: 110, 10.5: 115, 11.9: 120, 12: 900, 99: 900} {
		drawn, rewound := floats.Get(history.At(tick, body.ProtoReflect().Type(), floats)), floats.Get(e.At(tick))
		if math.Abs(drawn[0]-want) > 0.02 || rewound[0] != want {
			t.Errorf("at tick %v the client draws %v and the server has %v, want %v", tick, drawn[0], rewound[0], want)
		}
		if math.Cos(drawn[2]) > -0.98 || math.Cos(rewound[2]) > -0.98 {
			t.Errorf("at tick %v the headings %v and %v took the longer arc", tick, drawn[2], rewound[2])
		}
	}
}

func TestHistoryCoversItsWindowAndNoMore(t *testing.T) {
	r, body := newRig(t, ampleBudget), &testpb.Body{}
	e := r.table(body, TableConfig{Rewind: 10}).Spawn(body)
	for range 100 {
		body.X++
		r.step(1)
	}
	if x := e.At(90).(*testpb.Body).X; x != 90 || len(e.past.samples) > 11 {
		t.Errorf("ten ticks back it is at %v, with %d samples", x, len(e.past.samples))
	}
}

func TestAGapThatNoClientCanHaveDrawnIsIgnored(t *testing.T) {
	r, body := newRig(t, ampleBudget), &testpb.Body{}
	e := r.table(body, TableConfig{Rewind: 60}).Spawn(body)
	for tick := 1; tick <= 20; tick++ {
		if body.X = float32(tick * tick); tick == 10 {
			e.Teleport()
		}
		r.step(1)
	}
	for name, c := range map[string]struct {
		gap        wire.Gap
		tick, want float64
	}{
		"that is honest":             {wire.Gap{Before: 10, From: 10, After: 14}, 12, 148},
		"that waits for a teleport":  {wire.Gap{Before: 5, From: 12, After: 12}, 11, 25},
		"across a teleport":          {wire.Gap{Before: 5, From: 5, After: 15}, 8, 64},
		"toward a tick yet to come":  {wire.Gap{Before: 11, From: 11, After: 31}, 13, 169},
		"that ends before the frame": {wire.Gap{Before: 11, From: 11, After: 15}, 18, 324},
	} {
		if x := e.Across(c.gap, c.tick, 0).(*testpb.Body).X; float64(x) != c.want {
			t.Errorf("a gap %s puts it at %v, want %v", name, x, c.want)
		}
	}
}
