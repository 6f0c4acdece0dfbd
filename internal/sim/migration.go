package sim

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
)

// Saved is a checkpoint of an older game version, on its way through a migration.
type Saved struct{ checkpoint *storagepb.Checkpoint }

func (w *World) migrate(c *storagepb.Checkpoint) error {
	switch saved, current := c.GetGameVersion(), w.config.Kind.Version; {
	case saved == current:
		return nil
	case saved > current:
		return fmt.Errorf("it was saved by version %d of the game, and this is the older version %d", saved, current)
	case w.hooks.Migrate == nil:
		return fmt.Errorf("it was saved by version %d of the game, and version %d declares no OnMigrate", saved, current)
	}
	// What clients of the old version had sent, and had been shown, is of no more use.
	forgetHistory(c)
	for _, p := range c.GetPlayers() {
		p.Inputs, p.PutOff = nil, nil
	}
	if err := fault.Try(func() error { return w.hooks.Migrate(&Saved{c}) }); err != nil {
		return fmt.Errorf("the migration from version %d failed: %w", c.GetGameVersion(), err)
	}
	return nil
}

// Version returns the game version that saved the checkpoint.
func (s *Saved) Version() uint32 { return s.checkpoint.GetGameVersion() }

// RenameTable renames a table, if there is one.
func (s *Saved) RenameTable(from, to string) {
	for _, t := range s.checkpoint.GetTables() {
		if t.GetName() == from {
			t.Name = to
		}
	}
}

// DropTable removes a table, if there is one.
func (s *Saved) DropTable(name string) {
	c := s.checkpoint
	c.Tables = slices.DeleteFunc(c.Tables, func(t *storagepb.Table) bool { return t.GetName() == name })
}

// DropTimers cancels the timers, and forgets the questions, whose message is of a type.
func (s *Saved) DropTimers(name protoreflect.FullName) {
	c := s.checkpoint
	c.Timers = slices.DeleteFunc(c.Timers, func(t *storagepb.Timer) bool { return t.GetMessage().MessageName() == name })
}

// Convert replaces every stored message of one type with one of another.
func (s *Saved) Convert(from, to protoreflect.FullName, convert func([]byte) (proto.Message, error)) error {
	replace := func(value *[]byte) error {
		m, err := convert(*value)
		if err == nil {
			*value, err = wire.Marshal(nil, m)
		}
		return err
	}
	for _, t := range s.checkpoint.GetTables() {
		if t.GetType() != string(from) {
			continue
		}
		t.Type = string(to)
		for _, e := range t.GetEntities() {
			if err := replace(&e.State); err != nil {
				return fmt.Errorf("table %q, entity %d: %w", t.GetName(), uint32(e.GetSerial()), err)
			}
		}
	}
	for _, body := range s.bodies() {
		if body.MessageName() != from {
			continue
		}
		body.TypeUrl = post.TypeURL(to)
		if err := replace(&body.Value); err != nil {
			return fmt.Errorf("a waiting %s: %w", from, err)
		}
	}
	return nil
}

// bodies returns the stored messages that are not entities. Some may be nil.
func (s *Saved) bodies() []*anypb.Any {
	bodies := []*anypb.Any{s.checkpoint.GetParams()}
	for _, t := range s.checkpoint.GetTimers() {
		bodies = append(bodies, t.GetMessage())
	}
	for _, l := range s.checkpoint.GetLedger().GetOutbox() {
		bodies = append(bodies, l.GetBody(), l.GetTarget().GetParams())
	}
	return bodies
}
