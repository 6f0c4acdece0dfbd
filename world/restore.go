package world

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/shape"
	"github.com/tactus-go/tactus/internal/sim"
)

// OnRestore declares what happens, in place of Start, when the world has been filled
// from a checkpoint. It rebuilds the game's caches. A replay runs it too, whenever it
// seeks, so it must leave the world's state as it is. An error fails the restore.
func (w *World) OnRestore(restore func() error) {
	h := w.core().Hooks()
	w.hook("OnRestore", restore == nil, h.Restore != nil, func() { h.Restore = restore })
}

// OnMigrate declares how a checkpoint of an older [Config.Version] is brought up to
// date before it is restored. An error fails the restore, and the checkpoint stays as it was.
//
// Adding a table, and whatever change to a message protobuf reads rightly, need no migration. After any other change
// to a message, and for a standing world, the server tries the hook before it starts, so it should change only the checkpoint.
func (w *World) OnMigrate(migrate func(*Saved) error) {
	h := w.core().Hooks()
	w.hook("OnMigrate", migrate == nil, h.Migrate != nil, func() {
		h.Migrate = func(s *sim.Saved) error { return migrate((*Saved)(s)) }
	})
}

// Saved is a checkpoint in a migration.
type Saved sim.Saved

func (s *Saved) core() *sim.Saved { return (*sim.Saved)(s) }

// Version returns the version of the game that saved it.
func (s *Saved) Version() uint32 { return s.core().Version() }

// RenameTable renames a table, or a single or per-player message, if the checkpoint has it.
func (s *Saved) RenameTable(from, to string) { s.core().RenameTable(from, to) }

// DropTable removes a table, or a single or per-player message, if the checkpoint has it.
func (s *Saved) DropTable(name string) { s.core().DropTable(name) }

// DropTimers cancels the timers whose message has a full name, such as "game.v1.Respawn".
func (s *Saved) DropTimers(name string) { s.core().DropTimers(protoreflect.FullName(name)) }

// Convert replaces each message of type Old in the checkpoint: entities, timers, parameters and
// durable messages. New may be the same type. It fails if Old would misread a field as it was saved.
func Convert[Old, New proto.Message](s *Saved, convert func(Old) (New, error)) error {
	return s.core().Convert(shape.Converted(post.TypeOf[Old](), post.TypeOf[New](), convert))
}

// Renamed says that the messages saved under a full name, such as "game.v1.Unit", are now of type T.
// It fails if T would misread a field as it was saved.
func Renamed[T proto.Message](s *Saved, oldName string) error {
	return s.core().Convert(shape.Renamed(oldName, post.TypeOf[T]()))
}
