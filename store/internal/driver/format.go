package driver

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/singleflight"
)

// Format remembers that a database has the newest format, and brings it there on demand.
type Format struct {
	// Newest is set once the database is known to have the newest format.
	Newest    atomic.Bool
	migration singleflight.Group
}

// Require calls migrate, unless the format is known to be the newest. Callers share one migration,
// which outlasts their deadlines: one that is slower than a save may be must still come to an end.
func (f *Format) Require(ctx context.Context, life *Life, migrate func(context.Context) error) error {
	if ctx.Err() != nil || f.Newest.Load() {
		return ctx.Err()
	}
	done := f.migration.DoChan("", func() (any, error) {
		err := migrate(life.ctx)
		if err == nil {
			f.Newest.Store(true)
		}
		return nil, err
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}
