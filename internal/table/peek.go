package table

import (
	"context"

	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/storagepb"
)

// Stored is a row as the store has it, for the inspector.
type Stored struct {
	Key string
	// Message is nil if the row is damaged.
	Message *anypb.Any
	// Appointment is a timer's.
	Appointment *storagepb.Appointment
}

// Peek reads a page of a table without its declaration. While a migration copies that, it reads the old rows.
func Peek(ctx context.Context, records Reader, record string, t *storagepb.RowTable, r Range) (rows []Stored, next string, err error) {
	start, types := prefix(t.GetSpace()), t.GetTypes()
	if source := t.GetSource(); source != nil {
		start, types = prefix(source.GetSpace()), source.GetTypes()
	}
	found, next, err := NewSet(records, record).page(ctx, start, r)
	for _, row := range found {
		unpacked := unpack(t.GetName(), types[0], row.Value)
		rows = append(rows, Stored{row.Key, unpacked.GetMessage(), unpacked.GetAppointment()})
	}
	return rows, next, err
}
