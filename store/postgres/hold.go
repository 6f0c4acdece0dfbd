package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// A hold is a shared advisory lock, whose two keys stand for the schema and the group. It lives in an
// open transaction, which a pooler keeps on one connection, and which the database ends if its
// heartbeat stops. The transaction touches no table, so it holds up neither vacuum nor a migration.
const (
	beginHold = `
		BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL idle_in_transaction_session_timeout = '20s';
		SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout'`
	schemaKey = `'tactus_format'::regclass::oid::int`
	// The exclusive lock with this second key lets one server at a time look for rivals.
	turnKey = "0"

	heartbeatTimeout = 5 * time.Second
	// exitGrace lets the database notice that a holder's process has only just died.
	exitGrace = 200 * time.Millisecond
)

// Hold implements [store.Store]. A hold has a connection of its own. It is lost when the store moves
// to another server or gets no answer for 5 s, and the database ends it 20 s after its holder falls silent.
func (s *Store) Hold(ctx context.Context, group string) (store.Hold, error) {
	var conn *pgx.Conn
	err := s.primary.call(ctx, func(p *pool) (gone bool, err error) {
		if conn, err = p.connect(ctx); err != nil {
			return true, err
		}
		if err = join(ctx, conn, group); err != nil {
			gone = conn.IsClosed() || errors.Is(err, errReadOnly)
			leave(conn)
		}
		return gone, err
	})
	if err != nil {
		return nil, fmt.Errorf("postgres: hold the database: %w", err)
	}
	return s.life.Hold(func() error { return s.heartbeat(conn) }, func() { leave(conn) }), nil
}

func join(ctx context.Context, conn *pgx.Conn, group string) error {
	if _, err := conn.Exec(ctx, beginHold); err != nil {
		return err
	}
	if err := writable(ctx, conn); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, `SELECT set_config('application_name', $1, true)`, "Tactus "+driver.Holder()); err != nil {
		return err
	}
	groupKey := int32(binary.BigEndian.Uint32(key(group))>>1 | 1)
	err := lock(ctx, conn, groupKey)
	if errors.Is(err, store.ErrHeld) {
		pause(ctx, exitGrace)
		err = lock(ctx, conn, groupKey)
	}
	return err
}

// lock takes the group's lock, unless another group has one. After any other
// error the caller must close conn, which may still have the turn.
func lock(ctx context.Context, conn *pgx.Conn, groupKey int32) error {
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(`+schemaKey+`, `+turnKey+`), pg_stat_clear_snapshot()`); err != nil {
		return err
	}
	var rival *string
	err := conn.QueryRow(ctx, `
		SELECT min(coalesce(application_name, '') || ', on the database''s connection ' || pid)
		FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
			AND objsubid = 2 AND classid::int = `+schemaKey+` AND objid::int NOT IN (`+turnKey+`, $1)`, groupKey).Scan(&rival)
	if err == nil && rival == nil {
		_, err = conn.Exec(ctx, `SELECT pg_advisory_xact_lock_shared(`+schemaKey+`, $1)`, groupKey)
	}
	if err == nil {
		_, err = conn.Exec(ctx, `SELECT pg_advisory_unlock(`+schemaKey+`, `+turnKey+`)`)
	}
	if err == nil && rival != nil {
		return fmt.Errorf("%w: %s", store.ErrHeld, *rival)
	}
	return err
}

func (s *Store) heartbeat(conn *pgx.Conn) error {
	defer s.primary.watch()()
	ctx, cancel := context.WithTimeout(context.Background(), heartbeatTimeout)
	defer cancel()
	err := writable(ctx, conn)
	if errors.Is(err, errReadOnly) { // the lock stands until another server takes writes
		s.primary.doubted.Store(true)
		return nil
	}
	return err
}

// writable fails with errReadOnly if the server has been made so.
func writable(ctx context.Context, conn *pgx.Conn) error {
	row, err := ask(ctx, conn.PgConn(), `SHOW default_transaction_read_only`)
	if err == nil && row[0] == "on" {
		return errReadOnly
	}
	return err
}

// leave frees the lock before it returns, if the database answers. A transaction that has failed
// is left open, so that a pooler drops its connection instead of passing it on with the turn.
func leave(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	if conn.PgConn().TxStatus() == 'T' {
		_, _ = conn.Exec(ctx, `SELECT pg_advisory_unlock_all(); ROLLBACK`) // closing frees it too, a moment later
	}
	_ = conn.Close(ctx)
}
