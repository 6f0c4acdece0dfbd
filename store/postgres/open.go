package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-go/tactus/store/internal/driver"
)

// Open connects to the database at a URL such as postgres://user:password@host/database, and
// creates its tables if need be; many servers may do so at once. A newer format is refused.
// An older one is read as it is, and migrated by the first change.
//
// Of several hosts, the store uses the one that takes writes, and follows a failover. A host that
// is not on loopback must show a valid certificate, unless an sslmode is given. Otherwise the URL's
// parameters and the PG environment variables are those of pgxpool. No error holds the password.
func Open(ctx context.Context, url string) (*Store, error) {
	hosts, err := parseHosts(url)
	if err != nil {
		return nil, fmt.Errorf("postgres: %w", err)
	}
	return openHosts(ctx, hosts)
}

func openHosts(ctx context.Context, hosts []host) (*Store, error) {
	life := driver.NewLife()
	s := &Store{life: life, primary: &primary{hosts: hosts, life: life}}
	s.writer = driver.Writer{Engine: "postgres", Commit: s.commit}
	err := s.primary.start(ctx)
	if err == nil {
		err = s.transact(ctx, func(tx pgx.Tx) error { return create(ctx, tx) })
	}
	if err != nil {
		s.Close()
		var names []string
		for _, h := range hosts {
			names = append(names, h.String())
		}
		return nil, fmt.Errorf("postgres: open the database at %s: %w", strings.Join(names, ","), err)
	}
	return s, nil
}
