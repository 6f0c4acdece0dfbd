// Package keeper does a world's tasks in the store. Its functions block.
package keeper

import (
	"context"
	"errors"
	"slices"

	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/store"
)

// Keeper is a node's store.
type Keeper struct {
	Store store.Store
	// Persist repeats a use of the store while it fails for a cause that may pass.
	Persist func(context.Context, func(context.Context) error) error
}

// Sweep returns the names of the records whose owners must run, sorted. It waits as Load does.
//
// A world's record counts from its claim on. Otherwise a successor that came between that and the
// first save would not know of the world, whose letters would bounce while its checkpoint could still land.
func (k Keeper) Sweep(ctx context.Context) (names []string, err error) {
	err = k.Persist(ctx, func(ctx context.Context) error {
		active, err := k.Store.Active(ctx)
		if err != nil {
			return err
		}
		worlds, err := k.Store.List(ctx, store.Prefix(post.WorldRecord+"/"))
		names = slices.Concat(active, worlds)
		return err
	})
	slices.Sort(names)
	return slices.Compact(names), err
}

// Load waits for the store as long as that takes, or until ctx ends.
func (k Keeper) Load(ctx context.Context, task host.Load) (l host.Loaded) {
	var data []byte
	l.Err = k.Persist(ctx, func(ctx context.Context) (err error) {
		l.Epoch, data, l.Parts, err = stored.Claim(ctx, k.Store, post.RecordName(post.WorldRecord, task.World.Address))
		return err
	})
	switch {
	case errors.Is(l.Err, store.ErrDamaged):
	case l.Err != nil:
		l.Err = host.ErrUnloaded
	case len(data) > 0:
		l.Checkpoint = new(storagepb.Checkpoint)
		l.Err = seal.Decode(data, l.Checkpoint)
	case !task.Standing:
		// While the empty record stays, every sweep takes it for a world to restore.
		_ = k.Persist(ctx, func(context.Context) error { return k.Write(host.Write{World: task.World, Epoch: l.Epoch}).Err })
	}
	return l
}

// Write gives up after [patience.Store].
func (k Keeper) Write(w host.Write) host.Written {
	ctx, cancel := context.WithTimeout(context.Background(), patience.Store)
	defer cancel()
	name := post.RecordName(post.WorldRecord, w.World.Address)
	if w.Checkpoint == nil {
		return host.Written{Write: w, Err: k.delete(ctx, name, w.Epoch)}
	}
	if w.Epoch == 0 {
		if err := k.claim(ctx, name, &w); err != nil {
			return host.Written{Write: w, Err: err}
		}
	}
	record := store.Record{Active: true, Put: slices.Clone(w.Replaced), Drop: slices.Clone(w.Stale)}
	size, err := w.Update.Encode(&record, w.Checkpoint)
	if err == nil {
		err = k.Store.Save(ctx, name, w.Epoch, record)
	}
	return host.Written{Write: w, Size: size, Err: err}
}

// delete tells a record that an earlier attempt has deleted from one that a successor has claimed.
func (k Keeper) delete(ctx context.Context, name string, epoch uint64) error {
	refusal := k.Store.Delete(ctx, name, epoch)
	if !errors.Is(refusal, store.ErrFenced) {
		return refusal
	}
	epoch, _, err := k.Store.Read(ctx, name)
	if err == nil && epoch != 0 {
		return refusal
	}
	return err
}

// claim comes before a world's first save on this node. If it succeeds, it completes the write.
func (k Keeper) claim(ctx context.Context, name string, w *host.Write) error {
	epoch, data, err := k.Store.Claim(ctx, name)
	if err != nil {
		return err
	}
	if len(data) > 0 && !w.Inherited { // the key was another world's
		return store.ErrFenced
	}
	data, keys, err := stored.Salvage(ctx, k.Store, name, data)
	if err != nil {
		return err
	}
	// The node that the world came from may have migrated it, and never saved that.
	w.Epoch, w.Stale, w.Replaced = epoch, keys, append(sim.Replaced(data, w.Checkpoint.GetGameVersion()), w.Replaced...)
	return nil
}
