package playback

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
)

// Difference is the first way in which a replay left its recording.
type Difference struct {
	// Tick is where it was first noticed.
	Tick uint64
	// Detail names what differs, as of DetailTick.
	Detail     string
	DetailTick uint64
}

func (d *Difference) Error() string {
	if d.DetailTick == d.Tick {
		return fmt.Sprintf("the replay differs at tick %d: %s", d.Tick, d.Detail)
	}
	return fmt.Sprintf("the replay differs from tick %d on; at tick %d, %s", d.Tick, d.DetailTick, d.Detail)
}

// watch looks for the first difference.
type watch struct {
	first     *Difference
	explained bool
	// recorded follows the entities from tick to tick, in a recording that has their changes.
	recorded entities
	detailed bool
}

type entities map[uint32]entity

type entity struct {
	table string
	state *anypb.Any
}

func newWatch(start *storagepb.Checkpoint) watch {
	return watch{recorded: entities{}.with(start.GetTables())}
}

func (es entities) with(tables []*storagepb.Table) entities {
	for _, t := range tables {
		for _, e := range t.GetEntities() {
			es[uint32(e.GetSerial())] = entity{t.GetName(), &anypb.Any{TypeUrl: t.GetType(), Value: e.GetState()}}
		}
	}
	return es
}

// event takes note of a replayed event, and of what the world found wrong with it.
func (w *watch) event(world *sim.World, event *storagepb.Event, wrong error) {
	if tick := event.GetTick(); len(tick.GetChanged())+len(tick.GetDespawned()) > 0 {
		w.detailed = true
		w.recorded.with(tick.GetChanged())
		for _, id := range tick.GetDespawned() {
			delete(w.recorded, id)
		}
	}
	if wrong == nil || w.first != nil {
		return
	}
	w.first = &Difference{Tick: world.Ticks(), DetailTick: world.Ticks(), Detail: wrong.Error()}
	if w.detailed && event.GetTick().GetHash() != 0 {
		if detail := w.recorded.differ(entities{}.with(world.Checkpoint().GetTables())); detail != "" {
			w.first.Detail, w.explained = detail, true
		}
	}
}

func (w *watch) checkpoint(recorded, replayed *storagepb.Checkpoint) {
	if w.explained || proto.Equal(recorded, replayed) {
		return
	}
	detail := entities{}.with(recorded.GetTables()).differ(entities{}.with(replayed.GetTables()))
	if detail == "" && !bytes.Equal(recorded.GetRandom(), replayed.GetRandom()) {
		detail = "the game has drawn a different number of random numbers"
	}
	if detail == "" {
		detail = "the checkpoint's " + cmp.Or(replica.Difference(recorded, replayed, "in the recording", "in the replay"), "unknown fields")
	}
	w.first = cmp.Or(w.first, &Difference{Tick: recorded.GetTick()})
	w.first.Detail, w.first.DetailTick, w.explained = detail, recorded.GetTick(), true
}

// differ describes the first entity that is not the same in a replay, or returns "".
func (es entities) differ(replayed entities) string {
	all := maps.Clone(es)
	maps.Copy(all, replayed)
	for _, id := range slices.Sorted(maps.Keys(all)) {
		a, b, where := es[id], replayed[id], fmt.Sprintf("table %q, entity %d", all[id].table, id)
		switch {
		case b.table == "":
			return where + " is in the recording only"
		case a.table != b.table:
			return where + " is in the replay only"
		case !bytes.Equal(a.state.GetValue(), b.state.GetValue()):
			return where + ", " + differingField(a.state, b.state)
		}
	}
	return ""
}

func differingField(recorded, replayed *anypb.Any) string {
	const unnamed = "a field is encoded differently"
	a, errA := recorded.UnmarshalNew()
	b, errB := replayed.UnmarshalNew()
	if errA != nil || errB != nil || proto.MessageName(a) != proto.MessageName(b) {
		return unnamed
	}
	return cmp.Or(replica.Difference(a, b, "in the recording", "in the replay"), unnamed)
}
