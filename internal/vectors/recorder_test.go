package vectors

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// recorder writes down a story as the real encoder tells it to the real decoder.
type recorder struct {
	t      *testing.T
	source *replica.Source
	viewer replica.Viewer
	copy   *replica.Copy
	held   replica.State
	now    time.Time
	story  story
}

func (r *recorder) table(name string, m proto.Message) *replica.Table {
	table, err := r.source.NewTable(replica.TableConfig{Name: name, Type: m.ProtoReflect().Type(), Priority: 1})
	check(r.t, err)
	return table
}

func (r *recorder) join(hasDatagrams bool) {
	view := &wirepb.View{Number: 1, TickRate: 60, SnapshotRate: 60, InputRate: 60, Tables: r.source.Describe()}
	r.viewer.Reset(view.GetNumber(), hasDatagrams)
	r.story.View = toJSON(r.t, view)
	var err error
	r.copy, err = replica.NewCopy(view)
	check(r.t, err)
}

// capture returns a tick's messages: the stream's, then the datagrams.
func (r *recorder) capture(tick uint64) (messages []octets) {
	r.now = r.now.Add(time.Millisecond)
	r.source.Capture(tick, func(_ *replica.Entity, err error) { r.t.Fatal(err) })
	stream, datagrams := r.source.Snapshot(&r.viewer, r.now)
	for _, frames := range [][]byte{stream, datagrams} {
		for reader := wire.NewReader(frames); reader.Len() > 0; {
			messages = append(messages, append(octets{}, reader.Bytes(reader.Varint())...))
		}
	}
	return messages
}

func (r *recorder) deliver(note string, messages ...octets) {
	for _, message := range messages {
		s, held, err := apply(r.t, r.copy, message)
		check(r.t, err)
		s.Note = note
		r.story.Steps, r.held = append(r.story.Steps, s), held
	}
}

// tick delivers and acknowledges all of a tick, after which the client must hold what the server does.
func (r *recorder) tick(tick uint64, note string) {
	r.deliver(note, r.capture(tick)...)
	check(r.t, r.viewer.Ack(r.copy.Ack, r.now))
	if difference := r.source.Differs(&r.viewer, r.held); difference != "" {
		r.t.Fatalf("%s: %s", note, difference)
	}
}

// draws adds to the last step what the first entity must look like at a tick.
func (r *recorder) draws(tick float64, floats ...float64) {
	last := &r.story.Steps[len(r.story.Steps)-1]
	last.Drawn = append(last.Drawn, drawn{Tick: tick, Floats: floats})
}
