package replica

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
)

// commonGap is how many entities must share a gap for it to be reported once for all.
const commonGap = 3

// pose is one state of an entity on a client. It is decoded when first drawn.
type pose struct {
	tick    uint64 // at which the entity took it
	entity  CopiedEntity
	message proto.Message
	floats  []float64
}

// Record makes the table keep each state of its entities from now on, until a [History] takes it.
func (t *CopiedTable) Record() {
	if !t.recorded {
		t.recorded = true
		for _, e := range t.Entities {
			e.record(e.Tick, true)
		}
	}
}

// record notes the entity's state, toward which it has moved since a tick.
func (e *CopiedEntity) record(from uint64, changed bool) {
	if !e.table.recorded {
		return
	}
	if changed || e.pose == nil {
		e.pose = &pose{tick: e.Tick, entity: CopiedEntity{ID: e.ID, table: e.table, role: e.role, values: slices.Clone(e.values)}}
	}
	*e.untaken.add(from, e.Tick, e.table.keep) = e.pose
}

// HasNews reports whether a [History] has anything to take from the entity.
func (e *CopiedEntity) HasNews() bool {
	return len(e.untaken.samples) > 0 || e.Until > 0 && e.pose != nil
}

// History is the recent states of one entity, for a client to draw from. It shares nothing that the copy changes.
type History struct {
	id   uint32
	left bool
	past track[*pose]
}

// Take moves the entity's recorded states to the history.
func (h *History) Take(e *CopiedEntity) {
	h.id, h.left = e.ID, e.Until > 0
	for _, s := range e.untaken.samples {
		*h.past.add(s.from, s.tick, e.table.keep) = s.value
	}
	e.untaken.samples = e.untaken.samples[:0]
}

// Newest returns the tick of the latest state, or zero if there is none.
func (h *History) Newest() uint64 {
	if len(h.past.samples) == 0 {
		return 0
	}
	return h.past.samples[len(h.past.samples)-1].tick
}

// At returns a copy of the entity at a fractional tick. The history must not be empty.
func (h *History) At(tick float64, t protoreflect.MessageType, floats Floats) proto.Message {
	before, after, share := h.past.at(tick)
	m := proto.Clone(before.decode(t, floats).message)
	if share > 0 && after != before {
		floats.Set(m, floats.Blend(before.floats, after.decode(t, floats).floats, share))
	}
	return m
}

func (p *pose) decode(t protoreflect.MessageType, floats Floats) *pose {
	if p.message == nil {
		p.message = t.New().Interface()
		_ = p.entity.Read(p.message) // what is malformed ends the session where the latest state is read
		p.floats = floats.Get(p.message)
	}
	return p
}

// gap returns the states that At uses, and the tick at which the first of them last changed.
func (h *History) gap(tick float64) (g wire.Gap, changed uint64) {
	i := h.past.index(tick)
	s := h.past.samples[i]
	g = wire.Gap{ID: h.id, Before: s.tick, From: s.tick, After: s.tick}
	if i+1 < len(h.past.samples) {
		g.From, g.After = h.past.samples[i+1].from, h.past.samples[i+1].tick
	}
	return g, s.value.tick
}

// Heard returns the last tick of which the client would know if an entity had changed. The stream alone does not say.
func (c *Copy) Heard() uint64 {
	if c.Ack.Newest == 0 {
		return c.Tick
	}
	return c.datagramTick
}

// Gaps says where histories that were drawn at a moment differ from what the server takes for granted: that
// each entity was between its states in the two snapshots around that moment. Heard is what [Copy.Heard]
// returned when they last took states. Of the copy, it reads only the view.
func (c *Copy) Gaps(drawn []*History, seen wire.Moment, heard uint64) (gaps wire.Gaps) {
	tick, rate := float64(seen)/wire.MomentsPerTick, c.View.GetTickRate()
	interval := uint64(max(1, rate/c.View.GetSnapshotRate()))
	var usual, unusual, stalled []wire.Gap
	shared := map[wire.Gap]int{}
	for _, h := range drawn {
		g, changed := h.gap(tick)
		moving := changed == g.Before && tick-float64(changed) < float64(rate)/2 // had it come to rest, a repeat would have followed
		switch {
		case float64(g.Before) > tick: // it is not on this timeline yet
		case g.After == g.Before && float64(g.Before) < tick && (moving || h.left || tick > float64(heard)):
			stalled = append(stalled, g)
		case g.After-g.Before <= interval:
			usual = append(usual, g)
		default:
			unusual = append(unusual, g)
			if g.ID = 0; g.From == g.Before {
				shared[g]++
			}
		}
	}
	common, found := mostShared(shared)
	if found {
		gaps = gaps.With(common, seen)
		unusual = slices.DeleteFunc(unusual, func(g wire.Gap) bool { g.ID = 0; return g == common })
		usual = slices.DeleteFunc(usual, func(g wire.Gap) bool { return g.After <= common.Before })
		unusual = append(unusual, usual...)
	}
	for _, g := range append(unusual, stalled...) {
		gaps = gaps.With(g, seen)
	}
	return gaps
}

func mostShared(shared map[wire.Gap]int) (gap wire.Gap, found bool) {
	if len(shared) == 0 {
		return gap, false
	}
	gap = slices.MaxFunc(slices.Collect(maps.Keys(shared)), func(a, b wire.Gap) int {
		return slices.Compare([]uint64{uint64(shared[a]), a.Before, a.After}, []uint64{uint64(shared[b]), b.Before, b.After})
	})
	return gap, shared[gap] >= commonGap
}
