package walls_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tactus-go/tactus/walls"
)

func rounded(p vec) vec { return walls.At(p.Floats()) }

// inside is by the winding of angles, which shares nothing with the package's own test.
func inside(ring []vec, p vec) bool {
	turned := 0.0
	for i := range ring[1:] {
		a, b := ring[i].Sub(p), ring[i+1].Sub(p)
		turned += math.Atan2(a.Cross(b), a.Dot(b))
	}
	return math.Abs(turned) > math.Pi
}

// clearance is the distance to the nearest wall's edge, by brute force.
func clearance(shapes []walls.Shape, p vec) float64 {
	least := math.Inf(1)
	for _, s := range shapes {
		for i, a := range s.Points {
			along := s.Points[(i+1)%len(s.Points)].Sub(a)
			share := min(max(p.Sub(a).Dot(along)/(along.Dot(along)+1e-300), 0), 1)
			if !s.Solid && i == len(s.Points)-1 {
				share = 0
			}
			least = min(least, p.Sub(a.Add(along.Scale(share))).Len()-s.Radius)
		}
	}
	return least
}

func TestNoMoveLeavesAFenceOrEntersAWall(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		var fence []vec // a star with sharp corners, and no thickness
		for angle := 0.0; angle < 360; angle += 1 + random.Float64()*40 {
			fence = append(fence, v(200, 200).Add(walls.Direction(angle).Scale(60+random.Float64()*240)))
		}
		fence = append(fence, fence[0])
		shapes := append(clutter(random, random.IntN(25), 400), walls.Line(fence...))
		m, radius := mapOf(t, shapes...), []float64{0, 0.5, 5, 10}[seed%4]
		at, by := v(-1000, 0), vec{}
		for !inside(fence, at) || !m.Fits(at, radius) {
			at = rounded(v(random.Float64(), random.Float64()).Scale(400))
		}
		for step := range 300 {
			switch random.IntN(12) {
			case 0:
				by = fence[random.IntN(len(fence))].Sub(at).Scale(2) // straight at a joint
			case 1, 2:
				by = walls.Direction(random.Float64() * 360).Scale(math.Pow(10, random.Float64()*9-3))
			}
			from := at
			if at = m.Slide(at, by, radius); radius > 0 {
				at = rounded(at)
			}
			if room := clearance(shapes, at); !inside(fence, at) || room < radius*0.997 || at.Sub(from).Len() > by.Len()+radius/50+1e-6 {
				t.Fatalf("seed %d, step %d: from %v by %v it came to %v, %v from a wall", seed, step, from, by, at, room)
			}
		}
	}
}

func TestABodyKeepsItsPaceAlongAWallOfManyPieces(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		along := walls.Direction([]float64{0, 90, 45, random.Float64() * 360}[seed%4])
		into, origin := v(-along.Y, along.X), v(random.Float64(), random.Float64()).Scale(3000)
		var tiles []walls.Shape
		for i := range 40 {
			a, b := origin.Add(along.Scale(float64(i*32))), origin.Add(along.Scale(float64(i*32+32)))
			tiles = append(tiles, walls.Polygon(a, b, b.Add(into.Scale(32)), a.Add(into.Scale(32))))
		}
		m, pace, push := mapOf(t, tiles...), 0.1+random.Float64()*6, random.Float64()*20
		at := origin.Add(along.Scale(20)).Sub(into.Scale(12))
		for step := range 200 {
			next := rounded(m.Slide(at, along.Scale(pace).Add(into.Scale(push)), 12))
			if went := next.Sub(at).Dot(along); math.Abs(went-pace) > 0.002 {
				t.Fatalf("seed %d, step %d: it went %v, at a pace of %v", seed, step, went, pace)
			}
			at = next
		}
	}
}

func TestABodyRestsInACornerAndCanLeaveIt(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		heading, half := random.Float64()*360, 3+random.Float64()*80
		tip, out := v(500, 500), walls.Direction(heading)
		m := mapOf(t, walls.Line(tip.Add(walls.Direction(heading-half).Scale(900)), tip, tip.Add(walls.Direction(heading+half).Scale(900))))
		push := walls.Direction(heading + 180 + (random.Float64()-0.5)*(90-half)).Scale(10)
		at := tip.Add(out.Scale(250))
		for range 600 {
			at = rounded(m.Slide(at, push, 10))
		}
		if next := rounded(m.Slide(at, push, 10)); next.Sub(at).Len() > 0.001 {
			t.Fatalf("seed %d: it shakes from %v to %v", seed, at, next)
		}
		if went := m.Slide(at, out, 10).Sub(at).Dot(out); went < 0.99 {
			t.Fatalf("seed %d: it leaves by %v of 1", seed, went)
		}
	}
}

func TestACastStopsAtTheFirstWall(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		shapes := clutter(random, 30, 400)
		m, radius := mapOf(t, shapes...), float64(seed%3*4)
		from, by := v(random.Float64(), random.Float64()).Scale(400), walls.Direction(random.Float64()*360).Scale(300)
		if !m.Fits(from, radius) {
			continue
		}
		gone := 0.0 // by steps that are as long as is certainly safe
		for gone < 300 {
			room := clearance(shapes, from.Add(by.Unit().Scale(gone))) - radius
			if room < 1e-5 {
				break
			}
			gone += room
		}
		if hit, ok := m.Cast(from, by, radius); ok != (gone < 300) || ok && math.Abs(hit.Distance-gone) > 0.01 {
			t.Fatalf("seed %d: %+v, %v, and the first wall is %v away", seed, hit, ok, gone)
		}
	}
}
