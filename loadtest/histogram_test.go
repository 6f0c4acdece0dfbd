package loadtest

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestPercentilesAreWithinOnePercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfN(rapid.Int64Min(-5), 1, 200).Draw(t, "times")
		var h histogram
		for _, d := range times {
			h.add(time.Duration(d))
		}
		slices.Sort(times)
		for _, p := range []int{50, 90, 99} {
			got, want := float64(h.percentile(float64(p))), float64(max(times[(len(times)*p+99)/100-1], 0))
			if math.Abs(got-want) > want/100 {
				t.Fatalf("p%d is %v, want %v", p, got, want)
			}
		}
	})
}
