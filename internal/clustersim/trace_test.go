package clustersim

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// noteEvent leaves out what is routine.
func (s *simulation) noteEvent(a *actor, e event.Event) {
	switch e := e.(type) {
	case *host.Tick, event.Wake, event.Welcomed:
	case directory.Changes:
		s.note(a.node.id, "sees revision %d", e.Revision)
	default:
		if s.traced {
			s.note(a.node.id, "%s gets %s", strings.TrimPrefix(a.self.Address.String(), "/"), cmp.Or(describe(s, e), fmt.Sprintf("%T", e)))
		}
	}
}

// describe returns a value in few words, without pointers. It returns "" for a zero value, or unless the run is traced.
func describe(s *simulation, value any) string {
	v := reflect.ValueOf(value)
	if !s.traced || !v.IsValid() || v.IsZero() {
		return ""
	}
	switch value := value.(type) {
	case *event.Actor:
		return value.Address.String()
	case *conn:
		return fmt.Sprintf("%s#%d", value.client.id, value.number)
	case *link.Channel, *storagepb.Checkpoint, []byte:
		return "…"
	case *storagepb.Address:
		return post.AddressOf(value).String()
	case *post.Letter:
		return describeLetter(value)
	case *wirepb.Control:
		return strings.Join(strings.Fields(prototext.MarshalOptions{}.Format(value)), " ")
	case error:
		return value.Error()
	case proto.Message:
	case fmt.Stringer:
		return value.String()
	}
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
		return describeOther(s, v)
	}
	var fields []string
	for field, value := range v.Fields() {
		if !field.IsExported() {
			continue
		}
		if text := describe(s, value.Interface()); text != "" {
			fields = append(fields, field.Name+":"+text)
		}
	}
	if name := v.Type().Name(); strings.Contains(name, "_") && len(fields) == 1 { // a oneof
		return fields[0]
	}
	return v.Type().Name() + "{" + strings.Join(fields, " ") + "}"
}

func describeOther(s *simulation, v reflect.Value) string {
	if v.Kind() != reflect.Slice {
		return fmt.Sprint(v)
	}
	var items []string
	for _, item := range v.Seq2() {
		items = append(items, describe(s, item.Interface()))
	}
	return fmt.Sprint(items)
}

func describeLetter(l *post.Letter) string {
	if note := new(testpb.Note); l.GetBody().UnmarshalTo(note) == nil {
		return fmt.Sprintf("letter %d of %s", note.GetNumber(), note.GetText())
	}
	kind := strings.ToLower(strings.TrimPrefix(l.GetKind().String(), "LETTER_KIND_"))
	return fmt.Sprintf("%s %s from %s to %s %s", kind, l.GetId()[min(12, len(l.GetId())):], post.AddressOf(l.GetFrom()), post.AddressOf(l.GetTo()), l.GetRefusal().GetCode())
}
