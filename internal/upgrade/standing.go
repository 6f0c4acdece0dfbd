package upgrade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/store"
)

// CheckStanding fails if the checkpoint of a standing world cannot be restored. It writes nothing. It is for
// the server that is about to start those worlds: one that joins others may be older than their checkpoints.
func (b Build) CheckStanding(ctx context.Context, s Store) error {
	var failures []error
	for _, kind := range slices.Sorted(maps.Keys(b.Worlds)) {
		for _, address := range b.Worlds[kind].Standing() {
			data, err := readWhole(ctx, s, post.RecordName(post.WorldRecord, address))
			if err != nil && !errors.Is(err, store.ErrDamaged) {
				return fmt.Errorf("read the store: %w", err)
			}
			if len(data) > 0 {
				err = b.Worlds[kind].Rehearse(address.Key, data)
			}
			if err != nil {
				err = fmt.Errorf("its checkpoint cannot be restored, and is left as it is: %w", err)
				b.Log.With("world", address.String()).Error("a world failed to start", fault.Attrs(err)...)
				failures = append(failures, fmt.Errorf("world %s failed to start: %w", address, err))
			}
		}
	}
	return errors.Join(failures...)
}

func readWhole(ctx context.Context, s Store, name string) (data []byte, err error) {
	err = s.Persist(ctx, func(ctx context.Context) (err error) {
		data, err = stored.Read(ctx, s, name)
		return err
	})
	return data, err
}
