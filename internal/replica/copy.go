package replica

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// maxRate bounds the work and the history that a view can ask of a client each second.
const maxRate = 1000

var (
	errUnknownTable    = errors.New("an entry names an unknown table or role")
	errUnknownField    = errors.New("an entry names an unknown field")
	errBeforeTime      = errors.New("an entry refers to a tick before the first")
	errWholeInDatagram = errors.New("a datagram holds a whole entity")
	errMissingBase     = errors.New("the stream changes an entity that the client does not hold")
)

// Copy is a client's copy of a world, for one view. It needs no generated types.
type Copy struct {
	View   *wirepb.View
	Tables []*CopiedTable
	// Blind is for the caller to set, to have entries acknowledged unread.
	Blind bool
	// Tick and Input are the highest tick and applied input of any snapshot.
	Tick, Input uint64
	Ack         wire.Ack
	// Whole is the last tick by which all that had entered the view has come, and Missing how many entities have yet to.
	Whole   uint64
	Missing int
	// MovedFrom is the latest tick from which an entity with floats moved in the last message, or zero.
	MovedFrom uint64
	// PacketsWait is for the caller to set, while packets that came before are yet to be handled.
	PacketsWait bool

	streamInput  uint64 // Input, as of the last changes frame
	datagramTick uint64 // the highest of a datagram

	values [maxFields]value // scratch
}

// NewCopy returns an empty copy, or an error if the view is malformed.
func NewCopy(view *wirepb.View) (*Copy, error) {
	for _, rate := range []uint32{view.GetTickRate(), view.GetSnapshotRate(), view.GetInputRate()} {
		if rate == 0 || rate > maxRate {
			return nil, wire.Malformed("view", fmt.Errorf("a rate is %d, and must be from 1 to %d", rate, maxRate))
		}
	}
	c := &Copy{View: view}
	for _, described := range view.GetTables() {
		t, err := newCopiedTable(described, uint64(view.GetTickRate()))
		if err != nil {
			return nil, wire.Malformed("view", fmt.Errorf("table %q: %w", described.GetName(), err))
		}
		c.Tables = append(c.Tables, t)
	}
	return c, nil
}

// ApplyChanges applies the body of a changes frame.
func (c *Copy) ApplyChanges(body []byte) error {
	r := wire.NewReader(body)
	tick, input := r.Varint(), r.Varint()
	whole := c.applyLeft(&r, tick)
	if skipped := c.applyEntries(&r, tick, input, onStream); skipped {
		r.Fail(errMissingBase)
	}
	c.Whole, c.streamInput = max(c.Whole, whole), input
	return c.finish(&r, tick, input)
}

// ApplySnapshot applies the body of a snapshot datagram. It ignores one of another view.
func (c *Copy) ApplySnapshot(body []byte) error {
	r := wire.NewReader(body)
	view, sequence, tick, input := r.Varint(), r.Varint(), r.Varint(), r.Varint()
	if r.Err() == nil && view != uint64(c.View.GetNumber()) {
		return nil
	}
	skipped := c.applyEntries(&r, tick, input, inDatagram)
	c.datagramTick = max(c.datagramTick, tick)
	if sequence > c.Ack.Newest {
		c.Ack = wire.Ack{Newest: sequence, Applied: c.Ack.Applied << (sequence - c.Ack.Newest)}
	}
	if !skipped {
		c.Ack.Applied |= 1 << (c.Ack.Newest - sequence)
	}
	return c.finish(&r, tick, input)
}

func (c *Copy) finish(r *wire.Reader, tick, input uint64) error {
	if r.Err() != nil {
		return wire.Malformed("snapshot", r.Err())
	}
	c.Tick, c.Input = max(c.Tick, tick), max(c.Input, input)
	return nil
}

// applyEntries reports whether it had to skip an entry for want of its base.
func (c *Copy) applyEntries(r *wire.Reader, tick, input uint64, via lane) (skipped bool) {
	if c.Blind {
		return false
	}
	var h head
	c.MovedFrom = 0
	for r.Len() > 0 || h.run > 0 {
		if h.read(r, c.Tables, tick); h.age == 0 && via == inDatagram {
			r.Fail(errWholeInDatagram)
		}
		if r.Err() != nil {
			break
		}
		t := c.Tables[h.table]
		for rest := h.mask; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(rest)
			c.values[i] = t.fields[i].read(r, h.role.audience())
		}
		if r.Err() != nil {
			break
		}
		switch e := t.Find(h.id); {
		case h.age == 0:
			c.resolve(r, nil, h.mask, tick)
			c.arrive(t, &h, tick).apply(&h, &c.values, tick, input)
		case e != nil && tick <= e.Tick: // overtaken
		case e == nil || tick-h.age > e.Tick:
			skipped = true
		default:
			c.resolve(r, e, h.mask, tick)
			if from := e.apply(&h, &c.values, tick, input); t.hasFloats {
				c.MovedFrom = max(c.MovedFrom, from)
			}
		}
	}
	return skipped
}

// CopiedTable is a client's copy of a table.
type CopiedTable struct {
	Name, Type string
	// Entities is sorted by id.
	Entities []*CopiedEntity
	// Rewinds says that the server wants to know the gaps with which its entities are drawn.
	Rewinds bool

	ids    []uint32 // of Entities, so that a search need not visit them
	fields []field
	keep   uint64 // ticks of history for interpolation

	hasFloats, recorded bool
	departed            []*CopiedEntity
}

func newCopiedTable(described *wirepb.Table, keep uint64) (*CopiedTable, error) {
	if len(described.GetFields()) > maxFields {
		return nil, errors.New("it has too many fields")
	}
	t := &CopiedTable{Name: described.GetName(), Type: described.GetType(), Rewinds: described.GetRewinds(), keep: keep}
	for _, d := range described.GetFields() {
		f, err := newField(d)
		if err != nil {
			return nil, fmt.Errorf("field %d: %w", d.GetNumber(), err)
		}
		t.fields, t.hasFloats = append(t.fields, f), t.hasFloats || f.isFloat()
	}
	return t, nil
}

func (t *CopiedTable) search(id uint32) (index int, found bool) {
	return slices.BinarySearch(t.ids, id)
}

// Find returns the entity with the id, or nil.
func (t *CopiedTable) Find(id uint32) *CopiedEntity {
	if i, found := t.search(id); found {
		return t.Entities[i]
	}
	return nil
}

// enter puts a blank entity in the table, in place of any with its id.
func (t *CopiedTable) enter(id uint32, role role) *CopiedEntity {
	e := &CopiedEntity{ID: id, table: t, role: role, values: make([]value, len(t.fields)), unread: 1<<len(t.fields) - 1}
	if i, found := t.search(id); found {
		t.Entities[i] = e
	} else {
		t.Entities, t.ids = slices.Insert(t.Entities, i, e), slices.Insert(t.ids, i, id)
	}
	return e
}

func (t *CopiedTable) remove(id uint32) {
	if i, found := t.search(id); found {
		t.Entities, t.ids = slices.Delete(t.Entities, i, i+1), slices.Delete(t.ids, i, i+1)
	}
}
