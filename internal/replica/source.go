package replica

import (
	"fmt"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

const (
	// serialBits is the part of an entity's key that counts spawns. The rest numbers its table.
	serialBits = 56
	maxTables  = 1 << (64 - serialBits)
	// maxBudget keeps a snapshot's frame well below the longest that a client accepts.
	maxBudget = 2 << 20
)

// Source holds a world's entities on the server.
type Source struct {
	// Sieve sifts what is nested in an entity.
	Sieve wire.Sieve
	// OnRepair, unless nil, is told of an entity that is sent or saved with its text repaired.
	OnRepair func(*Entity)
	// Workers, unless nil, build a large world's snapshots on several cores.
	Workers Workers

	budget     int
	tables     []*Table
	replicated []*Table
	byID       map[uint32]*Entity
	serial     uint64

	// roster counts the changes to which entities exist and who owns them. Unless a
	// table is selective, a view stays the same until it does.
	roster    uint64
	selective bool
	filtered  bool // a table has a filter

	tick, previous uint64 // of the last two captures

	digest *digest // nil unless the world is recorded or replayed
	usage  *Usage  // nil unless somebody is looking

	// Scratch space.
	marshalled []byte
	sifted     []byte
	differ     differ
	writes     []write
	spans      [maxFields]span
	builders   []*builder // by worker
	round      round
}

// NewSource returns a source whose snapshots take on average at most budget bytes
// of datagrams, and as much again on the stream.
func NewSource(budget int) *Source {
	return &Source{budget: min(budget, maxBudget), byID: map[uint32]*Entity{}, builders: []*builder{{}}}
}

// NewTable adds a table. It fails if the field options of its type make no sense.
func (s *Source) NewTable(config TableConfig) (*Table, error) {
	if len(s.tables) == maxTables {
		return nil, fmt.Errorf("a world may have %d tables", maxTables)
	}
	schema, err := newSchema(config.Type.Descriptor())
	if err != nil {
		return nil, err
	}
	t := &Table{
		TableConfig: config,
		source:      s,
		number:      len(s.replicated),
		schema:      schema,
		shape:       shapeOf(config.Type.Zero().Interface(), schema),
		floats:      newFloats(schema.fields, config.Type.Descriptor()),
	}
	s.tables = append(s.tables, t)
	if config.Visibility != ServerOnly {
		s.replicated = append(s.replicated, t)
		s.selective = s.selective || config.Radius > 0 || config.Filter != nil
		s.filtered = s.filtered || config.Filter != nil
	}
	return t, nil
}

// Tables returns the tables in the order of their creation.
func (s *Source) Tables() []*Table { return s.tables }

// Entity returns the entity with the id, or nil.
func (s *Source) Entity(id uint32) *Entity { return s.byID[id] }

// Describe returns what a client needs in order to read snapshots.
func (s *Source) Describe() []*wirepb.Table {
	tables := make([]*wirepb.Table, len(s.replicated))
	for i, t := range s.replicated {
		tables[i] = &wirepb.Table{Name: t.Name, Type: string(t.Type.Descriptor().FullName()), Fields: t.schema.described, Rewinds: t.Rewind > 0}
	}
	return tables
}

// Capture finds what has changed, for the snapshots of a tick that is later than
// the last one captured. An entity that cannot be encoded is passed to fault,
// and clients keep what they had of it.
func (s *Source) Capture(tick uint64, fault func(*Entity, error)) {
	s.tick, s.previous = tick, s.tick
	for _, t := range s.tables {
		t.capture(fault)
	}
}

// Sweep frees the despawned entities, which Capture does too.
func (s *Source) Sweep() {
	for _, t := range s.tables {
		t.sweep()
	}
}

// nextSerial skips the serials whose id would be zero, or is still in use after the ids wrapped.
func (s *Source) nextSerial() uint64 {
	for s.serial++; uint32(s.serial) == 0 || s.byID[uint32(s.serial)] != nil; {
		s.serial++
	}
	return s.serial
}
