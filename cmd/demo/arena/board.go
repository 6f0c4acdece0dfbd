package arena

import (
	"cmp"
	"slices"

	"github.com/tactus-go/tactus/cmd/demo/arena/arenapb"
)

const leaderCount = 8

// rank rewrites the board. Among equals, whoever joined first leads.
func (g *game) rank() {
	var scores []*arenapb.Score
	for p := range g.w.Players() {
		body := g.bodies.Of(p)
		scores = append(scores, &arenapb.Score{Body: g.bodies.IDOf(p), Name: body.Name, Kills: body.Kills, Deaths: body.Deaths})
	}
	slices.SortStableFunc(scores, func(a, b *arenapb.Score) int {
		return cmp.Or(cmp.Compare(b.Kills, a.Kills), cmp.Compare(a.Deaths, b.Deaths))
	})
	board := g.board.Get()
	board.Players, board.Leaders = uint32(len(scores)), scores[:min(len(scores), leaderCount)]
}
