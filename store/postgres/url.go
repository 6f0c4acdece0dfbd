package postgres

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgservicefile"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tactus-go/tactus/internal/typed"
)

const connectTimeout = 5 * time.Second

// host is one of a URL's hosts, with a configuration that leads to no other.
type host struct {
	*pgxpool.Config
	tlsByDefault bool
}

func (h host) String() string {
	return net.JoinHostPort(h.ConnConfig.Host, strconv.Itoa(int(h.ConnConfig.Port)))
}

// explain adds the remedy to a failure of TLS that the operator did not ask for.
func (h host) explain(err error) error {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	if !h.tlsByDefault || !unverified && !strings.Contains(err.Error(), "refused TLS") { // pgx has no type for that
		return err
	}
	return fmt.Errorf("%w: a database on another machine needs TLS, with a certificate for its name: "+
		"add sslrootcert=FILE to the URL to trust its authority, or sslmode=disable if nobody else can reach that network", err)
}

// parseHosts returns a URL's hosts, in order.
func parseHosts(location string) ([]host, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(location), "://")
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("the URL must be like postgres://user:password@host:5432/database")
	}
	// Part of such a password would be taken for the host or the database, which errors name.
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?") {
		return nil, errors.New("the URL is ambiguous: in a user, a password or a parameter, write @ as %40, / as %2F and ? as %3F")
	}
	address, query, _ := strings.Cut(rest, "?")
	hosts, err := parse(address, query)
	if err != nil || statedSSLMode(query) != "" {
		return hosts, err
	}
	verified, err := parse(address, strings.TrimPrefix(strings.TrimSuffix(query, "&")+"&sslmode=verify-full", "&"))
	if err != nil {
		return nil, err
	}
	for i, h := range hosts {
		if !isLocal(h.ConnConfig.Host) {
			hosts[i] = host{Config: verified[i].Config, tlsByDefault: true}
		}
	}
	return hosts, nil
}

func parse(address, query string) ([]host, error) {
	config, err := pgxpool.ParseConfig(strings.TrimSuffix("postgres://"+address+"?"+query, "?"))
	if invalid, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		// pgx quotes the URL and parts of it, and hides a password only where it can recognize one.
		invalid.ConnString = ""
		message := strings.Replace(invalid.Error(), "``", "the URL", 1)
		return nil, errors.New(regexp.MustCompile(`".*"`).ReplaceAllString(message, `"..."`))
	}
	if err != nil {
		return nil, err
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	// Named statements collide behind a pooler, which may run each transaction on another connection.
	if config.ConnConfig.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}

	var hosts []host
	for _, route := range routes(config.ConnConfig) {
		h := host{Config: config.Copy()}
		c := h.ConnConfig
		own := slices.DeleteFunc(routes(c), func(r *pgconn.FallbackConfig) bool { return r.Host != route.Host || r.Port != route.Port })
		c.Host, c.Port, c.TLSConfig, c.Fallbacks = route.Host, route.Port, own[0].TLSConfig, own[1:]
		if !slices.ContainsFunc(hosts, func(other host) bool { return other.String() == h.String() }) {
			hosts = append(hosts, h)
		}
	}
	return hosts, nil
}

// routes returns what pgx would try in turn: each host, with TLS or without, or both.
func routes(c *pgx.ConnConfig) []*pgconn.FallbackConfig {
	return append([]*pgconn.FallbackConfig{{Host: c.Host, Port: c.Port, TLSConfig: c.TLSConfig}}, c.Fallbacks...)
}

// statedSSLMode returns the sslmode of a URL's query, its service file or the environment,
// in pgx's order. pgx itself does not tell its default, prefer, from the operator's choice.
func statedSSLMode(query string) string {
	parameters, _ := url.ParseQuery(query) // what it skips counts as not stated
	setting := func(name, otherwise string) string {
		if values := parameters[name]; len(values) > 0 {
			return strings.TrimSpace(values[len(values)-1])
		}
		return otherwise
	}
	mode := os.Getenv("PGSSLMODE")
	path := setting("servicefile", cmp.Or(os.Getenv("PGSERVICEFILE"), defaultServiceFile()))
	if file, err := pgservicefile.ReadServicefile(path); err == nil {
		if service, err := file.GetService(setting("service", os.Getenv("PGSERVICE"))); err == nil {
			if stated, ok := service.Settings["sslmode"]; ok {
				mode = stated
			}
		}
	}
	return setting("sslmode", mode)
}

func defaultServiceFile() string {
	const name = ".pg_service.conf"
	if runtime.GOOS == "windows" {
		path := filepath.Join(os.Getenv("APPDATA"), "postgresql", name)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, name)
}

// isLocal reports whether a host is a Unix socket or loopback.
func isLocal(host string) bool {
	network, _ := pgconn.NetworkAddress(host, 0)
	return network == "unix" || typed.IsLoopback(host)
}
