package replica

import (
	"fmt"
	"math"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/testpb"
)

func TestANestedFloatIsQuantizedAndCostsWhatAPlainOneDoes(t *testing.T) {
	r, m := newRig(t, ampleBudget), &testpb.Squad{At: &testpb.Point{X: 1}, Trail: []float32{51}}
	e := r.table(m, TableConfig{}).Spawn(m)
	ann, bob := r.join(), r.join()
	e.SetOwner(&ann.Viewer)
	r.step(1)
	m.At.X = 5
	r.step(1)
	r.wantHeld(ann, e, "a move")

	var got testpb.Squad
	r.must(bob.held(e).Read(&got))
	if x := got.GetAt().GetX(); x == 5 || math.Abs(float64(x)-5) > 0.14 || got.GetAt().GetY() != 0 || got.GetTrail()[0] != 50 {
		t.Errorf("the other player has %v", &got)
	}
	const header, head, mask = 5, 2, 3
	if size := bytesIn(bob.datagrams); size != header+head+mask+1 {
		t.Errorf("a float of 8 bits took a datagram of %d bytes", size)
	}
	m.At.X, m.Trail[0] = 5.001, 52
	if r.step(1); len(bob.datagrams) > 0 {
		t.Error("changes within a step were sent")
	}
}

func TestNestedAndOptionalFloatsAreInterpolatedWhileTheyExist(t *testing.T) {
	r := newRig(t, ampleBudget)
	floats := r.table(&testpb.Squad{}, TableConfig{}).floats
	squad := func(v float32) *testpb.Squad {
		return &testpb.Squad{Fuel: &v, Leader: &testpb.Member{At: &testpb.Point{X: v}}, Order: &testpb.Squad_Wait{Wait: float64(v)}}
	}
	for _, c := range []struct{ from, to, halfway *testpb.Squad }{
		{squad(0), squad(10), squad(5)},
		{squad(10), &testpb.Squad{}, squad(10)},
		{&testpb.Squad{}, squad(10), &testpb.Squad{}},
	} {
		floats.Set(c.from, floats.Blend(floats.Get(c.from), floats.Get(c.to), 0.5))
		if !proto.Equal(c.from, c.halfway) {
			t.Errorf("halfway to {%v} it is {%v}, want {%v}", c.to, c.from, c.halfway)
		}
	}
}

func TestAChangeToAHiddenNestedFieldShowsOnlyToThoseWhoGetIt(t *testing.T) {
	r, member := newRig(t, ampleBudget), &testpb.Member{Name: "Cy"}
	m := &testpb.Squad{Members: []*testpb.Member{{Followers: []*testpb.Member{member}}}}
	e := r.table(m, TableConfig{}).Spawn(m)
	ann, ally, other := r.join(), r.join(), r.join()
	ann.SetGroup("red")
	ally.SetGroup("red")
	e.SetOwner(&ann.Viewer)
	r.step(1)
	for told, text := range []*string{&member.Plan, &member.Hand, &member.Signal, &member.Name} {
		*text = "changed"
		r.step(1)
		r.wantConverged()
		for i, c := range []*rigClient{ann, ally, other} {
			if got := len(c.datagrams) > 0; got != (i < told) {
				t.Errorf("of a field for %d of the clients, client %d got %q", told, i, c.datagrams)
			}
		}
	}
}

func TestFloatsThatNoMaskHasRoomForAreRoundedInPlace(t *testing.T) {
	r := newRig(t, ampleBudget)
	point := `name: "at" number: 99 type: TYPE_MESSAGE type_name: ".tactus.test.v1.Point" options { [tactus.v1.field] {bits: 2 max: 10} }`
	m := r.declare(append(numberedFields(62), point)...)
	m.ProtoReflect().Set(m.ProtoReflect().Descriptor().Fields().ByName("at"), protoreflect.ValueOfMessage((&testpb.Point{X: 4, Y: 9}).ProtoReflect()))
	table := r.table(m, TableConfig{})
	table.Spawn(m)
	r.join()
	r.step(1)
	if r.wantConverged(); len(table.floats) != 1 {
		t.Errorf("%d floats are interpolated", len(table.floats))
	}
}

func TestQuantizedZeroStaysZero(t *testing.T) {
	for _, ends := range [][2]float64{{-50, 20}, {-8, 8}, {0, 5}, {10, 20}, {-3, -1}} {
		for _, bits := range []uint32{2, 8, 32} {
			t.Run(fmt.Sprint(ends, bits), func(t *testing.T) {
				q := quantizer{bits: bits, min: ends[0], max: ends[1]}
				if got := q.restore(q.quantize(0)); got != 0 {
					t.Errorf("zero became %v", got)
				}
				if got, want := q.restore(q.quantize(1e-12)), min(max(0, q.min), q.max); got != want {
					t.Errorf("nearly zero became %v, want %v", got, want)
				}
			})
		}
	}
}
