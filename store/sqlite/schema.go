package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

const (
	applicationID = 0x54414354 // "TACT"
	newestFormat  = 2
)

// migrations returns the steps that build the schema: step n leads from format version n to n+1.
// A released step never changes. docs/formats.md describes the result.
func migrations() []string {
	return []string{`
		CREATE TABLE epochs (latest INTEGER NOT NULL) STRICT;
		INSERT INTO epochs VALUES (0);
		CREATE TABLE records (
			name     TEXT PRIMARY KEY,
			epoch    INTEGER NOT NULL,
			active   INTEGER NOT NULL,
			checksum INTEGER NOT NULL,
			data     BLOB NOT NULL
		) STRICT;
		CREATE INDEX active_records ON records (name) WHERE active;`,

		// Every change in format 1 names the column epoch, so a server of that format can make no more.
		`ALTER TABLE records RENAME COLUMN epoch TO owner_epoch;
		ALTER TABLE records ADD COLUMN due INTEGER;
		CREATE INDEX due_records ON records (due, name) WHERE due IS NOT NULL;
		CREATE TABLE record_rows (
			name     TEXT NOT NULL,
			key      BLOB NOT NULL,
			checksum INTEGER NOT NULL,
			value    BLOB NOT NULL,
			PRIMARY KEY (name, key)
		) STRICT`,
	}
}

const versionQuery = `
	SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
	FROM pragma_application_id, pragma_user_version`

// formatVersion reads the result of versionQuery. An empty database has version 0.
func formatVersion(row *sql.Row, newest int) (int, error) {
	var application, version, objects int
	if err := row.Scan(&application, &version, &objects); err != nil {
		return 0, err
	}
	switch {
	case application == 0 && version == 0 && objects == 0:
		return 0, nil
	case application != applicationID:
		return 0, errors.New("the database belongs to another program: give Tactus a file of its own")
	case version < 1:
		return 0, fmt.Errorf("the database is damaged: its format version is %d", version)
	case version > newest:
		return 0, fmt.Errorf("the database has format version %d, and this build reads up to %d: use a newer Tactus", version, newest)
	}
	return version, nil
}

// migrate takes all the missing steps, or none. It reads the version under
// the write lock, since another process may be doing the same.
func migrate(db *sql.DB, steps []string) error {
	return transact(context.Background(), db, func(tx *sql.Tx) error {
		version, err := formatVersion(tx.QueryRow(versionQuery), len(steps))
		if err != nil || version == len(steps) {
			return err
		}
		if _, err := tx.Exec(strings.Join(steps[version:], ";")); err != nil {
			return fmt.Errorf("migrate from format version %d to %d: %w", version, len(steps), err)
		}
		_, err = tx.Exec(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, len(steps)))
		return err
	})
}
