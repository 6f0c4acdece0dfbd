package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// Index sorts a table's rows by some of their fields, and then by key. An entry is the encoded fields and the key.
type Index struct {
	table      *Table
	fields     []field
	definition string
}

// DeclareIndex adds an index. It comes before Open.
func (t *Table) DeclareIndex(specs []string) (*Index, error) {
	index := &Index{table: t}
	var definitions []string
	for _, spec := range specs {
		f, err := parseField(t.Type.Descriptor(), spec)
		if err != nil {
			return index, err
		}
		index.fields, definitions = append(index.fields, f), append(definitions, f.String())
	}
	index.definition = strings.Join(definitions, ",")
	switch {
	case t.index(index.definition) != nil:
		return index, errors.New("the table has that index already")
	case len(t.indexes) == maxIndexes:
		return index, fmt.Errorf("a table may have %d indexes", maxIndexes)
	}
	t.indexes = append(t.indexes, index)
	return index, nil
}

func (t *Table) index(definition string) *Index {
	for _, index := range t.indexes {
		if index.definition == definition {
			return index
		}
	}
	return nil
}

// matchIndexes discards the indexes that this build would not keep up, and begins those that are new.
func (t *Table) matchIndexes(saved *storagepb.RowTable) {
	head := t.set.head
	var matched []*storagepb.Index
	for _, index := range saved.GetIndexes() {
		if t.index(index.GetDefinition()) == nil {
			head.Discarded = append(head.Discarded, index.GetSpace())
		} else {
			matched = append(matched, index)
		}
	}
	saved.Indexes = matched
	for _, index := range t.indexes {
		if index.tree(saved).Index == nil {
			saved.Indexes = append(saved.Indexes, &storagepb.Index{Definition: index.definition, Space: newSpace(head), Building: saved.GetCount() > 0})
		}
	}
}

func (x *Index) tree(saved *storagepb.RowTable) tree {
	at := slices.IndexFunc(saved.GetIndexes(), func(i *storagepb.Index) bool { return i.GetDefinition() == x.definition })
	if at < 0 {
		return tree{set: x.table.set}
	}
	return tree{x.table.set, saved.GetIndexes()[at]}
}

// ready returns the tree, if it has every row.
func (x *Index) ready() (tree, error) {
	saved, err := x.table.ready()
	t := x.tree(saved)
	switch {
	case err != nil:
		return t, err
	case t.Index == nil:
		t.Index = new(storagepb.Index)
	case t.Building:
		return t, errBuilding
	}
	return t, nil
}

// entry returns nil for no row.
func (x *Index) entry(key string, row proto.Message) []byte {
	if row == nil {
		return nil
	}
	entry := make([]byte, 0, 8*len(x.fields)+len(key))
	for _, f := range x.fields {
		entry = f.appendOf(entry, row)
	}
	return append(entry, key...)
}

func (x *Index) keyOf(entry []byte) string {
	rest := string(entry)
	for _, f := range x.fields {
		rest = f.skip(rest)
	}
	return rest
}

// update follows the change of a row. Either message may be nil.
func (x *Index) update(ctx context.Context, key string, old, row proto.Message) error {
	was, is := x.entry(key, old), x.entry(key, row)
	t := x.tree(Find(x.table.set.head, x.table.Name))
	switch size := len(is) - len(key); {
	case size > maxOrder && len(is) > len(was):
		return refuse("The fields that the row is sorted by have %d bytes, and the limit is %d", size, maxOrder)
	case t.Building && key >= string(t.Next), old != nil && row != nil && bytes.Equal(was, is):
		return nil
	}
	if old != nil {
		count := t.Count
		if err := t.change(ctx, was, false); err != nil {
			return err
		}
		if t.Count == count { // the row was mended in the database, so its entry may be elsewhere
			return t.fail()
		}
	}
	if row == nil {
		return nil
	}
	return t.change(ctx, is, true)
}
