package shape

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// Rows returns the slot that stands for the rows of one of a table's types, which are not at hand.
// A conversion only notes in the table that they need one.
func Rows(place string, t *storagepb.RowTable, typeIndex int) Slot { return rows{place, t, typeIndex} }

type rows struct {
	place string
	saved *storagepb.RowTable
	index int
}

func (r rows) typeName() protoreflect.FullName {
	return protoreflect.FullName(r.saved.GetTypes()[r.index])
}

func (r rows) retype(name protoreflect.FullName) {
	r.saved.Types[r.index], r.saved.Source.Converted = string(name), true
}

func (rows) IsBlank() bool                  { return false }
func (rows) each(func(*[]byte) error) error { return nil }
func (r rows) String() string               { return r.place }
