package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/internal/driver"
)

// commit makes a group's changes in one round trip.
func (s *Store) commit(ctx context.Context, group driver.Group) error {
	return s.change(ctx, func(tx pgx.Tx) error {
		var batch pgx.Batch
		if !group.Apart { // a record that a frozen server has locked must not hold up the others
			batch.Queue(`SET LOCAL lock_timeout = '50ms'`)
		}
		var all saves
		for _, c := range group.Changes {
			switch c.Verb {
			case driver.Claim:
				queueClaim(&batch, c)
			case driver.Save:
				all.add(c)
			case driver.Delete:
				queueDelete(&batch, c)
			}
		}
		all.queue(&batch)
		err := tx.SendBatch(ctx, &batch).Close()
		if err == nil {
			err = group.Wanted()
		}
		// A server that is away or read-only fails them all, and the caller looks for another.
		shared := len(group.Changes) > 1 && !tx.Conn().IsClosed() && sqlState(err) != readOnlyTransaction
		if err != nil && (shared || !group.Apart && sqlState(err) == lockNotAvailable) {
			return driver.ErrApart
		}
		return err
	})
}

func queueClaim(batch *pgx.Batch, c *driver.Change) {
	// The row is locked before its epoch is drawn, so that a name's epochs only rise.
	batch.Queue(`
		INSERT INTO tactus_records (key, name, owner_epoch, active, data) VALUES ($1, $2, 0, false, '')
		ON CONFLICT (key) DO UPDATE SET owner_epoch = 0`, key(c.Name), []byte(c.Name))
	batch.Queue(`UPDATE tactus_records SET owner_epoch = nextval('tactus_epochs') WHERE key = $1 RETURNING owner_epoch, data, checksum`, key(c.Name)).
		QueryRow(func(row pgx.Row) (err error) {
			c.Epoch, c.Data, err = scanHead(row)
			return err
		})
}

func queueDelete(batch *pgx.Batch, c *driver.Change) {
	const owned = `tactus_records WHERE key = $1 AND owner_epoch = $2`
	record, epoch := key(c.Name), int64(c.Epoch)
	batch.Queue(`SELECT FROM `+owned+` FOR UPDATE`, record, epoch) // the head is locked first, as in a save
	batch.Queue(`DELETE FROM tactus_rows WHERE record = $1 AND EXISTS (SELECT FROM `+owned+`)`, record, epoch)
	batch.Queue(`DELETE FROM `+owned, record, epoch).Exec(func(result pgconn.CommandTag) error {
		c.Fenced = result.RowsAffected() == 0
		return nil
	})
}

// saves gathers a group's saves into columns, so that three statements make them all.
type saves struct {
	changes             []*driver.Change
	heads, dropped, put columns
	active              []bool
	due                 []*int64
}

// columns has heads or rows, each with the record and the epoch that it is for.
type columns struct {
	records, keys, values [][]byte
	epochs, checksums     []int64
}

func (cs *columns) add(record []byte, epoch uint64, row store.Row) {
	cs.records, cs.epochs = append(cs.records, record), append(cs.epochs, int64(epoch))
	cs.keys, cs.values = append(cs.keys, []byte(row.Key)), append(cs.values, driver.Bytes(row.Value))
	cs.checksums = append(cs.checksums, driver.Checksum(row.Value))
}

func (s *saves) add(c *driver.Change) {
	record := key(c.Name)
	s.changes, s.active, s.due = append(s.changes, c), append(s.active, c.Active), append(s.due, driver.Due(c.Due))
	s.heads.add(record, c.Epoch, store.Row{Value: c.Data})
	for _, key := range c.Drop {
		s.dropped.add(record, c.Epoch, store.Row{Key: key})
	}
	seen := make(map[string]bool, len(c.Put)) // one statement cannot write a row twice
	for _, row := range slices.Backward(c.Put) {
		if !seen[row.Key] {
			seen[row.Key] = true
			s.put.add(record, c.Epoch, row)
		}
	}
}

// queue has the heads first. That locks those which are owned, so their epochs hold for the rows.
func (s *saves) queue(batch *pgx.Batch) {
	const owned = `c.epoch = (SELECT owner_epoch FROM tactus_records WHERE key = c.record)`
	if c := s.heads; len(c.records) > 0 {
		batch.Queue(`
			UPDATE tactus_records SET checksum = c.checksum, data = c.data, active = c.active, due = c.due
			FROM unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::bytea[], $5::boolean[], $6::bigint[])
				WITH ORDINALITY AS c (record, epoch, checksum, data, active, due, place)
			WHERE key = c.record AND owner_epoch = c.epoch RETURNING c.place`,
			c.records, c.epochs, c.checksums, c.values, s.active, s.due).Query(s.noteOwners)
	}
	if c := s.dropped; len(c.records) > 0 {
		batch.Queue(`
			DELETE FROM tactus_rows AS r USING unnest($1::bytea[], $2::bigint[], $3::bytea[]) AS c (record, epoch, row_key)
			WHERE r.record = c.record AND r.key = c.row_key AND `+owned, c.records, c.epochs, c.keys)
	}
	if c := s.put; len(c.records) > 0 {
		batch.Queue(`
			INSERT INTO tactus_rows (record, key, checksum, value)
			SELECT record, row_key, checksum, value
			FROM unnest($1::bytea[], $2::bigint[], $3::bytea[], $4::bigint[], $5::bytea[]) AS c (record, epoch, row_key, checksum, value)
			WHERE `+owned+`
			ON CONFLICT (record, key) DO UPDATE SET checksum = excluded.checksum, value = excluded.value`,
			c.records, c.epochs, c.keys, c.checksums, c.values)
	}
}

func (s *saves) noteOwners(rows pgx.Rows) error {
	for _, c := range s.changes {
		c.Fenced = true
	}
	var place int
	_, err := pgx.ForEachRow(rows, []any{&place}, func() error {
		s.changes[place-1].Fenced = false
		return nil
	})
	return err
}
