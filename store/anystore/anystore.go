// Package anystore opens the store that a flag or a setting names. It links both drivers:
// a program that needs only one imports store/sqlite or store/postgres instead.
package anystore

import (
	"context"
	"strings"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
	"github.com/tactus-go/tactus/store/postgres"
	"github.com/tactus-go/tactus/store/sqlite"
)

// Open opens a PostgreSQL database by its postgres:// URL, or a SQLite file by its path.
func Open(ctx context.Context, location string) (store.Store, error) {
	location = strings.TrimSpace(location)
	if driver.IsURL(location) {
		return opened(postgres.Open(ctx, location))
	}
	return opened(sqlite.Open(location))
}

// opened keeps a nil pointer out of the interface.
func opened(s store.Store, err error) (store.Store, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}
