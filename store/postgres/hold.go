package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-go/tactus/store"
)

// Hold implements [store.Store].
func (s *Store) Hold(ctx context.Context, group string) (store.Hold, error) {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("postgres: hold the store: %w", err)
	}
	exec := func(statement string) error {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_, err := conn.Exec(ctx, statement)
		return err
	}
	unlock := func() { _, _ = exec(`ROLLBACK`), conn.Close(context.Background()) }
	if err := join(ctx, conn, group); err != nil {
		unlock()
		return nil, fmt.Errorf("postgres: hold the store: %w", err)
	}
	return s.life.Watch(func() error { return exec(`SELECT`) }, unlock), nil
}

func join(ctx context.Context, conn *pgx.Conn, group string) error {
	id := int32(binary.BigEndian.Uint32(key(group)) >> 1)
	_, err := conn.Exec(ctx, fmt.Sprintf(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = '20s';
		SELECT pg_advisory_xact_lock_shared('tactus_format'::regclass::int, %d)`, id))
	if err != nil {
		return err
	}
	var pid int
	err = conn.QueryRow(ctx, `SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = 'tactus_format'::regclass AND objid::int <> $1`, id).Scan(&pid)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err == nil {
		err = store.ErrHeld
	}
	return err
}
