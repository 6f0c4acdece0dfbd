package tactus

import (
	"context"
	"fmt"

	"github.com/tactus-go/tactus/internal/custody"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/upgrade"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// checkStore runs a check that may refuse the build. It comes before the first write, which may change the store's format.
func (s *Server) checkStore(ctx context.Context, check func(context.Context, upgrade.Store) error) error {
	if s.plan.Store == nil {
		return nil
	}
	records := custody.New(s.plan.Store, nil, s.config.Log, s.counters)
	defer records.Release()
	return check(ctx, upgrade.Store{Store: records, Persist: records.Persist})
}

// Undo says which migrations [UndoMigrations] takes back.
type Undo struct {
	// Kind is a kind of world or service, by its name in the store. Without a Key, all its records are meant.
	Kind, Key string
	// Version is the Config.Version of the build that is to read them.
	Version uint32
	// Force also takes back a record that has sent or taken durable messages since its migration. None of them
	// is delivered again, so the record has again what it had sent, and no longer has what it had taken.
	Force bool
}

// Undone is what has become of one record of a newer version.
type Undone struct {
	Address world.Address
	// DurableMessages is how many it has sent or taken since its migration.
	DurableMessages uint64
	// Refusal says why it is left as it is. It is nil if the record was taken back.
	Refusal error
}

// UndoMigrations puts back the records that migrations have replaced, and so loses what has happened
// to them since. It fails while a server uses the store. Each record is changed atomically,
// so after an error it may be called again. The command in cmd/undo calls it.
func UndoMigrations(ctx context.Context, records store.Store, undo Undo) (all []Undone, err error) {
	run := upgrade.Undo{Selection: upgrade.Selection{Kind: undo.Kind, Key: undo.Key}, Version: undo.Version, Force: undo.Force}
	err = run.Run(ctx, records, func(address post.Address, dealings uint64, refusal error) {
		all = append(all, Undone{Address: world.Address(address), DurableMessages: dealings, Refusal: refusal})
	})
	if err != nil {
		return all, fmt.Errorf("tactus: %w", err)
	}
	return all, nil
}

// ForgetMigrations frees what the migrations of a kind's records, or of the one with a key, have replaced. They can
// no longer be undone. It returns how many records had any, and fails while a server uses the store.
func ForgetMigrations(ctx context.Context, records store.Store, kind, key string) (int, error) {
	count, err := upgrade.Forget(ctx, records, upgrade.Selection{Kind: kind, Key: key})
	if err != nil {
		return count, fmt.Errorf("tactus: %w", err)
	}
	return count, nil
}
