package replica

import (
	"fmt"
	"math/bits"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/wire"
)

// CopiedEntity is an entity as a client holds it.
type CopiedEntity struct {
	ID uint32
	// Tick is when the server's entity was like this, and Input the player's last input by then.
	Tick, Input uint64
	// Jumps counts the entity's teleports, from the last time that it came whole.
	Jumps int
	// Since is the tick at which it entered, or zero if it is part of the view's first filling.
	// Until is the one at which it left, and Awaited says that packets were waiting by then.
	Since, Until uint64
	Awaited      bool
	// Origin says which of the player's inputs spawned it. It may be zero.
	Origin uint64

	table   *CopiedTable
	role    role
	values  []value
	unread  uint64 // the fields that changed since ReadChanges
	pose    *pose  // the latest that was recorded
	untaken track[*pose]
}

// Owned reports whether the client's player owns the entity.
func (e *CopiedEntity) Owned() bool { return e.role != seen }

// IsAvatar reports whether the entity stands for the client's player in its table.
func (e *CopiedEntity) IsAvatar() bool { return e.role == avatar }

// Changed reports whether ReadChanges has anything to do.
func (e *CopiedEntity) Changed() bool { return e.unread != 0 }

// apply returns the tick from which the entity has been changing, or zero if it has not.
func (e *CopiedEntity) apply(h *head, values *[maxFields]value, tick, input uint64) (movedFrom uint64) {
	unread := e.unread
	e.unread = 0
	for rest := h.mask; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		// A change is repeated until its ack reaches the server.
		if v := &e.values[i]; v.bits != values[i].bits || string(v.bytes) != string(values[i].bytes) {
			v.bits, v.bytes = values[i].bits, append([]byte(nil), values[i].bytes...)
			e.unread |= 1 << i
		}
	}
	from := e.Tick
	if hold := tick - h.hold>>1; h.held && hold > e.Tick {
		if from = hold; h.hold&1 != 0 {
			from = tick
			e.Jumps++
		}
	}
	e.Tick, e.Input = tick, input
	changed := e.unread != 0
	e.unread |= unread
	if e.record(from, changed); !changed {
		return 0
	}
	return from
}

// Floats returns the interpolated fields of the table, as fields of a message.
func (t *CopiedTable) Floats(message protoreflect.MessageDescriptor) Floats {
	return newFloats(t.fields, message)
}

// Read sets all the replicated fields of m that m's type has.
func (e *CopiedEntity) Read(m proto.Message) error { return e.read(m, 1<<len(e.values)-1) }

// ReadChanges is Read for only the fields that changed since the last call.
func (e *CopiedEntity) ReadChanges(m proto.Message) error {
	mask := e.unread
	e.unread = 0
	return e.read(m, mask)
}

func (e *CopiedEntity) read(m proto.Message, mask uint64) error {
	message := m.ProtoReflect()
	records := make([]byte, 0, 64)
	for ; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros64(mask)
		f := &e.table.fields[i]
		if fd := message.Descriptor().Fields().ByNumber(f.number); fd != nil && !f.isLifted() {
			message.Clear(fd) // merging would keep a value that is now zero, and append to a list
			records = f.appendRecords(records, e.values[i])
		}
	}
	options := proto.UnmarshalOptions{Merge: true, AllowPartial: true, DiscardUnknown: true}
	if err := options.Unmarshal(records, m); err != nil {
		return wire.Malformed("snapshot", fmt.Errorf("entity %d of table %q: %w", e.ID, e.table.Name, err))
	}
	e.table.setLifted(message, e.values)
	return nil
}
