package bot

import (
	"image"
	"math"
	"slices"
	"sync"

	"github.com/tactus-go/tactus/examples/shooter/game"
	"github.com/tactus-go/tactus/examples/shooter/pb"
	"github.com/tactus-go/tactus/walls"
)

const cellSize = 32

// route knows how many steps each open cell of the arena is from a goal.
type route struct {
	goal  walls.Vec
	steps map[image.Point]int
}

// routes leads to each pickup and buggy.
var routes = sync.OnceValue(func() (all []*route) {
	for _, goal := range slices.Concat(game.Places(pb.Item_ITEM_ROCKET.String()), game.Places(pb.Item_ITEM_MEDKIT.String()), game.Places("buggy")) {
		all = append(all, newRoute(goal))
	}
	return all
})

func cellOf(v walls.Vec) image.Point { return image.Pt(int(v.X/cellSize), int(v.Y/cellSize)) }

func middle(cell image.Point) walls.Vec {
	return walls.Vec{X: float64(cell.X) + 0.5, Y: float64(cell.Y) + 0.5}.Scale(cellSize)
}

func newRoute(goal walls.Vec) *route {
	r := &route{goal, map[image.Point]int{cellOf(goal): 0}}
	for queue := []image.Point{cellOf(goal)}; len(queue) > 0; queue = queue[1:] {
		for _, side := range []image.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
			next := queue[0].Add(side)
			if _, known := r.steps[next]; !known && game.Arena.Walls.Fits(middle(next), game.BuggyRadius) {
				r.steps[next], queue = r.steps[queue[0]]+1, append(queue, next)
			}
		}
	}
	return r
}

// from returns the way to the best of the nearby cells that no wall cuts off.
func (r *route) from(at walls.Vec) (way walls.Vec) {
	if r.goal.Sub(at).Len() < cellSize/2 {
		return walls.Vec{}
	}
	fewest := math.MaxInt
	for i := range 25 {
		cell := cellOf(at).Add(image.Pt(i%5-2, i/5-2))
		if steps, open := r.steps[cell]; open && steps < fewest && passable(at, middle(cell).Sub(at)) {
			way, fewest = middle(cell).Sub(at), steps
		}
	}
	if fewest == 0 {
		return r.goal.Sub(at)
	}
	return way
}
