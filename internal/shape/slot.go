package shape

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// Slot is a place in a record that holds messages of one type. Two for the same place are equal.
type Slot interface {
	typeName() protoreflect.FullName
	retype(protoreflect.FullName)
	// IsBlank reports whether no message in it has a field set.
	IsBlank() bool
	// each stops at the first error, to which it adds the place.
	each(func(encoded *[]byte) error) error
	// String names the place.
	String() string
}

// Table returns the slot of a table's entities, with their history.
func Table(t *storagepb.Table) Slot { return table{t} }

type table struct{ saved *storagepb.Table }

func (t table) typeName() protoreflect.FullName   { return protoreflect.FullName(t.saved.GetType()) }
func (t table) retype(name protoreflect.FullName) { t.saved.Type = string(name) }
func (t table) String() string                    { return fmt.Sprintf("table %q", t.saved.GetName()) }

func (t table) IsBlank() bool {
	return !slices.ContainsFunc(t.saved.GetEntities(), func(e *storagepb.Entity) bool {
		return len(e.GetState()) > 0 || len(e.GetHistory()) > 0
	})
}

func (t table) each(visit func(*[]byte) error) error {
	for _, e := range t.saved.GetEntities() {
		err := visit(&e.State)
		for _, past := range e.GetHistory() {
			if err == nil {
				err = visit(&past.State)
			}
		}
		if err != nil {
			return fmt.Errorf("%v, entity %d: %w", t, uint32(e.GetSerial()), err)
		}
	}
	return nil
}

// Body returns the slot of one message, which may be nil. Place is such as "a timer".
func Body(place string, message *anypb.Any) Slot { return body{place, message} }

type body struct {
	place string
	saved *anypb.Any
}

func (b body) typeName() protoreflect.FullName   { return b.saved.MessageName() }
func (b body) retype(name protoreflect.FullName) { b.saved.TypeUrl = "/" + string(name) }
func (b body) IsBlank() bool                     { return len(b.saved.GetValue()) == 0 }
func (b body) String() string                    { return b.place }

func (b body) each(visit func(*[]byte) error) error {
	if b.saved == nil {
		return nil
	}
	if err := visit(&b.saved.Value); err != nil {
		return fmt.Errorf("%v: %w", b, err)
	}
	return nil
}

// State returns the slot of a service's state, which may be nil. An empty state is none, so nothing converts it.
func State(message *anypb.Any) Slot { return state{body{"its state", message}} }

type state struct{ body }

func (s state) each(visit func(*[]byte) error) error {
	if s.IsBlank() {
		return nil
	}
	return s.body.each(visit)
}

// Outbox returns the slots of the durable messages and transfers that are on their way.
func Outbox(ledger *storagepb.Ledger) []Slot {
	slots := make([]Slot, 0, len(ledger.GetOutbox()))
	for _, l := range ledger.GetOutbox() {
		slots = append(slots, Body("a durable message", l.GetBody()))
		if params := l.GetTarget().GetParams(); params != nil {
			slots = append(slots, Body("a transfer's parameters", params))
		}
	}
	return slots
}

// World returns every place in which a checkpoint has messages of the game's.
func World(c *storagepb.Checkpoint) (slots []Slot) {
	for _, t := range c.GetTables() {
		slots = append(slots, Table(t))
	}
	slots = append(slots, Body("its parameters", c.GetParams()))
	for _, t := range c.GetTimers() {
		slots = append(slots, Body("a timer", t.GetMessage()))
	}
	return append(slots, Outbox(c.GetLedger())...)
}
