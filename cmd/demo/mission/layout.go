package mission

import (
	"github.com/tactus-go/tactus/cmd/demo/motion"
	"github.com/tactus-go/tactus/cmd/demo/pb"
)

// build sets out the same pillars in each quarter, around an open middle.
// A body fits between any two, and between each and the walls.
func build(layout *pb.Layout, name string) {
	layout.Size, layout.Name = motion.Size, name
	for _, p := range []struct{ x, y, radius float64 }{
		{300, 300, 62}, {520, 0, 40}, {760, 250, 48}, {760, -250, 48}, {660, 660, 90},
	} {
		for range 4 {
			layout.Pillars = append(layout.Pillars, &pb.Pillar{X: motion.Size/2 + p.x, Y: motion.Size/2 + p.y, Radius: p.radius})
			p.x, p.y = -p.y, p.x
		}
	}
}
