// Package postgres is the [store.Store] that servers on many machines can share.
package postgres

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// Store is a [store.Store] in a PostgreSQL database. It connects again by itself after an outage.
// A change whose call fails may still have been made, but never after a later change to its record.
type Store struct {
	pool   *pgxpool.Pool
	life   *driver.Life
	format driver.Format
}

var _ store.Store = (*Store)(nil)

// key stands for a name, which may be too long for an index.
func key(name string) []byte {
	sum := sha256.Sum256([]byte(name))
	return sum[:]
}

// Claim implements [store.Store].
func (s *Store) Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	// The row is locked before its epoch is drawn, so that a name's epochs only rise.
	var batch pgx.Batch
	batch.Queue(`
		INSERT INTO tactus_records (key, name, owner_epoch, active, data) VALUES ($1, $2, 0, false, '')
		ON CONFLICT (key) DO UPDATE SET owner_epoch = 0`, key(name), []byte(name))
	batch.Queue(`UPDATE tactus_records SET owner_epoch = nextval('tactus_epochs') WHERE key = $1 RETURNING owner_epoch, data, checksum`, key(name)).
		QueryRow(func(row pgx.Row) (err error) {
			epoch, data, err = scanHead(row)
			return err
		})
	if err := s.change(ctx, &batch); err != nil {
		return 0, nil, fmt.Errorf("postgres: claim %q: %w", name, err)
	}
	return epoch, data, nil
}

// Save implements [store.Store].
func (s *Store) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	err := record.Validate()
	if err == nil {
		err = s.change(ctx, save(key(name), epoch, record))
	}
	if err != nil {
		return fmt.Errorf("postgres: save %q: %w", name, err)
	}
	return nil
}

func save(id []byte, epoch uint64, record store.Record) *pgx.Batch {
	var batch pgx.Batch
	batch.Queue(`UPDATE tactus_records SET active = $3, due = $4, checksum = $5, data = $6 WHERE key = $1 AND owner_epoch = $2`,
		id, int64(epoch), record.Active, driver.Due(record.Due), driver.Checksum(record.Data), driver.Bytes(record.Data)).Exec(fenced)
	for _, key := range record.Drop {
		batch.Queue(`DELETE FROM tactus_rows WHERE record = $1 AND key = $2`, id, []byte(key))
	}
	for _, row := range record.Put {
		batch.Queue(`
			INSERT INTO tactus_rows (record, key, checksum, value) VALUES ($1, $2, $3, $4)
			ON CONFLICT (record, key) DO UPDATE SET checksum = excluded.checksum, value = excluded.value`,
			id, []byte(row.Key), driver.Checksum(row.Value), driver.Bytes(row.Value))
	}
	return &batch
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string, epoch uint64) error {
	var batch pgx.Batch
	batch.Queue(`DELETE FROM tactus_records WHERE key = $1 AND owner_epoch = $2`, key(name), int64(epoch)).Exec(fenced)
	batch.Queue(`DELETE FROM tactus_rows WHERE record = $1`, key(name))
	if err := s.change(ctx, &batch); err != nil {
		return fmt.Errorf("postgres: delete %q: %w", name, err)
	}
	return nil
}

// Close implements [store.Store]. It releases the store's holds. If the database does not answer, it can take 15 s.
func (s *Store) Close() error {
	s.life.End()
	s.pool.Close()
	return nil
}

// change runs a batch as one transaction, on the newest format.
func (s *Store) change(ctx context.Context, batch *pgx.Batch) error {
	err := s.format.Require(ctx, s.life, func(ctx context.Context) error {
		return s.transact(ctx, func(tx pgx.Tx) error { return migrate(ctx, tx, migrations()) })
	})
	if err != nil {
		return err
	}
	return s.transact(ctx, func(tx pgx.Tx) error { return tx.SendBatch(ctx, batch).Close() })
}

// fenced turns a change that matched no row into [store.ErrFenced].
func fenced(result pgconn.CommandTag) error {
	if result.RowsAffected() == 0 {
		return store.ErrFenced
	}
	return nil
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
