// Package store defines where a server keeps the checkpoints of its worlds and
// the state of its services. Package store/sqlite is the embedded implementation.
package store

import (
	"context"
	"errors"
)

// ErrFenced means that a record has been claimed again, or deleted, since the given epoch.
var ErrFenced = errors.New("store: the record has a newer owner")

// Store holds one record for each name. Only a record's latest claimant can change
// it, so two servers that both believe they run a world cannot both save it.
//
// Its methods may be called from many goroutines at once. A change is atomic, and
// has reached stable storage when its call returns nil.
type Store interface {
	// Claim makes the caller a record's owner, and creates it, without data and not
	// active, if need be. The epoch is higher than any that the name has had before.
	Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error)
	// Save replaces a record, or fails with [ErrFenced].
	Save(ctx context.Context, name string, epoch uint64, record Record) error
	// Delete removes a record, or fails with [ErrFenced].
	Delete(ctx context.Context, name string, epoch uint64) error
	// Active returns the names of the active records, sorted.
	Active(ctx context.Context) ([]string, error)
	// Close releases the store.
	Close() error
}

// Record is what a world or a service saves.
type Record struct {
	Data []byte
	// Active marks a record whose owner must be started again with the server.
	Active bool
}
