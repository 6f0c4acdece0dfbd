package replica

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire"
)

// maxEntity is the size of the largest entity, in bytes of protobuf.
const maxEntity = 1 << 20

// Entity is one row of a table on the server.
type Entity struct {
	// What a snapshot reads of every entity in view comes first, to share a cache line.
	key     uint64 // sorts by table, then by age; its low 32 bits are the id
	owner   *Viewer
	changed [audiences]uint64 // by audience: the last tick with a change; zero until first captured
	index   int               // in table.entities
	x, y    float32
	dead    bool
	jumping bool
	handed  bool // to a new owner since the last capture, which may hold the old owner's secrets
	shadow  shadow

	Message proto.Message
	table   *Table

	group       string // its own
	capturedFor string // the group that may have its last capture's group fields

	lentUntil [2]uint64 // by kind of loan: the table's count up to which queries watch it
	slot      *slot     // in the table's index

	encoded []byte // Message, as last captured
	cells   []cell
	rested  [audiences]uint64 // by audience: the last tick of the latest idle spell
	jumped  uint64            // the tick of the latest teleport
	past    track[[]byte]
	origin  uint64 // see SetOrigin
	hash    uint64 // its part of the digest
}

// cell is the captured state of one field.
type cell struct {
	span
	quantized uint32
	changed   [audiences]uint64
	// collections has one for all audiences, or one for each. It is nil until the field has had records.
	collections *[]collection
}

type span struct{ start, end uint32 }

func (s span) of(b []byte) []byte { return b[s.start:s.end] }
func (s span) size() int          { return int(s.end - s.start) }

// ID returns the entity's id.
func (e *Entity) ID() uint32 { return uint32(e.key) }

// Owner returns the entity's owner, or nil.
func (e *Entity) Owner() *Viewer { return e.owner }

// Table returns the table that holds the entity.
func (e *Entity) Table() *Table { return e.table }

// Teleport marks the next change as a jump, which clients do not interpolate across.
func (e *Entity) Teleport() {
	e.jumping = true
	e.shadow.live = nil
}

// JumpedSince reports whether a teleport was captured after a tick.
func (e *Entity) JumpedSince(tick uint64) bool { return e.jumped > tick }

func (e *Entity) captured() bool { return e.changed[owner] != 0 }

// capture notes which fields differ from the last capture. On an error the last capture stands.
func (e *Entity) capture() error {
	t, s := e.table, e.table.source
	if moved := e.shadow.moved(t.shape); moved != 0 {
		return e.captureFloats(moved)
	}
	encoded := e.marshal(s.marshalled[:0])
	s.marshalled = encoded
	// Unknown fields come last. One may have a known field's number, with another type.
	encoded = encoded[:len(encoded)-len(e.Message.ProtoReflect().GetUnknown())]
	if len(encoded) > maxEntity {
		return fmt.Errorf("it takes %d bytes, and the limit is %d: split it into several entities", len(encoded), maxEntity)
	}
	if !e.captured() || e.handed {
		s.roster++
	}
	if !e.captured() || e.jumping || !bytes.Equal(encoded, e.encoded) {
		if err := e.takePosition(); err != nil {
			return err
		}
		e.compare(encoded)
		e.encoded = append(e.encoded[:0], encoded...)
		e.remember()
		s.digest.update(e)
		e.jumping = false
	} else if e.hash == 0 {
		s.digest.update(e)
	}
	e.handed = false
	e.captureGroup()
	e.shadow.save(t.shape, e.Message)
	return nil
}

// marshal appends the entity's encoding, with its text repaired if need be.
func (e *Entity) marshal(b []byte) []byte {
	options := proto.MarshalOptions{Deterministic: true, AllowPartial: true}
	encoded, err := options.MarshalAppend(b, e.Message)
	if err == nil {
		return encoded
	}
	if repaired := e.table.source.OnRepair; repaired != nil {
		repaired(e)
	}
	encoded, _ = options.MarshalAppend(b, wire.WithValidText(e.Message)) // nothing but text can fail
	return encoded
}

// captureFloats is capture for the common change, to some of the shape's floats alone. Their records are rewritten in place.
func (e *Entity) captureFloats(moved uint64) error {
	if err := e.takePosition(); err != nil {
		return err
	}
	for ; moved != 0; moved &= moved - 1 {
		f := e.table.shape.floats[bits.TrailingZeros64(moved)]
		record := e.cells[f.field].of(e.encoded)
		binary.LittleEndian.PutUint32(record[len(record)-4:], *f.in(e.shadow.saved))
		e.stampField(f.field, record)
	}
	e.remember()
	e.table.source.digest.update(e)
	return nil
}

func (e *Entity) takePosition() error {
	if e.table.Position == nil {
		return nil
	}
	x, y, err := e.table.Position(e.Message)
	if err == nil {
		e.x, e.y = x, y
	}
	return err
}

// compare stamps the fields that differ in a new encoding of the entity.
func (e *Entity) compare(encoded []byte) {
	schema, s := e.table.schema, e.table.source
	first := !e.captured()
	for i, now := range s.split(schema, encoded) {
		c := &e.cells[i]
		before, after := c.of(e.encoded), now.of(encoded)
		c.span = now
		switch {
		case !first && bytes.Equal(before, after):
		case schema.collections&(1<<i) != 0:
			e.stampCollection(i, after)
		default:
			e.stampField(i, after)
		}
	}
	if first || e.jumping {
		e.stamp(owner)
		e.stamp(others)
		e.stamp(allies)
	}
	if e.jumping {
		e.jumped = s.tick
	}
}

// stampField notes that a field has changed to the records. Others may not notice, if it is hidden or quantized.
func (e *Entity) stampField(i int, records []byte) {
	schema, tick := e.table.schema, e.table.source.tick
	c, f := &e.cells[i], &schema.fields[i]
	c.changed[owner] = tick
	e.stamp(owner)
	if f.bits > 0 {
		before := c.quantized
		if c.quantized = f.quantize(f.floatIn(records)); c.quantized == before {
			return
		}
	}
	if schema.masks[others]&(1<<i) != 0 {
		c.changed[others] = tick
		e.stamp(others)
	}
	if schema.grouped && schema.masks[allies]&(1<<i) != 0 {
		c.changed[allies] = tick
		e.stamp(allies)
	}
}

func (e *Entity) stamp(a audience) {
	s := e.table.source
	if e.changed[a] < s.previous {
		e.rested[a] = s.previous
	}
	e.changed[a] = s.tick
}

// split returns where each field's records lie. Marshalling keeps those of one field together.
func (s *Source) split(schema *schema, encoded []byte) []span {
	spans := s.spans[:len(schema.fields)]
	clear(spans)
	for start, guess := 0, 0; start < len(encoded); {
		number, _, size := protowire.ConsumeField(encoded[start:])
		if size < 0 {
			break // a group that holds damaged unknown fields
		}
		if i := schema.index(number, guess); i >= 0 {
			if spans[i].end == 0 {
				spans[i].start = uint32(start)
			}
			spans[i].end, guess = uint32(start+size), i+1
		}
		start += size
	}
	for i := len(schema.nestings); i < len(spans); i++ {
		f := &schema.fields[i]
		spans[i] = f.locate(encoded, spans[f.holder])
	}
	return spans
}
