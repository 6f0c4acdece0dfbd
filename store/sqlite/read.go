package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	err = s.view(ctx, func(db querier, version int) error {
		query := `SELECT owner_epoch, checksum, data FROM records WHERE name = ?`
		if version == 1 {
			query = `SELECT epoch, checksum, data FROM records WHERE name = ?`
		}
		var checksum int64
		err := db.QueryRowContext(ctx, query, name).Scan(&epoch, &checksum, &data)
		if err == nil {
			data, err = driver.Data(data, checksum)
		}
		return err
	})
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return 0, nil, fmt.Errorf("sqlite: read %q: %w", name, err)
	}
	return epoch, data, nil
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string, keys []string) ([]store.Row, error) {
	args := []any{name}
	for _, key := range keys {
		args = append(args, []byte(key))
	}
	return s.rows(ctx, name, `name = ? AND key IN (`+strings.TrimSuffix(strings.Repeat("?,", len(keys)), ",")+`)`, args...)
}

// Rows implements [store.Store].
func (s *Store) Rows(ctx context.Context, name string, r store.Range) ([]store.Row, error) {
	return s.rows(ctx, name, `name = ?3 AND `+within("key", r), []byte(r.From), []byte(r.To), name)
}

func (s *Store) rows(ctx context.Context, name, condition string, args ...any) (rows []store.Row, err error) {
	err = s.view(ctx, func(db querier, version int) (err error) {
		if version > 1 {
			rows, err = collect(ctx, db, scanRow, `SELECT key, value, checksum FROM record_rows WHERE `+condition, args...)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("sqlite: read the rows of %q: %w", name, err)
	}
	return rows, nil
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, r store.Range) ([]string, error) {
	names, err := collect(ctx, s.readers, scanName, `SELECT name FROM records WHERE `+within("name", r), r.From, r.To)
	if err != nil {
		return nil, fmt.Errorf("sqlite: list the records: %w", err)
	}
	return names, nil
}

// Due implements [store.Store].
func (s *Store) Due(ctx context.Context, until time.Time, limit int) (names []string, err error) {
	err = s.view(ctx, func(db querier, version int) (err error) {
		if version > 1 {
			query := `SELECT name FROM records WHERE due <= ? ORDER BY due, name` + driver.Limit(limit)
			names, err = collect(ctx, db, scanName, query, until.UnixMicro())
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("sqlite: list the due records: %w", err)
	}
	return names, nil
}

// Active implements [store.Store].
func (s *Store) Active(ctx context.Context) ([]string, error) {
	names, err := collect(ctx, s.readers, scanName, `SELECT name FROM records WHERE active ORDER BY name`)
	if err != nil {
		return nil, fmt.Errorf("sqlite: list the active records: %w", err)
	}
	return names, nil
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// view calls read with a format version that holds for its query, even if another process migrates.
func (s *Store) view(ctx context.Context, read func(db querier, version int) error) error {
	if s.format.Newest.Load() {
		return failure(ctx, read(s.readers, newestFormat))
	}
	tx, err := s.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it changed nothing
	version, err := formatVersion(tx.QueryRowContext(ctx, versionQuery), newestFormat)
	if err != nil {
		return err
	}
	if version == newestFormat {
		s.format.Newest.Store(true)
	}
	return failure(ctx, read(tx, version))
}

// within ends a query for the range r of a column. Its parameters 1 and 2 are r.From and r.To.
func within(column string, r store.Range) string {
	end := column + " < ?2"
	if r.To == "" {
		end = "?2 IS NOT NULL"
	}
	return column + " >= ?1 AND " + end + " ORDER BY " + column + driver.Direction(r) + driver.Limit(r.Limit)
}

func collect[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var results []T
	for rows.Next() {
		result, err := scan(rows)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, rows.Err()
}

func scanName(rows *sql.Rows) (name string, err error) {
	err = rows.Scan(&name)
	return name, err
}

func scanRow(rows *sql.Rows) (store.Row, error) {
	var key, value []byte
	var checksum int64
	if err := rows.Scan(&key, &value, &checksum); err != nil {
		return store.Row{}, err
	}
	return driver.Row(key, value, checksum)
}
