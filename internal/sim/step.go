package sim

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/step"
)

// Step returns the turn of the input that Due has just yielded for a player.
func (in *Inputs) Step(p *Player) *step.Step {
	if p == nil || in.turn.player != p {
		panic("tactus: Inputs.Step is for the player whose input is being applied: call it in a loop over Inputs.Due")
	}
	return step.New(in.Period(), false, &in.turn)
}

// turn is the input being applied, and its player's [step.Holdings].
type turn struct {
	player *Player // nil outside Due
	input  uint64
	spawns int
}

func (t *turn) table(wanted step.Table) *replica.Table {
	if t.player == nil {
		panic("tactus: a step was used after its input: call Inputs.Step for each")
	}
	for _, table := range t.player.world.entities.Tables() {
		if table.Name == wanted.Name && table.Type == wanted.Type {
			return table
		}
	}
	panic(fmt.Errorf("tactus: the step uses a table %q of %s, which the world does not declare", wanted.Name, wanted.Type.Descriptor().FullName()))
}

func (t *turn) In(wanted step.Table) (in []step.Entity) {
	table := t.table(wanted)
	viewer := &t.player.viewer
	avatar := viewer.Avatar(table)
	for _, e := range viewer.OwnedByAge(table) {
		e.Lend(replica.Fetched)
		in = append(in, step.Entity{Table: table.Name, ID: e.ID(), Mine: e == avatar, Message: e.Message})
	}
	return in
}

func (t *turn) Spawn(wanted step.Table, m proto.Message) uint32 {
	table := t.table(wanted)
	e := t.player.world.Spawn(table, m)
	t.spawns++
	e.SetOwner(&t.player.viewer)
	e.SetOrigin(uint64(step.OriginOf(t.input, t.spawns)))
	return e.ID()
}

func (t *turn) Despawn(wanted step.Table, id uint32) bool {
	e := t.table(wanted).Get(id)
	if e == nil || e.Owner() != &t.player.viewer {
		return false
	}
	e.Despawn()
	return true
}
