package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// A hold is an open read transaction on a second, tiny database, which names the holders' group.
// Readers share the operating system's lock on that file, and nobody can write another group
// into it while one is left. SQLite makes this work on every system, and within one process.
const holdSuffix = "-hold"

// These waits are for those who pass by: others who try to hold, and others who open the database.
const (
	rivalTimeout  = 200 * time.Millisecond
	openerTimeout = time.Second
)

// Hold implements [store.Store]. It keeps a file beside the database, whose name ends in -hold.
func (s *Store) Hold(ctx context.Context, group string) (store.Hold, error) {
	hold, err := s.hold(ctx, group)
	if code := resultCode(err); code == sqlite3.SQLITE_NOTADB || code == sqlite3.SQLITE_CORRUPT {
		err = fmt.Errorf("%w: if no server is running, delete %s", err, s.path+holdSuffix)
	}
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
	var tx *sql.Tx
	first, err := announce(ctx, db, group)
	if err == nil {
		tx, err = join(ctx, db, group)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	unlock := func() { _, _ = tx.Rollback(), db.Close() } // closing unlocks, whatever else fails
	if first {                                            // a later node would take the first for an older Tactus
		if err := s.excludeFormat1(ctx); err != nil {
			unlock()
			return nil, err
		}
	}
	check := func() error {
		current, err := os.Stat(path)
		if err == nil && !os.SameFile(locked, current) {
			return errors.New("the file was replaced")
		}
		return err
	}
	return s.life.Hold(check, unlock), nil
}

// announce writes group into the file, unless anyone holds it.
func announce(ctx context.Context, db *sql.DB, group string) (written bool, err error) {
	// Once the table exists, a write changes one page in place. With no journal file, that works on a full disk.
	_, err = db.ExecContext(ctx, `
		CREATE TABLE IF NOT EXISTS holder (group_name, process);
		PRAGMA journal_mode = MEMORY;
		BEGIN IMMEDIATE;
		REPLACE INTO holder (rowid, group_name, process) VALUES (1, ?, ?);
		PRAGMA `+busyTimeout(rivalTimeout), group, driver.Holder())
	if err != nil {
		return false, err
	}
	_, err = db.ExecContext(ctx, `COMMIT`)
	written = err == nil
	if resultCode(err) == sqlite3.SQLITE_BUSY {
		_, err = db.ExecContext(ctx, `ROLLBACK`)
	}
	if err == nil {
		_, err = db.ExecContext(ctx, `PRAGMA `+busyTimeout(lockTimeout))
	}
	return written, err
}

// join returns a read transaction in which the file names group.
func join(ctx context.Context, db *sql.DB, group string) (*sql.Tx, error) {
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
		_ = tx.Rollback() // the first error is the cause
		return nil, err
	}
	return tx, nil
}

// excludeFormat1 fails if a file of format 1 is open elsewhere. A server of that format takes
// no hold, but each connection to a file in WAL mode keeps a shared lock on it until it closes.
func (s *Store) excludeFormat1(ctx context.Context) error {
	var version int
	err := s.view(ctx, func(_ querier, current int) error {
		version = current
		return nil
	})
	if err != nil || version > 1 {
		return err
	}
	s.keepConnections(false)
	defer s.keepConnections(true)
	db, err := connect(s.path, "rw")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, `PRAGMA `+busyTimeout(openerTimeout)+`; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK`)
	if resultCode(err) == sqlite3.SQLITE_BUSY {
		return fmt.Errorf("%w: an older Tactus, or another program, has the file open: stop it, so that the file can be migrated", store.ErrHeld)
	}
	return err
}
