package arena

import "github.com/tactus-go/tactus/cmd/demo/arena/arenapb"

// size is the side of the arena, and the range that Body's x and y are quantized to.
const size = 2000

// build sets out the same pillars in each quarter, around an open middle.
// A body fits between any two, and between each and the walls.
func build(layout *arenapb.Layout) {
	layout.Size = size
	for _, p := range []struct{ x, y, radius float64 }{
		{300, 300, 62}, {520, 0, 40}, {760, 250, 48}, {760, -250, 48}, {660, 660, 90},
	} {
		for range 4 {
			layout.Pillars = append(layout.Pillars, &arenapb.Pillar{X: size/2 + p.x, Y: size/2 + p.y, Radius: p.radius})
			p.x, p.y = -p.y, p.x
		}
	}
}
