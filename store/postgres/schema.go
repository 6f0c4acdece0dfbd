package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

const (
	schemaLock   = 0x54414354 // "TACT"
	newestFormat = 2
)

// migrations returns the steps that build the schema: step n leads from format version n to n+1.
// A released step never changes. docs/formats.md describes the result.
func migrations() []string {
	return []string{`
		CREATE TABLE tactus_format (version integer NOT NULL);
		INSERT INTO tactus_format VALUES (0);
		CREATE SEQUENCE tactus_epochs;
		CREATE TABLE tactus_records (
			key    bytea PRIMARY KEY,
			name   bytea NOT NULL,
			epoch  bigint NOT NULL,
			active boolean NOT NULL,
			data   bytea NOT NULL
		);
		CREATE INDEX tactus_active_records ON tactus_records (key) WHERE active`,

		// Every change in format 1 names the column epoch, so a server of that format can make no more.
		`ALTER TABLE tactus_records RENAME COLUMN epoch TO owner_epoch;
		ALTER TABLE tactus_records ADD COLUMN checksum bigint, ADD COLUMN due bigint;
		CREATE INDEX tactus_record_names ON tactus_records (substr(name, 1, 1024));
		CREATE INDEX tactus_due_records ON tactus_records (due) WHERE due IS NOT NULL;
		CREATE TABLE tactus_rows (
			record   bytea NOT NULL,
			key      bytea NOT NULL,
			checksum bigint NOT NULL,
			value    bytea NOT NULL,
			PRIMARY KEY (record, key)
		)`,
	}
}

// migrate takes the missing steps. It reads the version under a lock, since other servers may be doing the same.
func migrate(ctx context.Context, tx pgx.Tx, steps []string) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, schemaLock); err != nil {
		return err
	}
	version, err := formatVersion(ctx, tx, len(steps))
	if err != nil || version == len(steps) {
		return err
	}
	// While a step waits for its lock, as behind a backup, every read waits behind it.
	const limits = `SET LOCAL lock_timeout = '8s'; SET LOCAL statement_timeout = 0;`
	_, err = tx.Exec(ctx, limits+strings.Join(steps[version:], ";"))
	switch sqlState(err) {
	case lockNotAvailable:
		err = fmt.Errorf("a long transaction, such as a backup, is using the tables: %w", err)
	case insufficientPrivilege:
		err = fmt.Errorf("%w: connect as the user who owns the tables and may create more", err)
	}
	if err != nil {
		return fmt.Errorf("migrate from format version %d to %d: %w", version, len(steps), err)
	}
	_, err = tx.Exec(ctx, `UPDATE tactus_format SET version = $1`, len(steps))
	return err
}

type querier interface {
	QueryRow(ctx context.Context, query string, args ...any) pgx.Row
}

// formatVersion returns 0 for a database without our tables.
func formatVersion(ctx context.Context, tx querier, newest int) (version int, err error) {
	var exists bool
	if err := tx.QueryRow(ctx, `SELECT to_regclass('tactus_format') IS NOT NULL`).Scan(&exists); err != nil || !exists {
		return 0, err
	}
	if err := tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM tactus_format`).Scan(&version); err != nil {
		return 0, err
	}
	switch {
	case version < 1:
		return 0, fmt.Errorf("the database is damaged: its format version is %d", version)
	case version > newest:
		return 0, fmt.Errorf("the database has format version %d, and this build reads up to %d: use a newer Tactus", version, newest)
	}
	return version, nil
}

// create makes the tables in a database that has none.
func create(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, schemaLock); err != nil {
		return err
	}
	version, err := formatVersion(ctx, tx, newestFormat)
	if err != nil || version > 0 {
		return err
	}
	return migrate(ctx, tx, migrations())
}
