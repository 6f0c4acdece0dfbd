// Package postgres is the [store.Store] that servers on many machines can share.
package postgres

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// Store is a [store.Store] in a PostgreSQL database. It connects again by itself after an outage or a failover.
// A change whose call fails may still have been made, but never after a later change to its record.
type Store struct {
	primary *primary
	life    *driver.Life
	format  driver.Format
}

var _ store.Store = (*Store)(nil)

// key stands for a name, which may be too long for an index.
func key(name string) []byte {
	sum := sha256.Sum256([]byte(name))
	return sum[:]
}

// Claim implements [store.Store].
func (s *Store) Claim(ctx context.Context, name string) (epoch uint64, data []byte, err error) {
	err = s.change(ctx, func(batch *pgx.Batch) {
		// The row is locked before its epoch is drawn, so that a name's epochs only rise.
		batch.Queue(`
			INSERT INTO tactus_records (key, name, owner_epoch, active, data) VALUES ($1, $2, 0, false, '')
			ON CONFLICT (key) DO UPDATE SET owner_epoch = 0`, key(name), []byte(name))
		batch.Queue(`UPDATE tactus_records SET owner_epoch = nextval('tactus_epochs') WHERE key = $1 RETURNING owner_epoch, data, checksum`, key(name)).
			QueryRow(func(row pgx.Row) (err error) {
				epoch, data, err = scanHead(row)
				return err
			})
	})
	if err != nil {
		return 0, nil, fmt.Errorf("postgres: claim %q: %w", name, err)
	}
	return epoch, data, nil
}

// Save implements [store.Store].
func (s *Store) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	err := record.Validate()
	if err == nil {
		err = s.change(ctx, func(batch *pgx.Batch) {
			batch.Queue(`UPDATE tactus_records SET active = $3, due = $4, checksum = $5, data = $6 WHERE key = $1 AND owner_epoch = $2`,
				key(name), int64(epoch), record.Active, driver.Due(record.Due), driver.Checksum(record.Data), driver.Bytes(record.Data)).Exec(fenced)
			dropRows(batch, name, epoch, record.Drop)
			putRows(batch, name, epoch, record.Put)
		})
	}
	if err != nil {
		return fmt.Errorf("postgres: save %q: %w", name, err)
	}
	return nil
}

// owned keeps a fenced change off the rows. It would be rolled back, but its locks could stall the owner.
const owned = `EXISTS (SELECT FROM tactus_records WHERE key = $1 AND owner_epoch = $2)`

func dropRows(batch *pgx.Batch, name string, epoch uint64, drop []string) {
	if len(drop) == 0 {
		return
	}
	keys := make([][]byte, len(drop))
	for i, key := range drop {
		keys[i] = []byte(key)
	}
	batch.Queue(`DELETE FROM tactus_rows WHERE record = $1 AND key = ANY ($3) AND `+owned, key(name), int64(epoch), keys)
}

func putRows(batch *pgx.Batch, name string, epoch uint64, put []store.Row) {
	if len(put) == 0 {
		return
	}
	var keys, values [][]byte
	var checksums []int64
	seen := make(map[string]bool, len(put)) // one statement cannot write a row twice
	for _, row := range slices.Backward(put) {
		if !seen[row.Key] {
			seen[row.Key] = true
			keys, values = append(keys, []byte(row.Key)), append(values, driver.Bytes(row.Value))
			checksums = append(checksums, driver.Checksum(row.Value))
		}
	}
	batch.Queue(`
		INSERT INTO tactus_rows (record, key, checksum, value)
		SELECT $1::bytea, * FROM unnest($3::bytea[], $4::bigint[], $5::bytea[]) WHERE `+owned+`
		ON CONFLICT (record, key) DO UPDATE SET checksum = excluded.checksum, value = excluded.value`,
		key(name), int64(epoch), keys, checksums, values)
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string, epoch uint64) error {
	err := s.change(ctx, func(batch *pgx.Batch) {
		// The head is locked first, as in a save.
		batch.Queue(`SELECT FROM tactus_records WHERE key = $1 AND owner_epoch = $2 FOR UPDATE`, key(name), int64(epoch))
		batch.Queue(`DELETE FROM tactus_rows WHERE record = $1 AND `+owned, key(name), int64(epoch))
		batch.Queue(`DELETE FROM tactus_records WHERE key = $1 AND owner_epoch = $2`, key(name), int64(epoch)).Exec(fenced)
	})
	if err != nil {
		return fmt.Errorf("postgres: delete %q: %w", name, err)
	}
	return nil
}

// Close implements [store.Store]. It releases the store's holds. If the database does not answer, it can take 10 s.
func (s *Store) Close() error {
	s.life.End()
	s.primary.close()
	return nil
}

// change runs the statements that fill queues as one transaction, on the newest format.
func (s *Store) change(ctx context.Context, fill func(*pgx.Batch)) error {
	err := s.format.Require(ctx, s.life, func(ctx context.Context) error {
		return s.transact(ctx, func(tx pgx.Tx) error { return migrate(ctx, tx, migrations()) })
	})
	if err != nil {
		return err
	}
	return s.transact(ctx, func(tx pgx.Tx) error {
		var batch pgx.Batch
		fill(&batch)
		return tx.SendBatch(ctx, &batch).Close()
	})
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
	return s.call(ctx, func(conn *pgx.Conn) error {
		tx, err := conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
		if err != nil {
			return err
		}
		if err := change(tx); err != nil {
			_ = tx.Rollback(ctx) // the first error is the cause
			return err
		}
		if err := tx.Commit(ctx); err != nil {
			return fmt.Errorf("%w: %w", errInDoubt, err)
		}
		return nil
	})
}

// call runs work on the primary. After a failover it may run it a second time.
func (s *Store) call(ctx context.Context, work func(*pgx.Conn) error) error {
	err := s.primary.call(ctx, func(p *pool) (bool, error) { return p.call(ctx, work) })
	if sqlState(err) == dataCorrupted {
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	return err
}
