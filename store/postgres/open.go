package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tactus-go/tactus/store/internal/driver"
)

const connectTimeout = 5 * time.Second

// Open connects to the database at a URL such as postgres://user:password@host/database, and
// creates its tables if need be; many servers may do so at once. A newer format is refused.
// The URL's parameters and the PG environment variables are those of [pgxpool.ParseConfig].
// No error holds the password.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("postgres: %w", err)
	}
	target := config.ConnConfig
	target.ConnectTimeout = cmp.Or(target.ConnectTimeout, connectTimeout)
	// Otherwise each idle connection would fail one call after the database has restarted.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return true }

	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("postgres: %w", err)
	}
	s := &Store{pool: pool, life: driver.NewLife()}
	if err := s.transact(ctx, func(tx pgx.Tx) error { return create(ctx, tx) }); err != nil {
		pool.Close()
		return nil, fmt.Errorf("postgres: open the database at %s: %w", net.JoinHostPort(target.Host, strconv.Itoa(int(target.Port))), err)
	}
	return s, nil
}

func parseURL(url string) (*pgxpool.Config, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(url), "://")
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("the URL must be like postgres://user:password@host:5432/database")
	}
	// Part of such a password would be taken for the host or the database, which errors name.
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?") {
		return nil, errors.New("the URL is ambiguous: in a user, a password or a parameter, write @ as %40, / as %2F and ? as %3F")
	}
	config, err := pgxpool.ParseConfig("postgres://" + rest)
	if invalid, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		// pgx quotes the URL and parts of it, and hides a password only where it can recognize one.
		invalid.ConnString = ""
		message := strings.Replace(invalid.Error(), "``", "the URL", 1)
		return nil, errors.New(regexp.MustCompile(`".*"`).ReplaceAllString(message, `"..."`))
	}
	return config, err
}
