package replica

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

const (
	period      = time.Second / 60
	ampleBudget = 1 << 20
)

// rig is a source and its clients, stepped by hand over a perfect link.
type rig struct {
	testing.TB
	*Source
	now     time.Time
	ticks   uint64
	clients []*rigClient
	faults  []error
}

type rigClient struct {
	Viewer
	*Copy
	deaf, mute bool // it loses every datagram; every ack

	stream, datagrams [][]byte // the messages of the last step
}

func newRig(tb testing.TB, budget int) *rig {
	return &rig{TB: tb, Source: NewSource(budget), now: time.Unix(1, 0)}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// table adds a table for messages like m, named after their type unless the config has a name.
func (r *rig) table(m proto.Message, config TableConfig) *Table {
	r.Helper()
	if config.Type = m.ProtoReflect().Type(); config.Name == "" {
		config.Name = string(config.Type.Descriptor().Name())
	}
	config.Priority = max(config.Priority, 1)
	t, err := r.NewTable(config)
	r.must(err)
	return t
}

func (r *rig) bodies() *Table { return r.table(&testpb.Body{}, TableConfig{}) }

func (r *rig) newCopy(view uint32) *Copy {
	r.Helper()
	c, err := NewCopy(&wirepb.View{Number: view, TickRate: 60, SnapshotRate: 60, InputRate: 60, Tables: r.Describe()})
	r.must(err)
	return c
}

func (r *rig) join() *rigClient {
	c := &rigClient{Copy: r.newCopy(1)}
	c.Reset(1, true)
	r.clients = append(r.clients, c)
	return c
}

func (r *rig) capture() {
	r.ticks++
	r.now = r.now.Add(period)
	r.Capture(r.ticks, func(_ *Entity, err error) { r.faults = append(r.faults, err) })
}

// step runs so many ticks, each with a snapshot and its ack.
func (r *rig) step(ticks int) {
	r.Helper()
	for range ticks {
		r.capture()
		for _, c := range r.clients {
			r.exchange(c)
		}
	}
}

func (r *rig) exchange(c *rigClient) {
	r.Helper()
	stream, datagrams := r.Snapshot(&c.Viewer, r.now)
	c.stream, c.datagrams = unframe(stream), unframe(datagrams)
	for _, message := range c.stream {
		r.must(c.ApplyChanges(message[1:]))
	}
	for _, message := range c.datagrams {
		if !c.deaf {
			r.must(c.ApplySnapshot(message[1:]))
		}
	}
	if !c.mute {
		r.must(c.Viewer.Ack(c.Copy.Ack, r.now))
	}
}

// difference describes how a copy differs from a viewer's view, or returns "".
func (r *rig) difference(v *Viewer, c *Copy) string {
	r.Helper()
	state := State{}
	for i, t := range c.Tables {
		state[t.Name] = map[uint32]proto.Message{}
		for _, e := range t.Entities {
			state[t.Name][e.ID] = r.replicated[i].Type.New().Interface()
			r.must(e.Read(state[t.Name][e.ID]))
		}
	}
	return r.Differs(v, state)
}

func (r *rig) wantConverged() {
	r.Helper()
	for i, c := range r.clients {
		if difference := r.difference(&c.Viewer, c.Copy); difference != "" {
			r.Fatalf("client %d at tick %d: %s", i, r.ticks, difference)
		}
	}
}

// held returns the client's copy of an entity, or nil.
func (c *rigClient) held(e *Entity) *CopiedEntity { return c.Tables[e.table.number].Find(e.ID()) }

// unframe returns copies of the messages in a run of frames.
func unframe(frames []byte) (messages [][]byte) {
	for r := wire.NewReader(frames); r.Len() > 0; {
		messages = append(messages, append([]byte(nil), r.Bytes(r.Varint())...))
	}
	return messages
}

func bytesIn(messages [][]byte) (size int) {
	for _, message := range messages {
		size += len(message)
	}
	return size
}

// position reads the fields x and y of any message.
func position(m proto.Message) (x, y float32, err error) {
	get := func(name protoreflect.Name) float32 {
		return float32(m.ProtoReflect().Get(m.ProtoReflect().Descriptor().Fields().ByName(name)).Float())
	}
	return get("x"), get("y"), nil
}
