package mesh

import (
	"cmp"
	"maps"
	"slices"
)

// Table is a registry as a plain value, for one goroutine. The zero value is empty.
type Table struct {
	revision int64
	keys     map[string]entry
}

type entry struct {
	value             []byte
	created, modified int64
	node              string
}

// Revision returns that of the last change.
func (t *Table) Revision() int64 { return t.revision }

// Apply makes a node's change if its condition holds, and returns what that has done.
func (t *Table) Apply(node string, txn Txn) (changes []Change) {
	if txn.If != "" && t.keys[txn.If].modified != txn.At {
		return nil
	}
	if t.keys == nil {
		t.keys = map[string]entry{}
	}
	revision := t.revision + 1
	for _, key := range slices.Sorted(maps.Keys(txn.Put)) {
		t.keys[key] = entry{txn.Put[key], cmp.Or(t.keys[key].created, revision), revision, node}
		changes = append(changes, Change{Key: key, Value: txn.Put[key], Revision: revision})
	}
	for _, key := range txn.Delete {
		if _, exists := t.keys[key]; exists {
			delete(t.keys, key)
			changes = append(changes, Change{Key: key, Deleted: true, Revision: revision})
		}
	}
	if len(changes) > 0 {
		t.revision = revision
	}
	return changes
}

// Revoke deletes all that a node has put, in one revision.
func (t *Table) Revoke(node string) []Change {
	return t.Apply(node, Txn{Delete: slices.DeleteFunc(t.Keys(), func(key string) bool { return t.keys[key].node != node })})
}

// Keys returns the keys, sorted.
func (t *Table) Keys() []string { return slices.Sorted(maps.Keys(t.keys)) }

// Snapshot returns the whole registry, oldest key first.
func (t *Table) Snapshot() (changes []Change) {
	for _, key := range t.Keys() {
		changes = append(changes, Change{Key: key, Value: t.keys[key].value, Revision: t.keys[key].modified})
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(t.keys[a.Key].created, t.keys[b.Key].created) })
	return changes
}
