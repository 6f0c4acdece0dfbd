package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// A hold is an open read transaction on a second, tiny database, which names the holders' group.
// Readers share the operating system's lock on that file, and nobody can write another group
// into it while one is left. SQLite makes this work on every system, and within one process.
const holdSuffix = "-hold"

// Hold implements [store.Store]. It keeps a file beside the database, whose name ends in -hold.
func (s *Store) Hold(ctx context.Context, group string) (store.Hold, error) {
	hold, err := s.hold(ctx, group)
	if err != nil {
		return nil, fmt.Errorf("sqlite: hold %s: %w", s.path, err)
	}
	return hold, nil
}

func (s *Store) hold(ctx context.Context, group string) (store.Hold, error) {
	path := s.path + holdSuffix
	if err := ensureFile(path); err != nil {
		return nil, err
	}
	locked, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	db, err := connect(path, "rw")
	if err != nil {
		return nil, err
	}
	tx, err := join(ctx, db, group)
	if err != nil {
		db.Close()
		return nil, err
	}
	check := func() error {
		current, err := os.Stat(path)
		if err == nil && !os.SameFile(locked, current) {
			return errors.New("the file was replaced")
		}
		return err
	}
	return s.life.Watch(check, func() { _, _ = tx.Rollback(), db.Close() }), nil
}

// join returns a read transaction in which the file names group.
func join(ctx context.Context, db *sql.DB, group string) (*sql.Tx, error) {
	if _, err := db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS holder (group_name, process)`); err != nil {
		return nil, err
	}
	// The short wait is for others who are trying too. With no journal, this works on a full disk.
	_, err := db.ExecContext(ctx, `
		PRAGMA journal_mode = MEMORY;
		PRAGMA busy_timeout = 200;
		REPLACE INTO holder (rowid, group_name, process) VALUES (1, ?, ?)`, group, driver.Holder())
	if err != nil && resultCode(err) != sqlite3.SQLITE_BUSY {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, fmt.Sprintf(`PRAGMA busy_timeout = %d`, lockTimeout.Milliseconds())); err != nil {
		return nil, err
	}
	tx, err := db.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	var holders, process string
	err = tx.QueryRowContext(ctx, `SELECT group_name, process FROM holder`).Scan(&holders, &process)
	if err == nil && holders != group {
		err = fmt.Errorf("%w: %s", store.ErrHeld, process)
	}
	if err != nil {
		_ = tx.Rollback()
		return nil, err
	}
	return tx, nil
}
