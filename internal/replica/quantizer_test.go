package replica

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tactus-go/tactus/internal/testpb"
)

func TestQuantizingErrsByHalfAStepAtMost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for bits := uint32(2); bits <= 32; bits++ {
		ranged, angle, levels := quantizer{bits: bits, min: -30, max: 70}, quantizer{bits: bits, angle: true}, math.Exp2(float64(bits))
		for range 200 {
			v := random.Float64()*100 - 30
			if got := ranged.restore(ranged.quantize(v)); math.Abs(got-v) > 50.001/(levels-2) {
				t.Fatalf("%d bits: %v became %v", bits, v, got)
			}
			got := angle.restore(angle.quantize(v))
			if math.Abs(math.Remainder(got-v, 2*math.Pi)) > 3.142/levels || math.Abs(got) > math.Pi {
				t.Fatalf("%d bits: the angle %v became %v", bits, v, got)
			}
		}
	}
}

func TestQuantizingKeepsTheEndsAndTheMiddleAndClampsTheRest(t *testing.T) {
	for _, bits := range []uint32{2, 9, 32} {
		q := quantizer{bits: bits, min: -8, max: 8}
		for _, pair := range [][2]float64{{-8, -8}, {0, 0}, {8, 8}, {9, 8}, {-1e300, -8}, {math.Inf(1), 8}, {math.NaN(), -8}} {
			if got := q.restore(q.quantize(pair[0])); got != pair[1] {
				t.Errorf("%d bits: %v became %v, want %v", bits, pair[0], got, pair[1])
			}
		}
		q = quantizer{bits: bits, angle: true}
		for _, v := range []float64{0, 2 * math.Pi, -1e-12, math.NaN(), math.Inf(-1)} {
			if got := q.restore(q.quantize(v)); got != 0 {
				t.Errorf("%d bits: the angle %v became %v", bits, v, got)
			}
		}
	}
}

func TestAChangeWithinAStepReachesOnlyTheOwner(t *testing.T) {
	r := newRig(t, ampleBudget)
	body := &testpb.Body{X: 1000}
	e := r.bodies().Spawn(body)
	ann, bob := r.join(), r.join()
	ann.SetAvatar(e)
	r.step(1)
	body.X += 0.001
	r.step(1)

	var got testpb.Body
	r.must(ann.held(e).Read(&got))
	if got.X != body.X || len(bob.datagrams) > 0 {
		t.Errorf("the owner has %v for %v, and the other got %d datagrams", got.X, body.X, len(bob.datagrams))
	}
}
