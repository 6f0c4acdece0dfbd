package replica

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
)

// wantHeld fails unless the owner's copy of an entity equals the live message, captured or not.
func (r *rig) wantHeld(c *rigClient, e *Entity, after string) {
	r.Helper()
	got := e.Message.ProtoReflect().New().Interface()
	r.must(c.held(e).Read(got))
	if difference := Difference(Project(e.Message, wire.ForOwner), got, "on the server", "on the client"); difference != "" {
		r.Errorf("after %s: %s", after, difference)
	}
}

func TestNoChangeEscapesTheShadow(t *testing.T) {
	type thing = testpb.Everything
	for name, steps := range map[string][]func(*thing){
		"a number":       {func(m *thing) { m.Big = 1 }, func(m *thing) { m.Big = 0 }},
		"the last field": {func(m *thing) { m.Hand = "a" }, func(m *thing) { m.Cards = []string{"a"} }, func(m *thing) { m.Cards[0] = "b" }},
		"a string":       {func(m *thing) { m.Text = strings.Repeat("a", 2) }, func(m *thing) { m.Text = m.Text[:1] }},
		"bytes":          {func(m *thing) { m.Blob = []byte{1} }, func(m *thing) { m.Blob[0] = 2 }, func(m *thing) { m.Blob = nil }},
		"an optional":    {func(m *thing) { m.Maybe = new(int32) }, func(m *thing) { *m.Maybe = 2 }},
		"a nested one":   {func(m *thing) { m.Item = &testpb.Item{} }, func(m *thing) { m.Item.Weight = 2 }},
		"a list":         {func(m *thing) { m.Items = []*testpb.Item{{}} }, func(m *thing) { m.Items[0].Name = "a" }},
		"a map":          {func(m *thing) { m.Bag = map[string]*testpb.Item{} }, func(m *thing) { m.Bag["a"] = &testpb.Item{} }},
		"a reset":        {func(m *thing) { m.Flag = true }, func(m *thing) { m.Reset() }},
		"a oneof": {
			func(m *thing) { m.Choice = &testpb.Everything_Count{} },
			func(m *thing) { m.Choice.(*testpb.Everything_Count).Count = 2 },
			func(m *thing) { m.Choice = &testpb.Everything_Label{} },
		},
	} {
		r, m := newRig(t, ampleBudget), &thing{}
		e := r.table(m, TableConfig{}).Spawn(m)
		c := r.join()
		c.SetAvatar(e)
		if r.step(2); !e.shadow.matches(e.table.shape.goType.Size()) {
			t.Fatal("a flat entity at rest does not take the shortcut")
		}
		for _, change := range steps {
			change(m)
			r.step(2)
			r.wantHeld(c, e, "a change to "+name)
		}
	}
}

func TestFloatsThatAreRewrittenInPlaceAreAsIfMarshalled(t *testing.T) {
	r, m, random := newRig(t, ampleBudget), &testpb.Body{}, rand.New(rand.NewPCG(1, 2))
	e := r.table(m, TableConfig{}).Spawn(m)
	c := r.join()
	c.SetAvatar(e)
	r.join()
	values := []float32{0, float32(math.Copysign(0, -1)), 1e-9, 1, 2, 3, 1999}
	shortcuts := 0
	for range 500 {
		for _, f := range []*float32{&m.X, &m.Y, &m.Heading} {
			if random.IntN(2) == 0 {
				*f = values[random.IntN(len(values))]
			}
		}
		if random.IntN(5) == 0 {
			m.Hp = random.Uint32N(300)
		}
		r.marshalled = nil
		r.step(1)
		if r.marshalled == nil && e.changed[owner] == r.tick {
			shortcuts++
		}
		want, err := proto.Marshal(m)
		if r.must(err); !bytes.Equal(e.encoded, want) {
			t.Fatalf("%v is held as %x, want %x", m, e.encoded, want)
		}
		r.wantHeld(c, e, "a move")
		r.wantConverged()
	}
	if shortcuts < 100 {
		t.Errorf("only %d changes were found without marshalling", shortcuts)
	}
}

func TestADynamicMessageIsReplicatedAndRewound(t *testing.T) {
	r, m := newRig(t, ampleBudget), dynamicpb.NewMessage(new(testpb.Body).ProtoReflect().Descriptor())
	e, x := r.table(m, TableConfig{Rewind: 10}).Spawn(m), m.Descriptor().Fields().ByName("x")
	c := r.join()
	c.SetAvatar(e)
	r.join()
	for _, v := range []float32{10, 20, 30} {
		m.Set(x, protoreflect.ValueOfFloat32(v))
		r.step(1)
		r.wantHeld(c, e, "a change")
		r.wantConverged()
	}
	if got := e.At(1.5).ProtoReflect().Get(x).Float(); got != 15 {
		t.Errorf("halfway from 10 to 20 it is at %v", got)
	}
}

func TestUnknownFieldsAreLeftOut(t *testing.T) {
	r, body := newRig(t, ampleBudget), &testpb.Body{}
	e := r.table(body, TableConfig{Rewind: 10}).Spawn(body)
	c := r.join()
	c.SetAvatar(e)
	for name, unknown := range map[string][]byte{
		"a float's number on a varint": protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), 1),
		"a string's number on a float": protowire.AppendFixed32(protowire.AppendTag(nil, 5, protowire.Fixed32Type), 99),
		"damage":                       {0xff},
	} {
		body.ProtoReflect().SetUnknown(unknown)
		body.Hp++
		r.step(1)
		r.wantHeld(c, e, name)
		if past := e.At(float64(r.ticks)); !proto.Equal(past, &testpb.Body{Hp: body.Hp}) {
			t.Errorf("after %s, its history has %v", name, past)
		}
	}
}

func TestAnEntityThatCannotBeEncodedStopsNoOther(t *testing.T) {
	for want, spoil := range map[string]func(*testpb.Body){
		"the limit is 1048576":   func(b *testpb.Body) { b.Cargo = make([]byte, maxEntity) },
		"it stands on no ground": func(b *testpb.Body) { b.Team = 1 },
	} {
		r, spoiled, unborn, sound := newRig(t, ampleBudget), &testpb.Body{Hp: 1}, &testpb.Body{}, &testpb.Body{}
		bodies := r.table(sound, TableConfig{Position: func(m proto.Message) (x, y float32, err error) {
			if m.(*testpb.Body).Team == 1 {
				err = errors.New("it stands on no ground")
			}
			return 0, 0, err
		}})
		e, c := bodies.Spawn(spoiled), r.join()
		other := bodies.Spawn(sound)
		r.step(1)

		spoil(spoiled)
		spoil(unborn)
		late := bodies.Spawn(unborn)
		spoiled.Hp, sound.Hp = 2, 2
		r.step(1)
		if len(r.faults) != 2 || !strings.Contains(r.faults[0].Error(), want) {
			t.Errorf("the faults are %v, want two with %q", r.faults, want)
		}
		if c.held(e).Tick != 1 || c.held(late) != nil {
			t.Errorf("%s: the client was sent a spoiled entity", want)
		}
		r.wantHeld(c, other, want)

		*spoiled, *unborn = testpb.Body{Hp: 3}, testpb.Body{Hp: 3}
		r.step(1)
		r.wantHeld(c, e, "mending")
		r.wantHeld(c, late, "mending")
	}
}

func TestANewOwnerGetsNothingFromBeforeTheHandover(t *testing.T) {
	for _, visibility := range []Visibility{Public, OwnerOnly} {
		r, body := newRig(t, ampleBudget), &testpb.Body{Hand: "ace"}
		e := r.table(body, TableConfig{Visibility: visibility}).Spawn(body)
		ann, bob := r.join(), r.join()
		e.SetOwner(&ann.Viewer)
		r.step(1)

		body.Hand, body.Cargo = "", make([]byte, maxEntity)
		e.SetOwner(&bob.Viewer)
		if r.step(1); bob.held(e) != nil {
			t.Error("the new owner holds the entity, though it cannot be encoded")
		}
		body.Cargo = nil
		r.step(1)
		r.wantHeld(bob, e, "mending")
	}
}

func BenchmarkFindingChanges(b *testing.B) {
	const count = 1000
	run := func(name string, each func(r *rig, e *Entity), capture bool) {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, ampleBudget)
			bodies := r.bodies()
			for range count {
				bodies.Spawn(&testpb.Body{X: 1, Y: 2, Heading: 3, Hp: 100, Name: "Ann", Team: 1})
			}
			r.capture()
			b.ReportAllocs()
			for b.Loop() {
				for i := 0; each != nil && i < count; i++ {
					each(r, bodies.entities[i])
				}
				if capture {
					r.capture()
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/entity")
		})
	}
	run("unchanged", nil, true)
	run("changed", func(_ *rig, e *Entity) { e.Message.(*testpb.Body).Hp++ }, true)
	run("marshalling alone", func(r *rig, e *Entity) {
		r.marshalled, _ = proto.MarshalOptions{Deterministic: true}.MarshalAppend(r.marshalled[:0], e.Message)
	}, false)
}
