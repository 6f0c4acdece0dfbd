package replica

import (
	"errors"
	"strings"
	"testing"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

func wantProtocolError(t *testing.T, err error, cause string) {
	t.Helper()
	if e, ok := errors.AsType[*session.Error](err); !ok || e.Code != session.ProtocolError || !strings.Contains(e.Reason, cause) {
		t.Errorf("got %v, want a protocol error with %q", err, cause)
	}
}

func TestAMalformedSnapshotNamesTheCause(t *testing.T) {
	r := newRig(t, ampleBudget)
	r.table(&testpb.Note{}, TableConfig{})
	const id = 1 << flagBits
	for cause, entry := range map[string][]byte{
		"unknown table":    {id | hasTable, 1 << roleBits},
		"or role":          {id | hasTable, 3},
		"unknown field":    {id | hasMask, 4},
		"before the first": {id | hasAge, 6},
		"cut short":        {id | hasMask, 2, 9, 'a'},
		"does not hold":    {id | hasAge, 1},
	} {
		wantProtocolError(t, r.newCopy(1).ApplyChanges(append([]byte{5, 0, 0}, entry...)), cause)
	}
	wantProtocolError(t, r.newCopy(1).ApplySnapshot([]byte{1, 1, 5, 0, id}), "whole entity")
}

func TestAMalformedViewNamesTheCause(t *testing.T) {
	with := func(fields ...*wirepb.Field) *wirepb.View {
		return &wirepb.View{TickRate: 1, SnapshotRate: 1, InputRate: 1, Tables: []*wirepb.Table{{Fields: fields}}}
	}
	for cause, view := range map[string]*wirepb.View{
		"a rate is 0":           {},
		"a rate is 2000000000":  {TickRate: 1, SnapshotRate: 1, InputRate: 2e9},
		"too many fields":       with(make([]*wirepb.Field, 65)...),
		"out of range":          with(&wirepb.Field{}),
		"encoding 9 is unknown": with(&wirepb.Field{Number: 1, Encoding: 9}),
		"from 2 to 32":          with(&wirepb.Field{Number: 1, Encoding: wirepb.Encoding_ENCODING_FLOAT, Bits: 64}),
	} {
		_, err := NewCopy(view)
		wantProtocolError(t, err, cause)
	}
}

// FuzzSnapshots applies a changes frame and two datagrams, and reads whatever they leave.
func FuzzSnapshots(f *testing.F) {
	r, thing, body := newRig(f, ampleBudget), &testpb.Everything{Items: []*testpb.Item{{Name: "axe"}}}, &testpb.Body{}
	e, mine := r.table(thing, TableConfig{}).Spawn(thing), r.bodies().Spawn(body)
	squad := &testpb.Squad{At: &testpb.Point{X: 1}, Tiles: make([]int32, 30)}
	r.table(squad, TableConfig{}).Spawn(squad)
	c := r.join()
	c.SetAvatar(mine)
	r.step(1)
	enter := c.stream[0][1:]
	thing.X, thing.Choice, body.Hand = 5, &testpb.Everything_Label{Label: "a"}, "ace"
	squad.Tiles, squad.Fuel = append(squad.Tiles, 1), new(float32(2))
	r.step(1)
	change := c.datagrams[0][1:]
	e.Teleport()
	r.step(1)
	f.Add(enter, change, c.datagrams[0][1:])
	f.Add(enter[:len(enter)/2], c.datagrams[0][1:], change)

	f.Fuzz(func(t *testing.T, changes, first, second []byte) {
		c := (&rig{TB: t, Source: r.Source}).newCopy(1)
		readAll := func(err error) {
			for i, table := range c.Tables {
				floats := table.Floats(r.replicated[i].Type.Descriptor())
				table.Record()
				for _, e := range table.Entities {
					m := r.replicated[i].Type.New().Interface()
					err = errors.Join(err, e.ReadChanges(m))
					history := new(History)
					history.Take(&CopiedEntity{table: table, untaken: e.untaken})
					history.At(float64(c.Tick)-0.5, r.replicated[i].Type, floats)
					c.Gaps([]*History{history}, wire.Moment(c.Tick*wire.MomentsPerTick-1), c.Heard())
					if table.Find(e.ID) != e {
						t.Fatalf("entity %d is out of order", e.ID)
					}
				}
			}
			if err != nil {
				wantProtocolError(t, err, "Malformed snapshot")
			}
		}
		readAll(c.ApplyChanges(changes))
		readAll(c.ApplySnapshot(first))
		readAll(c.ApplySnapshot(second))
	})
}
