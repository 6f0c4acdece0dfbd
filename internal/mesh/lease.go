package mesh

import (
	"context"
	"errors"
	"fmt"

	"github.com/tactus-go/tactus/store"
)

var errFenced = fmt.Errorf("%w: %w", store.ErrFenced, ErrLost)

// Lease is a node's membership as a title to its store.
type Lease struct{ Membership Membership }

// Confirm asks the registry whether the lease is still there.
func (l Lease) Confirm(ctx context.Context) error {
	err := Commit(ctx, l.Membership, Txn{})
	if errors.Is(err, ErrLost) {
		return errFenced
	}
	return err
}

// Check does not ask the registry, so that worlds are saved while it is away.
func (l Lease) Check(context.Context) error {
	if IsLost(l.Membership) {
		return errFenced
	}
	return nil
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
