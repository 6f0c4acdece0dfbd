package town

import (
	"math"

	"github.com/tactus-go/tactus/cmd/demo/motion"
	"github.com/tactus-go/tactus/cmd/demo/pb"
)

// build sets out rings of trees and round houses about a fountain. A body fits between any two.
func build(layout *pb.Layout, name string) {
	layout.Size, layout.Name = motion.Size, name
	for _, ring := range []struct {
		look             pb.Look
		count            int
		distance, radius float64
	}{
		{pb.Look_LOOK_FOUNTAIN, 1, 0, 70},
		{pb.Look_LOOK_TREE, 4, 340, 30},
		{pb.Look_LOOK_HOUSE, 8, 540, 78},
		{pb.Look_LOOK_TREE, 16, 740, 34},
		{pb.Look_LOOK_TREE, 12, 890, 40},
		{pb.Look_LOOK_HOUSE, 4, 1130, 96},
	} {
		for i := range ring.count { // half a step round, which leaves the four roads free
			sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.5) / float64(ring.count))
			x, y := math.Round(motion.Size/2+ring.distance*cos), math.Round(motion.Size/2+ring.distance*sin)
			layout.Pillars = append(layout.Pillars, &pb.Pillar{X: x, Y: y, Radius: ring.radius, Look: ring.look})
		}
	}
}
