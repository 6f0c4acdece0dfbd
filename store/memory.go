package store

import (
	"bytes"
	"context"
	"slices"
	"sync"
)

// NewMemory returns a store that lasts only as long as the process. It is for tests, and
// works inside a synctest bubble. Close does nothing, so one server can follow another on it.
func NewMemory() Store {
	return &memory{records: map[string]claimedRecord{}}
}

type memory struct {
	mu        sync.Mutex
	lastEpoch uint64 // one count for all names, so that a deleted record leaves nothing behind
	records   map[string]claimedRecord
}

type claimedRecord struct {
	Record
	epoch uint64
}

func (m *memory) Claim(ctx context.Context, name string) (uint64, []byte, error) {
	if err := ctx.Err(); err != nil {
		return 0, nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastEpoch++
	record := m.records[name].Record
	m.records[name] = claimedRecord{record, m.lastEpoch}
	return m.lastEpoch, bytes.Clone(record.Data), nil
}

func (m *memory) Save(ctx context.Context, name string, epoch uint64, record Record) error {
	record.Data = bytes.Clone(record.Data)
	return m.asOwner(ctx, name, epoch, func() { m.records[name] = claimedRecord{record, epoch} })
}

func (m *memory) Delete(ctx context.Context, name string, epoch uint64) error {
	return m.asOwner(ctx, name, epoch, func() { delete(m.records, name) })
}

func (m *memory) asOwner(ctx context.Context, name string, epoch uint64, change func()) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if record, ok := m.records[name]; !ok || record.epoch != epoch {
		return ErrFenced
	}
	change()
	return nil
}

func (m *memory) Active(ctx context.Context) ([]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var names []string
	for name, record := range m.records {
		if record.Active {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (*memory) Close() error { return nil }
