package custody

import (
	"context"
	"errors"

	"github.com/tactus-go/tactus/store"
)

// Title is a node's right to change its store. Once it is gone, its methods fail with [store.ErrFenced].
type Title interface {
	// Confirm succeeds only if the title had no successor when it was called.
	Confirm(context.Context) error
	// Check may go by what the node knows.
	Check(context.Context) error
}

// Fence returns a store that only the holder of a title can change.
func Fence(s store.Store, title Title) store.Store { return fence{s, title} }

type fence struct {
	store.Store
	title Title
}

// Claim confirms the title beforehand, so as not to disturb a successor, and afterwards, since a node can be paused in between.
func (f fence) Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	if err = f.title.Confirm(ctx); err == nil {
		epoch, data, err = f.Store.Claim(ctx, name)
	}
	if err == nil {
		err = f.title.Confirm(ctx)
	}
	if err != nil {
		return 0, nil, err
	}
	return epoch, data, nil
}

func (f fence) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	return f.asOwner(ctx, func() error { return f.Store.Save(ctx, name, epoch, record) })
}

func (f fence) Delete(ctx context.Context, name string, epoch uint64) error {
	return f.asOwner(ctx, func() error { return f.Store.Delete(ctx, name, epoch) })
}

// asOwner changes nothing without the title, not even a record that the successor has yet
// to claim. If the node is paused after the check, the epoch keeps the change safe.
func (f fence) asOwner(ctx context.Context, change func() error) error {
	if err := f.title.Check(ctx); err != nil {
		return err
	}
	err := change()
	if !errors.Is(err, store.ErrFenced) {
		return err
	}
	if cause := f.title.Check(ctx); errors.Is(cause, store.ErrFenced) {
		return cause
	}
	return err
}
