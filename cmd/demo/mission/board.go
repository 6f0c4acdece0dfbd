package mission

import (
	"cmp"
	"slices"

	"github.com/tactus-go/tactus/cmd/demo/pb"
)

// rank rewrites the board. Among equals, whoever joined first leads.
func (g *game) rank() {
	var scores []*pb.Score
	for p := range g.World.Players() {
		body := g.Bodies.Of(p)
		scores = append(scores, &pb.Score{Body: g.Bodies.IDOf(p), Name: body.Name, Kills: body.Kills, Deaths: body.Deaths})
	}
	slices.SortStableFunc(scores, func(a, b *pb.Score) int {
		return cmp.Or(cmp.Compare(b.Kills, a.Kills), cmp.Compare(a.Deaths, b.Deaths))
	})
	board := g.board.Get()
	board.Players, board.Leaders = uint32(len(scores)), scores
}
