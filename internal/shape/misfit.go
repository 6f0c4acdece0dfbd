package shape

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// MisfitError names a field that would be misread.
type MisfitError struct {
	Field protoreflect.FullName
	// Change completes a sentence that starts with the field.
	Change string
}

func (e *MisfitError) Error() string {
	return fmt.Sprintf("field %s %s, so it would be misread", e.Field, e.Change)
}

// misfit names the key or the value of a map by the map's own field.
func misfit(field protoreflect.FieldDescriptor, format string, args ...any) error {
	e := &MisfitError{Field: field.FullName(), Change: fmt.Sprintf(format, args...)}
	entry := field.ContainingMessage()
	if !entry.IsMapEntry() {
		return e
	}
	if owner, ok := entry.Parent().(protoreflect.MessageDescriptor); ok {
		for i := range owner.Fields().Len() {
			if f := owner.Fields().Get(i); f.Message() == entry {
				e.Field, e.Change = f.FullName(), fmt.Sprintf("has a %s that %s", field.Name(), e.Change)
			}
		}
	}
	return e
}
