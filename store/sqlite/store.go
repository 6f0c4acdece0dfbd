// Package sqlite is the embedded [store.Store]: one SQLite file, and no cgo.
// Processes on one machine may share the file, which must be on a local disk.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// Store is a [store.Store] in a SQLite database.
type Store struct {
	path    string  // absolute, with no symbolic link
	db      *sql.DB // the one connection that writes
	readers *sql.DB
	life    *driver.Life
	format  driver.Format
}

var _ store.Store = (*Store)(nil)

// Claim implements [store.Store].
func (s *Store) Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	err = s.change(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `UPDATE epochs SET latest = latest + 1 RETURNING latest`).Scan(&epoch); err != nil {
			return err
		}
		var checksum int64
		err := tx.QueryRowContext(ctx, `
			INSERT INTO records (name, owner_epoch, active, checksum, data) VALUES (?, ?, 0, 0, x'')
			ON CONFLICT (name) DO UPDATE SET owner_epoch = excluded.owner_epoch
			RETURNING checksum, data`, name, epoch).Scan(&checksum, &data)
		if err == nil {
			data, err = driver.Data(data, checksum)
		}
		return err
	})
	if err != nil {
		return 0, nil, fmt.Errorf("sqlite: claim %q: %w", name, err)
	}
	return epoch, data, nil
}

// Save implements [store.Store].
func (s *Store) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	err := record.Validate()
	if err == nil {
		err = s.change(ctx, func(tx *sql.Tx) error { return save(ctx, tx, name, epoch, record) })
	}
	if err != nil {
		return fmt.Errorf("sqlite: save %q: %w", name, err)
	}
	return nil
}

func save(ctx context.Context, tx *sql.Tx, name string, epoch uint64, record store.Record) error {
	err := fenced(tx.ExecContext(ctx, `UPDATE records SET active = ?, due = ?, checksum = ?, data = ? WHERE name = ? AND owner_epoch = ?`,
		record.Active, driver.Due(record.Due), driver.Checksum(record.Data), driver.Bytes(record.Data), name, int64(epoch)))
	if err != nil {
		return err
	}
	err = forEach(ctx, tx, record.Drop, `DELETE FROM record_rows WHERE name = ? AND key = ?`,
		func(key string) []any { return []any{name, []byte(key)} })
	if err != nil {
		return err
	}
	return forEach(ctx, tx, record.Put, `
		INSERT INTO record_rows (name, key, checksum, value) VALUES (?, ?, ?, ?)
		ON CONFLICT (name, key) DO UPDATE SET checksum = excluded.checksum, value = excluded.value`,
		func(row store.Row) []any {
			return []any{name, []byte(row.Key), driver.Checksum(row.Value), driver.Bytes(row.Value)}
		})
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string, epoch uint64) error {
	err := s.change(ctx, func(tx *sql.Tx) error {
		err := fenced(tx.ExecContext(ctx, `DELETE FROM records WHERE name = ? AND owner_epoch = ?`, name, int64(epoch)))
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM record_rows WHERE name = ?`, name)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("sqlite: delete %q: %w", name, err)
	}
	return nil
}

// Close implements [store.Store]. It releases the store's holds.
func (s *Store) Close() error {
	s.life.End()
	return errors.Join(s.readers.Close(), s.db.Close())
}

// change runs a transaction on the newest format.
func (s *Store) change(ctx context.Context, change func(*sql.Tx) error) error {
	err := s.format.Require(ctx, s.life, func(context.Context) error { return migrate(s.db, migrations()) })
	if err == nil {
		err = transact(ctx, s.db, change)
	}
	return failure(ctx, err)
}

// failure gives an error the cause that callers look for.
func failure(ctx context.Context, err error) error {
	switch {
	case resultCode(err) == sqlite3.SQLITE_CORRUPT:
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	case errors.Is(err, sql.ErrTxDone) && ctx.Err() != nil: // database/sql has rolled back
		return ctx.Err()
	}
	return err
}

// fenced turns a change that matched no row into [store.ErrFenced].
func fenced(result sql.Result, err error) error {
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return store.ErrFenced
	}
	return err
}

// forEach runs a statement once for each item.
func forEach[T any](ctx context.Context, tx *sql.Tx, items []T, statement string, args func(T) []any) error {
	if len(items) == 0 {
		return nil
	}
	prepared, err := tx.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	defer prepared.Close()
	for _, item := range items {
		if _, err := prepared.ExecContext(ctx, args(item)...); err != nil {
			return err
		}
	}
	return nil
}

func transact(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // the first error is the cause
		return err
	}
	return tx.Commit()
}
