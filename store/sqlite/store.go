// Package sqlite is the embedded [store.Store]: one SQLite file, and no cgo.
// Processes on one machine may share the file, which must be on a local disk.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/tactus-go/tactus/store"
)

// Store is a [store.Store] in a SQLite database.
type Store struct {
	db *sql.DB
}

var _ store.Store = (*Store)(nil)

// Claim implements [store.Store]. If the record's data is damaged, it fails and changes nothing.
func (s *Store) Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	err = transact(ctx, s.db, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `UPDATE epochs SET latest = latest + 1 RETURNING latest`).Scan(&epoch); err != nil {
			return err
		}
		var checksum uint32
		err := tx.QueryRowContext(ctx, `
			INSERT INTO records (name, epoch, active, checksum, data) VALUES (?, ?, 0, 0, x'')
			ON CONFLICT (name) DO UPDATE SET epoch = excluded.epoch
			RETURNING checksum, data`, name, epoch).Scan(&checksum, &data)
		if err == nil && crc32.ChecksumIEEE(data) != checksum {
			return errors.New("the record is damaged: its data does not match its checksum")
		}
		return err
	})
	if err != nil {
		return 0, nil, fmt.Errorf("sqlite: claim %q: %w", name, err)
	}
	if len(data) == 0 {
		data = nil
	}
	return epoch, data, nil
}

// Save implements [store.Store].
func (s *Store) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	// The driver binds a nil slice as NULL.
	err := fenced(s.db.ExecContext(ctx, `
		UPDATE records SET active = ?, checksum = ?, data = coalesce(?, x'') WHERE name = ? AND epoch = ?`,
		record.Active, crc32.ChecksumIEEE(record.Data), record.Data, name, int64(epoch)))
	if err != nil {
		return fmt.Errorf("sqlite: save %q: %w", name, err)
	}
	return nil
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string, epoch uint64) error {
	err := fenced(s.db.ExecContext(ctx, `DELETE FROM records WHERE name = ? AND epoch = ?`, name, int64(epoch)))
	if err != nil {
		return fmt.Errorf("sqlite: delete %q: %w", name, err)
	}
	return nil
}

// Active implements [store.Store].
func (s *Store) Active(ctx context.Context) ([]string, error) {
	names, err := s.activeNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("sqlite: list the active records: %w", err)
	}
	return names, nil
}

func (s *Store) activeNames(ctx context.Context) ([]string, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT name FROM records WHERE active ORDER BY name`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var names []string
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, rows.Err()
}

// Close implements [store.Store].
func (s *Store) Close() error { return s.db.Close() }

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
