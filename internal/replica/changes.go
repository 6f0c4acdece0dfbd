package replica

import (
	"hash/maphash"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// Marks is how a source's entities were when they were last saved. The zero value knows of none.
type Marks struct {
	seed   maphash.Seed // random, so that no player can find two states with one hash
	tables [][]mark     // by serial
	spare  []mark
}

// mark stands for all that a checkpoint has of an entity.
type mark struct {
	serial, state uint64
	sampled       uint64 // the last tick in its history
	jumping       bool
	group         string
}

// Outline is Save without the entities.
func (s *Source) Outline(c *storagepb.Checkpoint) {
	c.LastSerial, c.Captured = s.serial, s.tick
	for _, t := range s.tables {
		c.Tables = append(c.Tables, t.describeSaved())
	}
}

// SaveChanges adds to c how the entities differ from their marks, and marks them anew.
func (s *Source) SaveChanges(m *Marks, c *storagepb.Changes) {
	if m.tables == nil {
		m.seed, m.tables = maphash.MakeSeed(), make([][]mark, len(s.tables))
	}
	for i, t := range s.tables {
		marks := t.saveChanges(m.seed, m.tables[i], m.spare[:0], c)
		m.spare, m.tables[i] = marks, append(m.tables[i][:0], marks...)
	}
}

func (t *Table) saveChanges(seed maphash.Seed, before, now []mark, c *storagepb.Changes) []mark {
	var changed []*storagepb.Entity
	var scratch []byte
	for e := range t.All() {
		state := e.state(&scratch)
		m := mark{serial: e.Serial(), state: maphash.Bytes(seed, state), jumping: e.jumping, group: e.group}
		if n := len(e.past.samples); n > 0 {
			m.sampled = e.past.samples[n-1].tick
		}
		for ; len(before) > 0 && before[0].serial < m.serial; before = before[1:] {
			c.Despawned = append(c.Despawned, before[0].serial)
		}
		if len(before) == 0 || before[0] != m {
			changed = append(changed, e.save(state))
		}
		if len(before) > 0 && before[0].serial == m.serial {
			before = before[1:]
		}
		now = append(now, m)
	}
	for _, gone := range before {
		c.Despawned = append(c.Despawned, gone.serial)
	}
	if len(changed) > 0 {
		c.Tables = append(c.Tables, &storagepb.Table{Name: t.Name, Entities: changed})
	}
	return now
}
