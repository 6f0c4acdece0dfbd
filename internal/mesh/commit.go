package mesh

import (
	"context"
	"errors"
	"time"
)

// CommitTimeout bounds one attempt at a change to the registry, and commitPause paces the attempts.
const CommitTimeout, commitPause = 2 * time.Second, 100 * time.Millisecond

// Commit repeats a change to the registry until its outcome is known, or ctx or the lease ends.
func Commit(ctx context.Context, m Membership, txn Txn) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, CommitTimeout)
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
