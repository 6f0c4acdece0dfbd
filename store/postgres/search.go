package postgres

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	probePause = 500 * time.Millisecond // before a host that failed is asked again
	probeGrace = time.Second            // for the other hosts to answer, once one takes writes
)

var errReadOnly = errors.New("the server is read-only: the URL must name the primary, or every host that may become it")

// candidate is a host on which a server takes writes.
type candidate struct {
	host host
	// started tells this run of this server from any other.
	started string
	// A server and its replicas are one system, whose timeline rises with each promotion.
	// Both are empty where the service does not tell. A timeline is 8 hexadecimal digits.
	system, timeline string
}

// supersedes reports whether c was promoted later than other, which may not know it.
func (c candidate) supersedes(other candidate) bool {
	return c.system == other.system && c.timeline > other.timeline
}

// search asks all hosts at once, so that a silent one delays no other. Among those that take
// writes it prefers the one that was promoted last, and then the first.
func search(ctx context.Context, hosts []host) (candidate, error) {
	type answer struct {
		index int
		found candidate
		err   error
	}
	answers := make(chan answer)
	var probes sync.WaitGroup
	defer probes.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for i, h := range hosts {
		probes.Go(func() {
			for ctx.Err() == nil {
				found, err := probe(ctx, h)
				select {
				case answers <- answer{i, found, err}:
				case <-ctx.Done():
				}
				if err == nil {
					return
				}
				pause(ctx, probePause) // it may be promoted while another keeps silent
			}
		})
	}

	latest := map[int]answer{}
	var grace <-chan time.Time
	for waiting := true; waiting; {
		select {
		case a := <-answers:
			latest[a.index] = a
			waiting = len(latest) < len(hosts)
			if a.err == nil && grace == nil {
				grace = time.After(probeGrace)
			}
		case <-grace:
			waiting = false
		case <-ctx.Done():
			return candidate{}, ctx.Err()
		}
	}

	var best *candidate
	var errs []error
	for i := range hosts {
		a, answered := latest[i]
		errs = append(errs, a.err)
		if answered && a.err == nil && (best == nil || a.found.supersedes(*best)) {
			best = &a.found
		}
	}
	if best == nil {
		return candidate{}, errors.Join(errs...)
	}
	return *best, nil
}

const startedQuery = `SELECT extract(epoch FROM pg_postmaster_start_time())`

// probe fails unless a host takes writes.
func probe(ctx context.Context, h host) (candidate, error) {
	found := candidate{host: h}
	config := h.ConnConfig.Config.Copy()
	config.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		row, err := ask(ctx, conn, startedQuery+`, current_setting('transaction_read_only')`)
		if err != nil {
			return err
		}
		if row[1] == "on" {
			return errReadOnly
		}
		found.started = row[0]
		row, err = ask(ctx, conn, `SELECT system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8) FROM pg_control_system()`)
		if err == nil {
			found.system, found.timeline = row[0], row[1]
		} else if conn.IsClosed() {
			return err
		}
		return nil
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return candidate{}, h.explain(err)
	}
	_ = conn.Close(ctx) // it has told all
	return found, nil
}

// ask returns a query's only row, as text.
func ask(ctx context.Context, conn *pgconn.PgConn, query string) ([]string, error) {
	results, err := conn.Exec(ctx, query).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(results) != 1 || len(results[0].Rows) != 1 {
		return nil, errors.New("the server did not answer with one row")
	}
	var row []string
	for _, value := range results[0].Rows[0] {
		row = append(row, string(value))
	}
	return row, nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
