package replica

import "iter"

// Group returns the viewer's group, or "".
func (v *Viewer) Group() string { return v.group }

// SetGroup puts the viewer in a group or, with "", in none. Its entities that have no group of their own go with it.
func (v *Viewer) SetGroup(group string) {
	if v.group == group {
		return
	}
	v.group, v.view.roster = group, 0
	for _, e := range v.owned {
		e.regroup()
	}
}

// Group returns the entity's own group, or else its owner's, or "".
func (e *Entity) Group() string {
	if e.group == "" && e.owner != nil {
		return e.owner.group
	}
	return e.group
}

// SetGroup gives the entity a group of its own or, with "", takes that away.
func (e *Entity) SetGroup(group string) {
	e.group = group
	e.regroup()
}

// regroup leaves an entity whose group has changed without allies until its next capture, since the last may hold the old group's secrets.
func (e *Entity) regroup() {
	if e.Group() != e.capturedFor {
		e.capturedFor, e.shadow.live = "", nil
		e.table.source.roster++
	}
}

func (e *Entity) captureGroup() {
	if group := e.Group(); group != e.capturedFor {
		e.capturedFor = group
		e.table.source.roster++
	}
}

func (v *Viewer) isAllyOf(e *Entity) bool { return v.group != "" && v.group == e.capturedFor }

func (v *Viewer) audienceOf(e *Entity) audience {
	switch {
	case e.owner == v:
		return owner
	case v.isAllyOf(e) && e.table.schema.grouped:
		return allies
	default:
		return others
	}
}

// Owned returns the viewer's entities in a table, in the order in which it got them.
// The loop may spawn, despawn and give away; it visits only what the viewer had before and still has.
func (v *Viewer) Owned(t *Table) iter.Seq[*Entity] {
	return func(yield func(*Entity) bool) {
		var few [32]*Entity
		for _, e := range append(few[:0], v.owned...) {
			if e.table == t && e.owner == v && !yield(e) {
				return
			}
		}
	}
}
