package sqlite

import (
	"context"
	"database/sql"

	"github.com/tactus-go/tactus/store/internal/driver"
)

// commit makes a group's changes. If it fails, even at its end, it may be for one change that the disk has no room for.
func (s *Store) commit(ctx context.Context, group driver.Group) error {
	began := false
	err := s.change(ctx, func(tx *sql.Tx) error {
		began = true
		// The transaction's own context ends it. To watch one in each statement would cost a goroutine.
		b := batch{ctx: context.WithoutCancel(ctx), tx: tx, prepared: map[string]*sql.Stmt{}}
		for _, c := range group.Changes {
			if err := b.apply(c); err != nil {
				return err
			}
		}
		return group.Wanted()
	})
	if err != nil && began && len(group.Changes) > 1 {
		return driver.ErrApart
	}
	return err
}

// batch prepares each statement of a transaction once.
type batch struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

func (b batch) apply(c *driver.Change) error {
	switch c.Verb {
	case driver.Claim:
		return b.claim(c)
	case driver.Save:
		return b.save(c)
	default:
		return b.delete(c)
	}
}

func (b batch) claim(c *driver.Change) error {
	if err := b.tx.QueryRowContext(b.ctx, `UPDATE epochs SET latest = latest + 1 RETURNING latest`).Scan(&c.Epoch); err != nil {
		return err
	}
	var checksum int64
	err := b.tx.QueryRowContext(b.ctx, `
		INSERT INTO records (name, owner_epoch, active, checksum, data) VALUES (?, ?, 0, 0, x'')
		ON CONFLICT (name) DO UPDATE SET owner_epoch = excluded.owner_epoch
		RETURNING checksum, data`, c.Name, c.Epoch).Scan(&checksum, &c.Data)
	if err == nil {
		c.Data, err = driver.Data(c.Data, checksum)
	}
	return err
}

func (b batch) save(c *driver.Change) error {
	changed, err := b.exec(`UPDATE records SET active = ?, due = ?, checksum = ?, data = ? WHERE name = ? AND owner_epoch = ?`,
		c.Active, driver.Due(c.Due), driver.Checksum(c.Data), driver.Bytes(c.Data), c.Name, int64(c.Epoch))
	if c.Fenced = changed == 0; c.Fenced {
		return err
	}
	for _, key := range c.Drop {
		if _, err := b.exec(`DELETE FROM record_rows WHERE name = ? AND key = ?`, c.Name, []byte(key)); err != nil {
			return err
		}
	}
	for _, row := range c.Put {
		_, err := b.exec(`
			INSERT INTO record_rows (name, key, checksum, value) VALUES (?, ?, ?, ?)
			ON CONFLICT (name, key) DO UPDATE SET checksum = excluded.checksum, value = excluded.value`,
			c.Name, []byte(row.Key), driver.Checksum(row.Value), driver.Bytes(row.Value))
		if err != nil {
			return err
		}
	}
	return nil
}

func (b batch) delete(c *driver.Change) error {
	changed, err := b.exec(`DELETE FROM records WHERE name = ? AND owner_epoch = ?`, c.Name, int64(c.Epoch))
	if c.Fenced = changed == 0; !c.Fenced {
		_, err = b.exec(`DELETE FROM record_rows WHERE name = ?`, c.Name)
	}
	return err
}

// exec returns how many rows a statement has changed: none, if it fails.
func (b batch) exec(statement string, args ...any) (changed int64, err error) {
	if b.prepared[statement] == nil {
		if b.prepared[statement], err = b.tx.PrepareContext(b.ctx, statement); err != nil { //nolint:sqlclosecheck // it ends with the transaction
			return 0, err
		}
	}
	result, err := b.prepared[statement].ExecContext(b.ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
