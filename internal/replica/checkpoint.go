package replica

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// Save puts the entities into a checkpoint.
func (s *Source) Save(c *storagepb.Checkpoint) {
	s.Outline(c)
	var scratch []byte
	for i, t := range s.tables {
		saved := c.GetTables()[i]
		saved.Entities = make([]*storagepb.Entity, 0, t.live)
		for e := range t.All() {
			saved.Entities = append(saved.Entities, e.save(e.state(&scratch)))
		}
	}
}

// state returns the entity's encoding as it is now, in memory that is the entity's or scratch.
func (e *Entity) state(scratch *[]byte) []byte {
	if e.shadow.matches(e.table.shape.goType.Size()) {
		return e.encoded
	}
	*scratch = e.marshal((*scratch)[:0])
	return *scratch
}

// save returns the entity for a checkpoint. Whatever that holds, a [mark] must cover.
func (e *Entity) save(state []byte) *storagepb.Entity {
	saved := &storagepb.Entity{Serial: e.Serial(), State: slices.Clone(state), Jumping: e.jumping, Group: e.group}
	for _, past := range e.past.samples {
		saved.History = append(saved.History, &storagepb.Sample{Since: past.from, Tick: past.tick, State: slices.Clone(past.value)})
	}
	return saved
}

func (t *Table) describeSaved() *storagepb.Table {
	return &storagepb.Table{Name: t.Name, Type: string(t.Type.Descriptor().FullName())}
}

// Serial returns the entity's place in the order of spawning.
func (e *Entity) Serial() uint64 { return e.key & (1<<serialBits - 1) }

// Restore fills an empty source from a checkpoint.
func (s *Source) Restore(c *storagepb.Checkpoint) error {
	s.serial, s.tick = c.GetLastSerial(), c.GetCaptured()
	for _, saved := range c.GetTables() {
		i := slices.IndexFunc(s.tables, func(t *Table) bool { return t.Name == saved.GetName() })
		if i < 0 {
			return fmt.Errorf("it has a table %q, which the game does not declare: rename or drop it in a migration", saved.GetName())
		}
		if err := s.tables[i].restore(saved); err != nil {
			return fmt.Errorf("table %q: %w", saved.GetName(), err)
		}
	}
	return nil
}

func (t *Table) restore(saved *storagepb.Table) error {
	if name := t.Type.Descriptor().FullName(); saved.GetType() != string(name) {
		return fmt.Errorf("it holds %s, and the game declares %s: convert it in a migration", saved.GetType(), name)
	}
	for _, entity := range saved.GetEntities() {
		serial := entity.GetSerial()
		if uint32(serial) == 0 || serial > t.source.serial || serial>>serialBits != 0 || t.source.byID[uint32(serial)] != nil {
			return fmt.Errorf("entity %d has an impossible id", serial)
		}
		m, err := t.parse(entity.GetState())
		if err != nil {
			return fmt.Errorf("entity %d: %w", uint32(serial), err)
		}
		e := t.Put(serial, m)
		e.group = entity.GetGroup()
		if e.jumping = entity.GetJumping(); t.Rewind == 0 {
			continue
		}
		for _, past := range entity.GetHistory() {
			if _, err := t.parse(past.GetState()); err != nil {
				return fmt.Errorf("the history of entity %d: %w", uint32(serial), err)
			}
			e.past.samples = append(e.past.samples, sample[[]byte]{from: past.GetSince(), tick: past.GetTick(), value: slices.Clone(past.GetState())})
		}
	}
	return nil
}

func (t *Table) parse(state []byte) (proto.Message, error) {
	m := t.Type.New().Interface()
	return m, proto.UnmarshalOptions{AllowPartial: true}.Unmarshal(state, m)
}

// Put adds an entity with a given serial, whose id must be free. No loop over the table may be running.
func (t *Table) Put(serial uint64, m proto.Message) *Entity {
	e := t.add(serial, m)
	for ; e.index > 0 && t.entities[e.index-1].key > e.key; e.index-- {
		before := t.entities[e.index-1]
		t.entities[e.index], t.entities[before.index] = before, e
		before.index++
	}
	return e
}

// Save returns what the viewer owns and where it looks from.
func (v *Viewer) Save() *storagepb.Viewer {
	saved := &storagepb.Viewer{Placed: v.placed, X: v.x, Y: v.y, LastInput: v.Input, Group: v.group}
	for _, e := range v.owned {
		saved.Owned = append(saved.Owned, e.ID())
	}
	for _, e := range v.avatars {
		saved.Avatars = append(saved.Avatars, e.ID())
	}
	if v.following != nil && !v.following.dead {
		saved.Following = v.following.ID()
	}
	return saved
}

// Restore is the inverse of Save. It passes over entities that a migration has removed.
func (v *Viewer) Restore(s *Source, saved *storagepb.Viewer) {
	v.placed, v.x, v.y, v.Input = saved.GetPlaced(), saved.GetX(), saved.GetY(), saved.GetLastInput()
	v.following, v.group = s.Entity(saved.GetFollowing()), saved.GetGroup()
	for _, id := range saved.GetOwned() {
		if e := s.Entity(id); e != nil {
			e.SetOwner(v)
		}
	}
	v.avatars = nil
	for _, id := range saved.GetAvatars() {
		if e := s.Entity(id); e != nil {
			v.SetAvatar(e)
		}
	}
}
