package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	err = s.view(ctx, func(conn *pgx.Conn, version int) (err error) {
		query := `SELECT owner_epoch, data, checksum FROM tactus_records WHERE key = $1`
		if version == 1 { // by position, since another server may migrate at any moment
			query = `SELECT epoch, data, NULL::bigint FROM tactus_records AS r (key, name, epoch) WHERE key = $1`
		}
		epoch, data, err = scanHead(conn.QueryRow(ctx, query, key(name)))
		return err
	})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return 0, nil, fmt.Errorf("postgres: read %q: %w", name, err)
	}
	return epoch, data, nil
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string, keys []string) ([]store.Row, error) {
	// The LIMIT keeps it a look-up for each key. With ANY, a plan for the average record would scan all rows of a large one.
	const query = `
		SELECT found.* FROM unnest($2::bytea[]) AS wanted (key),
		LATERAL (SELECT key, value, checksum FROM tactus_rows WHERE record = $1 AND key = wanted.key LIMIT 1) AS found`
	wanted := make([][]byte, len(keys))
	for i, key := range keys {
		wanted[i] = []byte(key)
	}
	return s.rows(ctx, name, query, key(name), wanted)
}

// Rows implements [store.Store].
func (s *Store) Rows(ctx context.Context, name string, r store.Range) ([]store.Row, error) {
	query, args := `SELECT key, value, checksum FROM tactus_rows WHERE record = $1 AND key >= $2`, []any{key(name), []byte(r.From)}
	if r.To != "" {
		query, args = query+` AND key < $3`, append(args, []byte(r.To))
	}
	return s.rows(ctx, name, query+` ORDER BY key`+driver.Direction(r)+driver.Limit(r.Limit), args...)
}

func (s *Store) rows(ctx context.Context, name, query string, args ...any) ([]store.Row, error) {
	rows, err := collect(ctx, s, 2, scanRow, query, args...)
	if err != nil {
		return nil, fmt.Errorf("postgres: read the rows of %q: %w", name, err)
	}
	return rows, nil
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, r store.Range) ([]string, error) {
	// The index has only the start of each name, since a whole one may be too long for it.
	const start = `substr(name, 1, 1024)`
	query, args := `SELECT name FROM tactus_records WHERE name >= $1 AND `+start+` >= substr($1, 1, 1024)`, []any{[]byte(r.From)}
	if r.To != "" {
		query, args = query+` AND name < $2 AND `+start+` <= $2`, append(args, []byte(r.To))
	}
	query += ` ORDER BY ` + start + driver.Direction(r) + `, name` + driver.Direction(r) + driver.Limit(r.Limit)
	names, err := collect(ctx, s, 1, scanName, query, args...)
	if err != nil {
		return nil, fmt.Errorf("postgres: list the records: %w", err)
	}
	return names, nil
}

// Due implements [store.Store].
func (s *Store) Due(ctx context.Context, until time.Time, limit int) ([]string, error) {
	query := `SELECT name FROM tactus_records WHERE due <= $1 ORDER BY due, name` + driver.Limit(limit)
	names, err := collect(ctx, s, 2, scanName, query, until.UnixMicro())
	if err != nil {
		return nil, fmt.Errorf("postgres: list the due records: %w", err)
	}
	return names, nil
}

// Active implements [store.Store].
func (s *Store) Active(ctx context.Context) ([]string, error) {
	names, err := collect(ctx, s, 1, scanName, `SELECT name FROM tactus_records WHERE active ORDER BY name`)
	if err != nil {
		return nil, fmt.Errorf("postgres: list the active records: %w", err)
	}
	return names, nil
}

// view calls read with a connection, and the format version that the database had just before.
func (s *Store) view(ctx context.Context, read func(conn *pgx.Conn, version int) error) error {
	return s.call(ctx, func(conn *pgx.Conn) error {
		if s.format.Newest.Load() {
			return read(conn, newestFormat)
		}
		version, err := formatVersion(ctx, conn, newestFormat)
		if err != nil {
			return err
		}
		if version == newestFormat {
			s.format.Newest.Store(true)
		}
		return read(conn, version)
	})
}

// collect runs a query, which finds nothing in a format older than since.
func collect[T any](ctx context.Context, s *Store, since int, scan pgx.RowToFunc[T], query string, args ...any) (results []T, err error) {
	err = s.view(ctx, func(conn *pgx.Conn, version int) (err error) {
		if version >= since {
			rows, _ := conn.Query(ctx, query, args...) // rows holds the error too
			results, err = pgx.CollectRows(rows, scan)
		}
		return err
	})
	return results, err
}

func scanHead(row pgx.Row) (epoch uint64, data []byte, err error) {
	var checksum *int64
	if err := row.Scan(&epoch, &data, &checksum); err != nil {
		return 0, nil, err
	}
	if checksum == nil { // not saved since format 1
		checksum = new(driver.Checksum(data))
	}
	data, err = driver.Data(data, *checksum)
	return epoch, data, err
}

func scanName(row pgx.CollectableRow) (string, error) {
	name, err := pgx.RowTo[[]byte](row)
	return string(name), err
}

func scanRow(row pgx.CollectableRow) (store.Row, error) {
	var key, value []byte
	var checksum int64
	if err := row.Scan(&key, &value, &checksum); err != nil {
		return store.Row{}, err
	}
	return driver.Row(key, value, checksum)
}
