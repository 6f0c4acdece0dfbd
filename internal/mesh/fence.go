package mesh

import (
	"context"
	"errors"
	"fmt"

	"github.com/tactus-go/tactus/store"
)

// Fence returns a store that only a node with a lease can claim records in.
func Fence(s store.Store, m Membership) store.Store { return fence{s, m} }

type fence struct {
	store.Store
	membership Membership
}

// Claim checks the lease beforehand, so as not to disturb a successor, and afterwards,
// since a node can be paused in between: a lease that is still there has had no successor.
func (f fence) Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	if err = f.checkLease(ctx); err == nil {
		epoch, data, err = f.Store.Claim(ctx, name)
	}
	if err == nil {
		err = f.checkLease(ctx)
	}
	if err != nil {
		return 0, nil, err
	}
	return epoch, data, nil
}

func (f fence) checkLease(ctx context.Context) error {
	err := Commit(ctx, f.membership, Txn{})
	if errors.Is(err, ErrLost) {
		return errFenced
	}
	return err
}

var errFenced = fmt.Errorf("%w: %w", store.ErrFenced, ErrLost)

// Save does not ask the registry, so that worlds are saved while it is away. The epoch keeps it safe.
func (f fence) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	if IsLost(f.membership) {
		return errFenced
	}
	return f.Store.Save(ctx, name, epoch, record)
}

func (f fence) Delete(ctx context.Context, name string, epoch uint64) error {
	if IsLost(f.membership) {
		return errFenced
	}
	return f.Store.Delete(ctx, name, epoch)
}

// IsLost reports whether a node knows that it has no lease.
func IsLost(m Membership) bool {
	select {
	case <-m.Lost():
		return true
	default:
		return false
	}
}
