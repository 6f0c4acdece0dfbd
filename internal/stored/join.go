package stored

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/store"
)

// join puts a record's parts into its head, and seals that.
func join(h head, rows []store.Row) ([]byte, error) {
	changes, changesErr := decode[storagepb.Changes](rows, changesRows)
	outbox, outboxErr := letters(rows, letterRows)
	receipts, receiptsErr := letters(rows, receiptRows)
	if err := errors.Join(changesErr, outboxErr, receiptsErr); err != nil {
		return nil, err
	}
	ledger := h.GetLedger()
	if ledger == nil {
		return nil, errIncomplete
	}
	ledger.Outbox, ledger.Receipts = outbox, receipts
	switch h := h.(type) {
	case *storagepb.Service:
		h.Parts = nil
	case *storagepb.Checkpoint:
		h.Parts = nil
		fold(h, changes)
	}
	return seal.Encode(h)
}

// decode returns the messages in the rows with a prefix.
func decode[T any, M interface {
	*T
	proto.Message
}](rows []store.Row, prefix string) (all []M, _ error) {
	for _, row := range rows {
		if !strings.HasPrefix(row.Key, prefix) {
			continue
		}
		all = append(all, new(T))
		if err := seal.Decode(row.Value, all[len(all)-1]); err != nil {
			return nil, fmt.Errorf("%w: its row %q cannot be read: %w", store.ErrDamaged, row.Key, err)
		}
	}
	return all, nil
}

func letters(rows []store.Row, prefix string) (oldestFirst []*post.Letter, _ error) {
	entries, err := decode[storagepb.LedgerEntry](rows, prefix)
	slices.SortFunc(entries, func(a, b *storagepb.LedgerEntry) int { return cmp.Compare(a.GetPlace(), b.GetPlace()) })
	for _, e := range entries {
		oldestFirst = append(oldestFirst, e.GetLetter())
	}
	return oldestFirst, err
}

// fold completes a world's head with the outcome of all its changes.
func fold(c *storagepb.Checkpoint, all []*storagepb.Changes) {
	frame := new(storagepb.Checkpoint)
	entities, tableOf := map[uint64]*storagepb.Entity{}, map[uint64]string{}
	players, timers := map[uint64]*storagepb.Player{}, map[uint64]*storagepb.Timer{}
	var shapes []*storagepb.Shape
	for _, changes := range all {
		frame, shapes = cmp.Or(changes.GetFrame(), frame), append(shapes, changes.GetShapes()...)
		for _, t := range changes.GetTables() {
			for _, e := range t.GetEntities() {
				entities[e.GetSerial()], tableOf[e.GetSerial()] = e, t.GetName()
			}
		}
		apply(entities, nil, nil, changes.GetDespawned())
		apply(players, changes.GetPlayers(), (*storagepb.Player).GetSeat, changes.GetLeft())
		apply(timers, changes.GetTimers(), (*storagepb.Timer).GetId, changes.GetStopped())
	}
	proto.Merge(c, frame)
	tables := map[string][]*storagepb.Entity{}
	for _, e := range inOrder(entities) {
		name := tableOf[e.GetSerial()]
		tables[name] = append(tables[name], e)
	}
	for _, t := range c.GetTables() {
		t.Entities = tables[t.GetName()]
	}
	c.Players, c.Timers = inOrder(players), inOrder(timers)
	slices.SortStableFunc(c.GetTimers(), func(a, b *storagepb.Timer) int { return cmp.Compare(a.GetDeadline(), b.GetDeadline()) })
	c.Shapes = shape.Needed(shapes, shape.World(c))
}

func apply[T any](to map[uint64]T, changed []T, key func(T) uint64, gone []uint64) {
	for _, item := range changed {
		to[key(item)] = item
	}
	for _, key := range gone {
		delete(to, key)
	}
}

func inOrder[T any](items map[uint64]T) (all []T) {
	for _, key := range slices.Sorted(maps.Keys(items)) {
		all = append(all, items[key])
	}
	return all
}
