package table

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

// A step of upkeep reads chunks of rows, until it has reached either limit, or used a quarter of its time.
const chunkRows, stepRows, stepBytes = 100, 2000, 4 << 20

// Upkeeper is what upkeep needs of a service.
type Upkeeper struct {
	// Convert runs the game's migration.
	Convert Converter
	// Report is told of damage that upkeep goes round.
	Report func(error)
}

// NeedsUpkeep reports whether [Set.Upkeep] has anything to do.
func (s *Set) NeedsUpkeep() bool { return s.nextJob() != nil }

// Upkeep makes one step, as a transaction of its own.
func (s *Set) Upkeep(ctx context.Context, u Upkeeper) error {
	s.begin()
	return s.nextJob()(ctx, u)
}

type job func(context.Context, Upkeeper) error

func (s *Set) nextJob() job {
	var build job
	for _, t := range s.head.GetTables() {
		if t.GetSource() != nil {
			return func(ctx context.Context, u Upkeeper) error { return s.copyRows(ctx, t, u.Convert) }
		}
		for _, index := range t.GetIndexes() {
			switch declared := s.declared[t.GetName()]; {
			case index.GetSource() != 0:
				return func(ctx context.Context, _ Upkeeper) error { return s.copyIndex(ctx, index) }
			case s.broken[index.GetSpace()]:
				return func(_ context.Context, u Upkeeper) error {
					u.Report(fmt.Errorf("an index of table %q is damaged, and is built again", t.GetName()))
					s.head.Discarded = append(s.head.Discarded, index.GetSpace())
					restart(s.head, index)
					return nil
				}
			case index.GetBuilding() && declared != nil && build == nil:
				build = func(ctx context.Context, u Upkeeper) error {
					return declared.index(index.GetDefinition()).build(ctx, t, u.Report)
				}
			}
		}
	}
	if build == nil && len(s.head.GetDiscarded()) > 0 {
		return s.free
	}
	return build
}

// restart gives an index a new space, in which it is to be built.
func restart(head *storagepb.Tables, index *storagepb.Index) {
	*index = storagepb.Index{Definition: index.GetDefinition(), Space: newSpace(head), Building: true}
}

// walk visits one step's worth of a space's rows, with keys that lack its prefix. It moves next past them.
func (s *Set) walk(ctx context.Context, space uint64, next *[]byte, visit func([]store.Row) error) (done bool, err error) {
	start, began := prefix(space), time.Now()
	deadline, timed := ctx.Deadline()
	for rows, bytes := 0, 0; rows < stepRows && bytes+s.size() < stepBytes; rows += chunkRows {
		chunk, err := s.around(ctx, store.Range{From: start + string(*next), To: store.Prefix(start).To, Limit: chunkRows})
		if err != nil || len(chunk) == 0 {
			return true, err
		}
		for i := range chunk {
			chunk[i].Key, bytes = chunk[i].Key[len(start):], bytes+len(chunk[i].Value)
		}
		*next = []byte(store.Only(chunk[len(chunk)-1].Key).To)
		if err := visit(chunk); err != nil || len(chunk) < chunkRows {
			return true, err
		}
		if timed && time.Since(began) > deadline.Sub(began)/4 {
			break
		}
	}
	return false, nil
}

func (x *Index) build(ctx context.Context, saved *storagepb.RowTable, report func(error)) error {
	t := x.tree(saved)
	done, err := t.set.walk(ctx, saved.GetSpace(), &t.Next, func(chunk []store.Row) error {
		for _, stored := range chunk {
			row, err := x.table.decode(stored.Key, stored.Value)
			if err != nil {
				report(fmt.Errorf("an index is built without a row: %w", err))
			} else if err := t.change(ctx, x.entry(stored.Key, row), true); err != nil {
				return err
			}
		}
		return nil
	})
	if done {
		t.Building, t.Next = false, nil
	}
	return err
}

func (s *Set) free(ctx context.Context, _ Upkeeper) error {
	space := s.head.GetDiscarded()[0]
	done, err := s.walk(ctx, space, new([]byte), func(chunk []store.Row) error {
		for _, row := range chunk {
			s.set(prefix(space)+row.Key, nil)
		}
		return nil
	})
	if done {
		s.head.Discarded = slices.Delete(s.head.Discarded, 0, 1)
	}
	return err
}
