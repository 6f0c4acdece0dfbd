package mesh

import (
	"context"
	"errors"
	"time"

	"github.com/tactus-go/tactus/internal/patience"
)

// commitPause paces the attempts at a change to the registry.
const commitPause = 100 * time.Millisecond

// Commit repeats a change to the registry until its outcome is known, or ctx or the stay ends.
func Commit(ctx context.Context, m Membership, txn Txn) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, patience.Commit)
		err := m.Commit(attempt, txn)
		if cancel(); err == nil || errors.Is(err, ErrLost) {
			return err
		}
		select {
		case <-time.After(commitPause):
		case <-ctx.Done():
			return err
		}
	}
}
