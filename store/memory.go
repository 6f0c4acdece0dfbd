package store

import (
	"bytes"
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/tidwall/btree"
)

// NewMemory returns a store that lasts only as long as the process. It is for tests, and
// works inside a synctest bubble. Close does nothing, so one server can follow another on it.
func NewMemory() Store {
	return &memory{due: btree.NewBTreeGOptions(dueName.before, btree.Options{NoLocks: true})}
}

type memory struct {
	mu        sync.Mutex
	lastEpoch uint64 // one count for all names, so that a deleted record leaves nothing behind
	records   btree.Map[string, *memoryRecord]
	active    btree.Set[string]
	due       *btree.BTreeG[dueName]
	group     string // of the holds, while there are any
	holds     int
}

type memoryRecord struct {
	epoch uint64
	data  []byte
	due   time.Time
	rows  btree.Map[string, []byte]
}

type dueName struct {
	micros int64
	name   string
}

func (a dueName) before(b dueName) bool {
	return cmp.Or(cmp.Compare(a.micros, b.micros), cmp.Compare(a.name, b.name)) < 0
}

func (m *memory) Hold(ctx context.Context, group string) (Hold, error) {
	if err := m.lock(ctx); err != nil {
		return nil, err
	}
	defer m.mu.Unlock()
	if m.holds > 0 && m.group != group {
		return nil, ErrHeld
	}
	m.group = group
	m.holds++
	return &memoryHold{store: m, lost: make(chan struct{})}, nil
}

type memoryHold struct {
	store *memory
	lost  chan struct{}
	once  sync.Once
}

func (h *memoryHold) Lost() <-chan struct{} { return h.lost }

func (h *memoryHold) Release() {
	h.once.Do(func() {
		h.store.mu.Lock()
		defer h.store.mu.Unlock()
		h.store.holds--
		close(h.lost)
	})
}

func (m *memory) Claim(ctx context.Context, name string) (uint64, []byte, error) {
	if err := m.lock(ctx); err != nil {
		return 0, nil, err
	}
	defer m.mu.Unlock()
	record, ok := m.records.Get(name)
	if !ok {
		record = &memoryRecord{}
		m.records.Set(name, record)
	}
	m.lastEpoch++
	record.epoch = m.lastEpoch
	return record.epoch, bytes.Clone(record.data), nil
}

func (m *memory) Save(ctx context.Context, name string, epoch uint64, record Record) error {
	if err := record.Validate(); err != nil {
		return err
	}
	return m.asOwner(ctx, name, epoch, func(kept *memoryRecord) {
		kept.data, kept.due = bytes.Clone(record.Data), record.Due
		if record.Active {
			m.active.Insert(name)
		}
		if !record.Due.IsZero() {
			m.due.Set(dueName{record.Due.UnixMicro(), name})
		}
		for _, key := range record.Drop {
			kept.rows.Delete(key)
		}
		for _, row := range record.Put {
			kept.rows.Set(row.Key, bytes.Clone(row.Value))
		}
	})
}

func (m *memory) Delete(ctx context.Context, name string, epoch uint64) error {
	return m.asOwner(ctx, name, epoch, func(*memoryRecord) { m.records.Delete(name) })
}

// asOwner takes a record out of the indexes, and changes it.
func (m *memory) asOwner(ctx context.Context, name string, epoch uint64, change func(*memoryRecord)) error {
	if err := m.lock(ctx); err != nil {
		return err
	}
	defer m.mu.Unlock()
	record, ok := m.records.Get(name)
	if !ok || record.epoch != epoch {
		return ErrFenced
	}
	m.active.Delete(name)
	m.due.Delete(dueName{record.due.UnixMicro(), name})
	change(record)
	return nil
}

func (m *memory) Read(ctx context.Context, name string) (uint64, []byte, error) {
	if err := m.lock(ctx); err != nil {
		return 0, nil, err
	}
	defer m.mu.Unlock()
	record, ok := m.records.Get(name)
	if !ok {
		return 0, nil, nil
	}
	return record.epoch, bytes.Clone(record.data), nil
}

func (m *memory) Get(ctx context.Context, name string, keys []string) (rows []Row, err error) {
	if err := m.lock(ctx); err != nil {
		return nil, err
	}
	defer m.mu.Unlock()
	record, ok := m.records.Get(name)
	if !ok {
		return nil, nil
	}
	for _, key := range keys {
		if value, ok := record.rows.Get(key); ok {
			rows = append(rows, Row{key, bytes.Clone(value)})
		}
	}
	return rows, nil
}

func (m *memory) Rows(ctx context.Context, name string, r Range) ([]Row, error) {
	if err := m.lock(ctx); err != nil {
		return nil, err
	}
	defer m.mu.Unlock()
	record, ok := m.records.Get(name)
	if !ok {
		return nil, nil
	}
	return collect(&record.rows, r, func(key string, value []byte) Row { return Row{key, bytes.Clone(value)} }), nil
}

func (m *memory) List(ctx context.Context, r Range) ([]string, error) {
	if err := m.lock(ctx); err != nil {
		return nil, err
	}
	defer m.mu.Unlock()
	return collect(&m.records, r, func(name string, _ *memoryRecord) string { return name }), nil
}

func (m *memory) Due(ctx context.Context, until time.Time, limit int) ([]string, error) {
	if err := m.lock(ctx); err != nil {
		return nil, err
	}
	defer m.mu.Unlock()
	var names []string
	m.due.Scan(func(due dueName) bool {
		if due.micros > until.UnixMicro() {
			return false
		}
		names = append(names, due.name)
		return len(names) != limit
	})
	return names, nil
}

func (m *memory) Active(ctx context.Context) ([]string, error) {
	if err := m.lock(ctx); err != nil {
		return nil, err
	}
	defer m.mu.Unlock()
	return m.active.Keys(), nil
}

func (*memory) Close() error { return nil }

// lock takes m.mu, unless ctx is done.
func (m *memory) lock(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	return nil
}

// collect returns a result for each entry of tree that r selects.
func collect[V, R any](tree *btree.Map[string, V], r Range, result func(string, V) R) []R {
	var results []R
	visit := func(key string, value V) bool {
		if r.To != "" && key >= r.To {
			return r.Reverse // a descent starts at To itself
		}
		if key < r.From {
			return false
		}
		results = append(results, result(key, value))
		return len(results) != r.Limit
	}
	switch {
	case !r.Reverse:
		tree.Ascend(r.From, visit)
	case r.To == "":
		tree.Reverse(visit)
	default:
		tree.Descend(r.To, visit)
	}
	return results
}
