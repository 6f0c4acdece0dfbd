package replica

import (
	"slices"
	"time"
)

// role is what an entity is to a viewer.
type role uint8

const (
	seen   role = iota // someone else's, or nobody's
	owned              // the viewer's
	avatar             // the viewer's, and the one that stands for it in its table
)

// audience returns how a client reads the values. Allies' are written as others' are.
func (r role) audience() audience { return audience(min(r, owned)) }

// Viewer is one player, as far as replication goes.
type Viewer struct {
	// Player is for the caller's use.
	Player any
	// Input is the number of the player's last applied input.
	Input uint64

	group   string
	owned   []*Entity
	avatars []*Entity // at most one for each table

	following *Entity
	x, y      float32
	placed    bool // whether it has a viewpoint

	view  view
	tally tally
}

// view is what the server knows of one client's copy.
type view struct {
	number       uint32
	hasDatagrams bool
	sights       []sight  // sorted by key
	roster       uint64   // the source's, when sights was made
	left         []uint32 // the entities that the next snapshot takes from the client
	filling      int      // the stream's credit for each snapshot, until the first entities have all entered
	flight       flight
	order        order
	credit       [2]int // by lane: bytes that may be sent
	lastSent     time.Time

	input, inputChanged uint64 // Viewer.Input at the last snapshot, and the tick at which it changed
}

// sight is an entity in a client's view.
type sight struct {
	key      uint64
	entity   *Entity
	base     uint64 // the client holds the entity at this tick or a later one; zero if it needs all of it
	priority float32
	role     role
	audience audience
	held     bool // whether the client was sent it
	awaited  bool // see order
}

// Reset starts a new view, in which the client holds nothing.
func (v *Viewer) Reset(number uint32, hasDatagrams bool) {
	v.view = view{number: number, hasDatagrams: hasDatagrams}
	v.view.credit[onStream] = streamBurst
	v.view.flight.lag = initialLag
	for _, e := range v.owned {
		e.origin = 0 // the view numbers its inputs afresh
	}
}

// Follow makes the viewer see around an entity. When that is gone, the viewpoint stays where it was.
func (v *Viewer) Follow(e *Entity) { v.following = e }

// LookFrom makes the viewer see around a point.
func (v *Viewer) LookFrom(x, y float32) {
	v.following, v.x, v.y, v.placed = nil, x, y, true
}

// UpdateViewpoint moves the viewpoint to where the followed entity was last captured.
func (v *Viewer) UpdateViewpoint() {
	if e := v.following; e != nil && e.captured() && !e.dead {
		v.x, v.y, v.placed = e.x, e.y, true
	}
}

// Avatar returns the entity that stands for the viewer in a table, or nil.
func (v *Viewer) Avatar(t *Table) *Entity {
	for _, e := range v.avatars {
		if e.table == t {
			return e
		}
	}
	return nil
}

// SetAvatar gives the viewer an entity, in place of its avatar in that table, which it still owns.
func (v *Viewer) SetAvatar(e *Entity) {
	e.SetOwner(v)
	e.table.source.roster++
	v.avatars = append(remove(v.avatars, v.Avatar(e.table)), e)
}

// SetOwner gives the entity to a viewer, or to nobody. It becomes the viewer's
// avatar if there is none in its table.
func (e *Entity) SetOwner(v *Viewer) {
	if e.owner == v {
		return
	}
	e.table.source.roster++
	if old := e.owner; old != nil {
		old.owned, old.avatars = remove(old.owned, e), remove(old.avatars, e)
	}
	e.owner, e.origin = v, 0
	e.regroup()
	if v == nil {
		return
	}
	e.handed, e.shadow.live = true, nil
	v.owned = append(v.owned, e)
	if v.Avatar(e.table) == nil {
		v.avatars = append(v.avatars, e)
	}
}

// DespawnOwned despawns everything that the viewer owns, except what its table keeps, which becomes nobody's.
func (v *Viewer) DespawnOwned() {
	owned := v.owned
	v.owned = nil
	for _, e := range owned {
		if e.SetOwner(nil); !e.table.KeepOnLeave {
			e.Despawn()
		}
	}
}

func (v *Viewer) roleOf(e *Entity) role {
	switch {
	case e.owner != v:
		return seen
	case v.Avatar(e.table) == e:
		return avatar
	default:
		return owned
	}
}

func remove(entities []*Entity, e *Entity) []*Entity {
	if i := slices.Index(entities, e); i >= 0 {
		return slices.Delete(entities, i, i+1)
	}
	return entities
}
