package sim

import (
	"slices"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

// heritage is what a world passes on to the builds that will restore it. A game sees none of it.
type heritage struct {
	book     shape.Book
	implicit []string // the tables of single and per-player messages
	dealings uint64   // before the restore
	replaced []store.Row
}

// MarkImplicit says that the world spawns a table's entities by itself, so that an empty one holds nothing.
func (w *World) MarkImplicit(table string) { w.implicit = append(w.implicit, table) }

// Save returns a checkpoint with all that another build needs in order to read it.
func (w *World) Save() *storagepb.Checkpoint {
	c := w.Checkpoint()
	c.Shapes, c.Dealings = w.book.Shapes(shape.World(c)), w.dealings+w.ledger.Dealings()
	w.describeTables(c)
	return c
}

func (w *World) describeTables(c *storagepb.Checkpoint) {
	for _, t := range c.GetTables() {
		t.Implicit = slices.Contains(w.implicit, t.GetName())
	}
}

// Bare removes from a checkpoint what Save has added.
func Bare(c *storagepb.Checkpoint) {
	c.Shapes, c.Dealings = nil, 0
	for _, t := range c.GetTables() {
		t.Implicit = false
	}
}

// Describe returns the kind's entry for the store's catalog.
func (w *World) Describe() *storagepb.Catalog_Entry {
	entry := &storagepb.Catalog_Entry{Kind: w.config.Kind.Name}
	for _, t := range w.entities.Tables() {
		entry.Fingerprint += shape.Fingerprint(t.Type.Descriptor())
	}
	for _, h := range w.handlers.Messages {
		entry.Fingerprint += shape.Fingerprint(h.Type.Descriptor())
	}
	return entry
}

// dropUnused removes the tables that hold nothing, and that the game does not declare as they were saved.
func (w *World) dropUnused(c *storagepb.Checkpoint) {
	c.Tables = slices.DeleteFunc(c.Tables, func(saved *storagepb.Table) bool {
		unused := len(saved.GetEntities()) == 0 || saved.GetImplicit() && shape.Table(saved).IsBlank()
		return unused && !slices.ContainsFunc(w.entities.Tables(), func(t *replica.Table) bool {
			return t.Name == saved.GetName() && string(t.Type.Descriptor().FullName()) == saved.GetType()
		})
	})
}
