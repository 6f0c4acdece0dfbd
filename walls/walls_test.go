package walls_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tactus-go/tactus/walls"
)

type vec = walls.Vec

func v(x, y float64) vec { return vec{X: x, Y: y} }

func mapOf(t testing.TB, shapes ...walls.Shape) *walls.Map {
	t.Helper()
	m, err := walls.New(shapes...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestSlide(t *testing.T) {
	floor, nan := walls.Box(-100, 10, 200, 50), math.NaN()
	for name, c := range map[string]struct {
		shapes        []walls.Shape
		from, by, end vec
	}{
		"in the open":              {nil, v(1, 2), v(3, 4), v(4, 6)},
		"head on":                  {[]walls.Shape{floor}, v(0, 0), v(0, 1e9), v(0, 8)},
		"along a wall":             {[]walls.Shape{floor}, v(0, 0), v(30, 40), v(30, 8)},
		"away from a wall":         {[]walls.Shape{floor}, v(0, 8), v(1, -1), v(1, 7)},
		"into a corner":            {[]walls.Shape{floor, walls.Box(20, -50, 5, 60)}, v(0, 0), v(50, 50), v(18, 8)},
		"against a disc":           {[]walls.Shape{walls.Circle(10, 0, 3)}, v(0, 0), v(20, 0), v(5, 0)},
		"through a door that fits": {[]walls.Shape{walls.Box(5, 2, 5, 5), walls.Box(5, -7, 5, 5)}, v(0, 0), v(20, 0), v(20, 0)},
		"out of an overlap":        {[]walls.Shape{floor}, v(0, 9.5), v(0, 0), v(0, 8)},
		"out of a disc's middle":   {[]walls.Shape{walls.Circle(0, 0, 3)}, v(0, 0), v(0, 0), v(5, 0)},
		"out of a solid":           {[]walls.Shape{floor}, v(0, 30), v(0, -25), v(0, 5)},
		"by NaN":                   {[]walls.Shape{floor}, v(1, 1), v(nan, 1), v(1, 1)},
	} {
		if end := mapOf(t, c.shapes...).Slide(c.from, c.by, 2); !(end.Sub(c.end).Len() < 1e-6) {
			t.Errorf("%s: it ends at %v, and should at %v", name, end, c.end)
		}
	}
}

func TestCastAndSight(t *testing.T) {
	m := mapOf(t, walls.Box(30, -5, 5, 10), walls.Box(10, -5, 5, 10), walls.Box(15, 5, 5, 5))
	hit, ok := m.Cast(v(0, 1), v(100, 0), 0)
	if !ok || hit.Shape != 1 || hit.Normal.Sub(v(-1, 0)).Len() > 1e-9 || math.Abs(hit.Distance-10) > 1e-5 || !m.Sees(hit.At, v(0, 0)) || m.Sees(hit.At, v(20, 1)) {
		t.Errorf("a ray: %+v, %v", hit, ok)
	}
	if hit, ok := m.Cast(v(31, 0), v(1, 0), 0); !ok || hit.Shape != 0 || hit.Distance != 0 {
		t.Errorf("from inside: %+v, %v", hit, ok)
	}
	if _, ok := m.Cast(v(0, 0), v(7, 0), 2); ok {
		t.Error("a cast hits beyond its end")
	}
	if m.Sees(v(13, 7), v(17, 3)) || m.Sees(v(0, 0), v(math.NaN(), 0)) {
		t.Error("sight passes between boxes that share a corner, or to nowhere")
	}
	if !m.Fits(v(8, 0), 2) || m.Fits(v(8.1, 0), 2) || m.Fits(v(12, 0), 1) {
		t.Error("Fits is wrong")
	}
}

func TestAnInvalidShapeIsNamed(t *testing.T) {
	for want, s := range map[string]walls.Shape{
		"shape 1: it has no points": {},
		"takes 3 points":            walls.Polygon(v(0, 0), v(1, 1)),
		"radius is -1":              walls.Circle(0, 0, -1),
		"(NaN, 0)":                  walls.Circle(math.NaN(), 0, 1),
		"(1e+09, 0)":                walls.Box(0, 0, 1e9, 1),
		"more than 1048576 points":  walls.Line(make([]vec, walls.MaxPoints)...),
	} {
		if _, err := walls.New(walls.Circle(0, 0, 1), s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and should say %q", err, want)
		}
	}
}

func TestDirectionIsSineAndCosine(t *testing.T) {
	for degrees := -800.0; degrees < 800; degrees += 0.37 {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		if d := walls.Direction(degrees); d.Sub(v(cos, sin)).Len() > 1e-14 {
			t.Fatalf("at %v: %v", degrees, d)
		}
	}
	if walls.Direction(-270) != v(0, 1) || walls.Direction(math.Inf(1)) != v(0, 0) {
		t.Error("a right angle is not exact, or infinity has a direction")
	}
}

// A processor fuses a product with a sum unless the product is converted. The vectors show that only on such a processor.
func TestNoProductCanBeFused(t *testing.T) {
	own, _ := filepath.Glob("*.go")
	loader, _ := filepath.Glob("tiled/*.go")
	files := token.NewFileSet()
	for _, name := range append(own, loader...) {
		file, err := parser.ParseFile(files, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		converted := map[ast.Expr]bool{}
		ast.Inspect(file, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok && (types.ExprString(call.Fun) == "float64" || types.ExprString(call.Fun) == "int") {
				converted[call.Args[0]] = true
			}
			if e, ok := n.(*ast.BinaryExpr); ok && e.Op == token.MUL && !converted[e] {
				t.Errorf("%v: convert this product", files.Position(e.Pos()))
			}
			return !strings.HasSuffix(name, "_test.go")
		})
	}
}

// clutter returns shapes of every kind, which overlap, in a square.
func clutter(random *rand.Rand, count int, side float64) (shapes []walls.Shape) {
	for range count {
		at := v(random.Float64()*side, random.Float64()*side)
		near := func() vec { return at.Add(v(random.Float64()-0.5, random.Float64()-0.5).Scale(90)) }
		shapes = append(shapes, []walls.Shape{
			walls.Box(math.Floor(at.X/20)*20, math.Floor(at.Y/20)*20, 20, 20),
			walls.Circle(at.X, at.Y, random.Float64()*20),
			walls.Polygon(near(), near(), near(), near(), near()),
			walls.Line(near(), near(), near()),
			{Points: []vec{near(), near()}, Radius: 4},
		}[random.IntN(5)])
	}
	return shapes
}

func TestQueriesAllocateNothing(t *testing.T) {
	m := mapOf(t, clutter(rand.New(rand.NewPCG(1, 0)), 50, 400)...)
	if n := testing.AllocsPerRun(10, func() { m.Sees(m.Slide(v(-50, -50), v(300, 300), 8), v(200, 9)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// BenchmarkSlide moves bodies in maps of one density.
func BenchmarkSlide(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 100_000} {
		b.Run(fmt.Sprint(count, " shapes"), func(b *testing.B) {
			random, side := rand.New(rand.NewPCG(1, 0)), 100*math.Sqrt(float64(count))
			m, bodies := mapOf(b, clutter(random, count, side)...), make([]vec, 256)
			for i := range bodies {
				bodies[i] = v(random.Float64()*side, random.Float64()*side)
			}
			for i := 0; b.Loop(); i++ {
				bodies[i%256] = m.Slide(bodies[i%256], v(random.Float64()-0.5, random.Float64()-0.5).Scale(20), 10)
			}
		})
	}
}
