package shape

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/wire"
)

// Migrate runs a game's hook, which may be nil, on a record of another version than the current one.
func Migrate[Saved interface{ Version() uint32 }](saved Saved, current uint32, hook func(Saved) error) error {
	if err := checkVersion(saved.Version(), current, hook != nil); err != nil {
		return err
	}
	err := fault.Try(func() error { return hook(saved) })
	if fault.Refusal(err) != nil { // it is for the log, not for whoever has started the actor
		err = errors.New(err.Error())
	}
	if err != nil {
		return fmt.Errorf("the migration from version %d failed: %w", saved.Version(), err)
	}
	return nil
}

func checkVersion(saved, current uint32, migrates bool) error {
	switch {
	case saved > current:
		return fmt.Errorf("it was saved by version %d of the game, and this is the older version %d: run the newer, or undo its migration", saved, current)
	case saved < current && !migrates:
		return fmt.Errorf("it was saved by version %d of the game, and version %d declares no OnMigrate", saved, current)
	}
	return nil
}

// Vet judges a record without running the game's code. If the record has a type that is
// changed or gone, and a migration may cover that, it asks for a trial of the migration instead.
func (r *Reader) Vet(slots []Slot, saved, current uint32, migrates bool) (trial bool, err error) {
	if saved <= current {
		err = r.Check(slots)
	}
	if saved < current && migrates {
		return err != nil || slices.ContainsFunc(slots, r.lacks), nil
	}
	return false, cmp.Or(err, checkVersion(saved, current, migrates))
}

func (r *Reader) lacks(slot Slot) bool {
	return slot.typeName() != "" && r.book.find(slot.typeName()) == nil
}

// Conversion replaces the messages that are saved under a name.
type Conversion struct {
	from        protoreflect.FullName
	old, result protoreflect.MessageType
	convert     func(proto.Message) (proto.Message, error) // nil if only the name is new
}

// Converted returns the conversion by a game's function, between the types that it takes and returns.
func Converted[Old, New proto.Message](old, result protoreflect.MessageType, convert func(Old) (New, error)) Conversion {
	return Conversion{from: old.Descriptor().FullName(), old: old, result: result, convert: func(m proto.Message) (proto.Message, error) {
		typed, _ := m.(Old)
		return convert(typed)
	}}
}

// Renamed returns the conversion that only gives messages another type.
func Renamed(oldName string, as protoreflect.MessageType) Conversion {
	return Conversion{from: protoreflect.FullName(strings.Trim(oldName, ". ")), old: as, result: as}
}

func (c Conversion) replace(encoded *[]byte) error {
	m := c.old.New().Interface()
	err := proto.Unmarshal(*encoded, m)
	if err == nil && c.convert != nil {
		m, err = c.convert(m)
	}
	if err == nil {
		*encoded, err = wire.Marshal(nil, m)
	}
	return err
}

// ReplacedRows starts the key of each row in which a record keeps what a migration replaced.
const ReplacedRows = "replaced/"

// ReplacedRow returns the key of the row for a version. The keys sort by version.
func ReplacedRow(version uint32) string { return fmt.Sprintf("%s%010d", ReplacedRows, version) }
