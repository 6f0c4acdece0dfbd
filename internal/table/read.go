package table

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tactus-go/tactus/store"
)

// damaged stands for the value of a row that fails its checksum, also in a migration's copy. No message is encoded so.
const damaged = "\x00damaged"

// get returns nil for a row that does not exist.
func (s *Set) get(ctx context.Context, key string) ([]byte, error) {
	if value, ok := s.changes.Get(key); ok {
		return value, nil
	}
	if value, ok := s.cache.get(key); ok {
		return value, nil
	}
	only := store.Only(key)
	only.Limit = 1
	rows, err := s.read.around(ctx, only)
	if err != nil {
		return nil, err
	}
	var value []byte
	if len(rows) > 0 {
		value = append([]byte{}, rows[0].Value...)
	}
	if string(value) != damaged { // an operator may mend it
		s.cache.put(key, value)
	}
	return value, nil
}

// scan reads a range with an end and a limit, as the transaction has left it.
func (s *Set) scan(ctx context.Context, r store.Range) ([]store.Row, error) {
	var rows []store.Row
	stored := r
	s.changes.Ascend(r.From, func(key string, value []byte) bool {
		switch {
		case key >= r.To:
			return false
		case value == nil:
			stored.Limit++
		default:
			rows = append(rows, store.Row{Key: key, Value: value})
		}
		return true
	})
	found, err := s.read.around(ctx, stored)
	if err != nil {
		return nil, err
	}
	for _, row := range found {
		if _, changed := s.changes.Get(row.Key); !changed {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b store.Row) int { return strings.Compare(a.Key, b.Key) })
	if r.Reverse {
		slices.Reverse(rows)
	}
	return rows[:min(len(rows), r.Limit)], nil
}

// around reads a range with an end and a limit, and goes round each damaged row.
func (read Reader) around(ctx context.Context, r store.Range) (all []store.Row, err error) {
	for r.Limit > 0 && r.From < r.To {
		rows, err := read(ctx, r)
		bad, ok := errors.AsType[*store.DamagedRowError](err)
		if !ok {
			return append(all, rows...), err
		}
		before := r
		if r.Reverse {
			before.From, r.To = store.Only(bad.Key).To, bad.Key
		} else {
			before.To, r.From = bad.Key, store.Only(bad.Key).To
		}
		if rows, err = read.around(ctx, before); err != nil {
			return nil, err
		}
		all = append(append(all, rows...), store.Row{Key: bad.Key, Value: []byte(damaged)})
		r.Limit -= len(rows) + 1
	}
	return all, nil
}

// cacheSize is the most bytes that each half of a cache has.
const cacheSize = 512 << 10

// cache has the saved rows that were used last, with nil for one that does not exist.
type cache struct {
	recent, older map[string][]byte
	bytes         int // of recent
}

func (c *cache) get(key string) ([]byte, bool) {
	value, ok := c.recent[key]
	if !ok {
		if value, ok = c.older[key]; ok {
			c.put(key, value)
		}
	}
	return value, ok
}

func (c *cache) put(key string, value []byte) {
	const overhead = 64
	if old, ok := c.recent[key]; ok {
		c.bytes -= len(key) + len(old) + overhead
	}
	size := len(key) + len(value) + overhead
	if c.recent == nil || c.bytes+size > cacheSize {
		c.recent, c.older, c.bytes = map[string][]byte{}, c.recent, 0
	}
	c.recent[key], c.bytes = value, c.bytes+size
}
