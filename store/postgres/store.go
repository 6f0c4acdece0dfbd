// Package postgres is the [store.Store] that servers on many machines can share.
package postgres

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tactus-go/tactus/store"
)

// Store is a [store.Store] in a PostgreSQL database. It connects again by itself after an outage.
// A change whose call fails may still have been made, but never after a later change to its record.
type Store struct {
	pool *pgxpool.Pool
}

var _ store.Store = (*Store)(nil)

// key stands for a name, which may be too long for an index.
func key(name string) []byte {
	sum := sha256.Sum256([]byte(name))
	return sum[:]
}

// Claim implements [store.Store].
func (s *Store) Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	err = s.transact(ctx, func(tx pgx.Tx) error {
		// The row is locked before its epoch is drawn, so that a name's epochs only rise.
		var batch pgx.Batch
		batch.Queue(`
			INSERT INTO tactus_records (key, name, epoch, active, data) VALUES ($1, $2, 0, false, '')
			ON CONFLICT (key) DO UPDATE SET epoch = 0`, key(name), []byte(name))
		batch.Queue(`UPDATE tactus_records SET epoch = nextval('tactus_epochs') WHERE key = $1 RETURNING epoch, data`, key(name)).
			QueryRow(func(row pgx.Row) error { return row.Scan(&epoch, &data) })
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err != nil {
		return 0, nil, fmt.Errorf("postgres: claim %q: %w", name, err)
	}
	if len(data) == 0 {
		data = nil
	}
	return epoch, data, nil
}

// Save implements [store.Store].
func (s *Store) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	// The driver binds a nil slice as NULL.
	err := s.change(ctx, `UPDATE tactus_records SET active = $3, data = coalesce($4::bytea, '') WHERE key = $1 AND epoch = $2`,
		key(name), int64(epoch), record.Active, record.Data)
	if err != nil {
		return fmt.Errorf("postgres: save %q: %w", name, err)
	}
	return nil
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string, epoch uint64) error {
	if err := s.change(ctx, `DELETE FROM tactus_records WHERE key = $1 AND epoch = $2`, key(name), int64(epoch)); err != nil {
		return fmt.Errorf("postgres: delete %q: %w", name, err)
	}
	return nil
}

// Active implements [store.Store].
func (s *Store) Active(ctx context.Context) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT name FROM tactus_records WHERE active ORDER BY name`) // rows holds the error too
	names, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		name, err := pgx.RowTo[[]byte](row)
		return string(name), err
	})
	if err != nil {
		return nil, fmt.Errorf("postgres: list the active records: %w", err)
	}
	return names, nil
}

// Close implements [store.Store]. If the database does not answer, it can take 15 s.
func (s *Store) Close() error {
	s.pool.Close()
	return nil
}

// change runs a statement, which fails with [store.ErrFenced] if it matches no row.
func (s *Store) change(ctx context.Context, statement string, args ...any) error {
	return s.transact(ctx, func(tx pgx.Tx) error {
		result, err := tx.Exec(ctx, statement, args...)
		if err == nil && result.RowsAffected() == 0 {
			return store.ErrFenced
		}
		return err
	})
}

// begin's timeouts free the locks of a server that froze or was cut off, for the one that takes over.
const begin = `
	BEGIN ISOLATION LEVEL READ COMMITTED;
	SET LOCAL idle_in_transaction_session_timeout = '5s';
	SET LOCAL tcp_user_timeout = '5s'`

// transact is for single statements too. On its own, a save that had timed out could still
// run, and overwrite a later one. Here it is either never committed, or holds its row already.
func (s *Store) transact(ctx context.Context, change func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: begin}, change)
}
