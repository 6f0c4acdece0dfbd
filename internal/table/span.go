package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-go/tactus/store"
)

// spanMark comes before an entry in a span's bounds, so that those always have an end.
const spanMark = "e"

// Span is a part of an index. Its positions count from its own start.
type Span struct {
	index  *Index
	fixed  []byte // the values of the leading fields
	fields int    // how many of them are used up
	bounds store.Range
	err    error
}

// Whole returns the span of all rows.
func (x *Index) Whole() Span { return Span{index: x, bounds: store.Prefix(spanMark)} }

// Where narrows the span to one value of its next field.
func (s Span) Where(value any) Span {
	s.fixed, s.err = s.with(value)
	s.bounds, s.fields = store.Prefix(spanMark+string(s.fixed)), s.fields+1
	return s
}

// Between narrows the span to the values of its next field from low to high, with both. Nil is no bound.
func (s Span) Between(low, high any) Span {
	if s.fields < len(s.index.fields) && s.index.fields[s.fields].descending {
		low, high = high, low
	}
	if low != nil {
		first := s.Where(low)
		s.bounds.From, s.err = first.bounds.From, first.err
	}
	if high != nil {
		last := s.Where(high)
		s.bounds.To, s.err = last.bounds.To, last.err
	}
	s.fields = len(s.index.fields)
	return s
}

func (s Span) with(value any) ([]byte, error) {
	if s.fields >= len(s.index.fields) {
		return nil, cmp.Or(s.err, errors.New("the index has no more fields to narrow it by, and Between comes last"))
	}
	f := s.index.fields[s.fields]
	fixed, ok := f.append(slices.Clone(s.fixed), value)
	if !ok {
		return nil, cmp.Or(s.err, fmt.Errorf("the field %s cannot be compared with this %T", f.last().FullName(), value))
	}
	return fixed, s.err
}

// locate returns the positions in the whole index at which a range of entries starts and ends.
func (s Span) locate(ctx context.Context, r store.Range) (t tree, start, end int, err error) {
	t, err = s.index.ready()
	if err := cmp.Or(s.err, err); err != nil {
		return t, 0, 0, err
	}
	if r.From > spanMark {
		start, _, err = t.rank(ctx, []byte(r.From[len(spanMark):]))
	}
	if end = int(t.Count); err == nil && r.To < store.Prefix(spanMark).To {
		end, _, err = t.rank(ctx, []byte(r.To[len(spanMark):]))
	}
	return t, start, max(start, end), err
}

// Len returns how many rows it has.
func (s Span) Len(ctx context.Context) (int, error) {
	_, start, end, err := s.locate(ctx, s.bounds)
	if err != nil {
		return 0, err
	}
	return end - start, nil
}

// Find returns a row with its position. It has no value unless the span has the row.
func (s Span) Find(ctx context.Context, key string) (Row, error) {
	t, start, end, err := s.locate(ctx, s.bounds)
	if err != nil {
		return Row{}, err
	}
	row, err := s.index.table.Get(ctx, key)
	if row == nil {
		return Row{}, err
	}
	position, found, err := t.rank(ctx, s.index.entry(key, row))
	switch {
	case err != nil:
		return Row{}, err
	case !found: // it was damaged while the index was built
		return Row{}, t.fail()
	case position < start || position >= end:
		return Row{}, nil
	}
	return Row{key, row, position - start}, nil
}

// At returns the rows that it has at a number of positions from one on.
func (s Span) At(ctx context.Context, position, count int) ([]Row, error) {
	t, start, end, err := s.locate(ctx, s.bounds)
	if err := cmp.Or(err, checkCount(count)); err != nil {
		return nil, err
	}
	position = min(max(position, -count), end)
	return s.rows(ctx, t, start, start+max(position, 0), min(start+position+count, end))
}

// Page takes a range without keys. It returns the next page's After, unless this is the last.
func (s Span) Page(ctx context.Context, r Range) (rows []Row, next string, err error) {
	t, start, end, err := s.locate(ctx, s.bounds)
	rest, badRange := r.Under(spanMark)
	if err := cmp.Or(err, badRange); err != nil {
		return nil, "", err
	}
	_, from, to, err := s.locate(ctx, rest)
	if err != nil {
		return nil, "", err
	}
	from, to = max(from, start), min(to, end)
	more := to-from > rest.Limit
	if more && r.Reverse {
		from = to - rest.Limit
	} else if more {
		to = from + rest.Limit
	}
	if rows, err = s.rows(ctx, t, start, from, to); err != nil {
		return nil, "", err
	}
	if r.Reverse {
		slices.Reverse(rows)
	}
	if more {
		last := rows[len(rows)-1]
		next = Cursor(string(s.index.entry(last.Key, last.Value)))
	}
	return rows, next, nil
}

func (s Span) rows(ctx context.Context, t tree, start, from, to int) ([]Row, error) {
	entries, err := t.slice(ctx, from, to)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = s.index.keyOf(entry)
	}
	rows, err := s.index.table.getAll(ctx, keys)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		if row.Value == nil || !bytes.Equal(entries[i], s.index.entry(row.Key, row.Value)) { // it was changed in the database
			return nil, t.fail()
		}
		rows[i].Position = from + i - start
	}
	return rows, nil
}
