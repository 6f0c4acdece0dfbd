package sim

import (
	"fmt"
	"log/slog"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/replica"
)

// placeBy returns where a table's queries take an entity to be. One whose position panics is nowhere.
func (w *World) placeBy(config TableConfig) func(proto.Message) replica.Point {
	return func(m proto.Message) replica.Point {
		var x, y, z float32
		err := fault.Call(func() {
			if x, y = config.Locate(m); config.Height != nil {
				z = config.Height(m)
			}
		})
		if err != nil {
			w.report(slog.LevelError, "a query could not place an entity", "", err, "table", config.Name)
			return replica.Point{math.NaN()}
		}
		return replica.Point{float64(x), float64(y), float64(z)}
	}
}

// PastOf returns a table's past as a player drew it, for its queries.
func PastOf(p *Player, t *replica.Table) replica.Past {
	if t.Rewind == 0 {
		panic(fmt.Errorf("tactus: table %q keeps no history for SeenBy: set TableConfig.Rewind", t.Name))
	}
	return (*past)(p)
}

type past Player

func (p *past) Own() *replica.Viewer { return &p.viewer }

func (p *past) State(e *replica.Entity) proto.Message {
	if !p.world.ExistedFor((*Player)(p), e) {
		return nil
	}
	return p.world.AsSeenBy((*Player)(p), e)
}
