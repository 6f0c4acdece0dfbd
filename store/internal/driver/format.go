package driver

import (
	"context"
	"sync/atomic"
)

// Format remembers that a database has the newest format, and brings it there on demand.
type Format struct {
	// Newest is set once the database is known to have the newest format.
	Newest    atomic.Bool
	migration Task
}

// Require calls migrate, unless the format is known to be the newest.
// A migration that takes longer than ctx allows goes on, for a later call to find.
func (f *Format) Require(ctx context.Context, life *Life, migrate func(context.Context) error) error {
	if ctx.Err() != nil || f.Newest.Load() {
		return ctx.Err()
	}
	return f.migration.Do(ctx, life, func(ctx context.Context) error {
		err := migrate(ctx)
		if err == nil {
			f.Newest.Store(true)
		}
		return err
	})
}
