package sim

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
)

// Marks is how a world was when its changes were last taken. From the zero value, all of it has changed.
type Marks struct {
	frame    *storagepb.Checkpoint
	entities replica.Marks
	players  []*storagepb.Player      // by seat
	timers   map[uint64]time.Duration // their deadlines, which is all of a timer that changes
	shapes   []string
}

// Changes is [World.Save] in parts: a head with what changes at every tick, and how the rest differs from
// its marks, which is nil if it does not. The world is marked anew. The ledger's entries are in neither.
func (w *World) Changes(m *Marks) (head *storagepb.Checkpoint, changes *storagepb.Changes) {
	frame, c := w.outline(), new(storagepb.Changes)
	w.entities.Outline(frame)
	w.describeTables(frame)
	m.takePlayers(frame, c)
	m.takeTimers(&w.timers, c)
	w.entities.SaveChanges(&m.entities, c)
	m.takeShapes(w.shapesOf(frame, c), c)

	head = &storagepb.Checkpoint{
		GameVersion: frame.GetGameVersion(), Ledger: w.ledger.Head(), Dealings: w.dealings + w.ledger.Dealings(), LastTimer: w.timers.lastID,
	}
	head.Tick, frame.Tick = frame.GetTick(), 0
	head.WallTime, frame.WallTime = frame.GetWallTime(), 0
	head.Random, frame.Random = frame.GetRandom(), nil
	head.Occupied, frame.Occupied = frame.GetOccupied(), 0
	head.Captured, frame.Captured = frame.GetCaptured(), 0
	head.LastSerial, frame.LastSerial = frame.GetLastSerial(), 0
	head.LastSeat, frame.LastSeat = frame.GetLastSeat(), 0
	if !proto.Equal(frame, m.frame) {
		c.Frame, m.frame = frame, frame
	}
	if proto.Equal(c, new(storagepb.Changes)) {
		return head, nil
	}
	return head, c
}

func (m *Marks) takePlayers(frame *storagepb.Checkpoint, c *storagepb.Changes) {
	before := m.players
	m.players, frame.Players = frame.GetPlayers(), nil
	for _, p := range m.players {
		for ; len(before) > 0 && before[0].GetSeat() < p.GetSeat(); before = before[1:] {
			c.Left = append(c.Left, before[0].GetSeat())
		}
		if len(before) == 0 || !proto.Equal(before[0], p) {
			c.Players = append(c.Players, p)
		}
		if len(before) > 0 && before[0].GetSeat() == p.GetSeat() {
			before = before[1:]
		}
	}
	for _, gone := range before {
		c.Left = append(c.Left, gone.GetSeat())
	}
}

func (m *Marks) takeTimers(ts *timers, c *storagepb.Changes) {
	if m.timers == nil {
		m.timers = map[uint64]time.Duration{}
	}
	for _, t := range ts.queue {
		if deadline, known := m.timers[t.id]; !known || deadline != t.deadline {
			c.Timers, m.timers[t.id] = append(c.Timers, t.save()), t.deadline
		}
	}
	if len(m.timers) == len(ts.queue) {
		return
	}
	maps.DeleteFunc(m.timers, func(id uint64, _ time.Duration) bool {
		if ts.byID[id] == nil {
			c.Stopped = append(c.Stopped, id)
		}
		return ts.byID[id] == nil
	})
	slices.Sort(c.GetStopped())
}

// shapesOf returns the shapes of the messages in a frame, in its changes and in the ledger.
func (w *World) shapesOf(frame *storagepb.Checkpoint, c *storagepb.Changes) []*storagepb.Shape {
	changed := &storagepb.Checkpoint{Params: frame.GetParams(), Timers: c.GetTimers()}
	for _, t := range c.GetTables() {
		i := slices.IndexFunc(frame.GetTables(), func(declared *storagepb.Table) bool { return declared.GetName() == t.GetName() })
		changed.Tables = append(changed.Tables, &storagepb.Table{Type: frame.GetTables()[i].GetType(), Entities: t.GetEntities()})
	}
	return w.book.Shapes(append(shape.World(changed), w.ledger.Slots()...))
}

func (m *Marks) takeShapes(shapes []*storagepb.Shape, c *storagepb.Changes) {
	for _, s := range shapes {
		if !slices.Contains(m.shapes, s.GetType()) {
			c.Shapes, m.shapes = append(c.Shapes, s), append(m.shapes, s.GetType())
		}
	}
}
