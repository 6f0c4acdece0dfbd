package postgres

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/localdb"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
)

// security names the weakest way in which a host may be reached.
func security(h host) string {
	weakest := "verified"
	for _, route := range routes(h.ConnConfig) {
		if route.TLSConfig == nil {
			return "plain"
		}
		if route.TLSConfig.InsecureSkipVerify || route.TLSConfig.ServerName != route.Host {
			weakest = "unverified"
		}
	}
	return weakest
}

func TestTLSIsVerifiedOffLoopbackUnlessAModeIsStated(t *testing.T) {
	services := filepath.Join(t.TempDir(), "services")
	must(t, os.WriteFile(services, []byte("[plain]\nhost=db.example\nsslmode=disable\n[silent]\nhost=db.example\n"), 0o600))
	for _, test := range []struct{ url, variable, value, want string }{
		{url: "db.example/game", want: "verified"},
		{url: "db.example/game?", want: "verified"},
		{url: "db.example?pool_max_conns=2&", want: "verified"},
		{url: "10.0.0.7,[2001:db8::1],localhost.example,127.0.0.1.example", want: "verified verified verified verified"},
		{url: "127.0.0.1,127.9.9.9,[::1],LocalHost", want: "plain plain plain plain"},
		{url: "localhost.,db.localhost", want: "verified verified"}, // Go asks DNS for these
		{url: "localhost,db.example,127.0.0.1", want: "plain verified plain"},
		{url: "/game?host=/run/postgresql,db.example", want: "plain verified"},
		{url: "localhost/game?host=db.example", want: "verified"},
		{url: "/game", variable: "PGHOST", value: "db.example", want: "verified"},
		{url: "db.example?sslmode=", want: "verified"},
		{url: "db.example?sslmode=disable&sslmode=", want: "verified"},
		{url: "db.example?ssl=true", want: "verified"},
		{url: "db.example?application_name=sslmode%3Ddisable", want: "verified"},
		{url: "db.example?sslmode=disable", want: "plain"},
		{url: "db.example?sslmode=prefer", want: "plain"},
		{url: "db.example?sslmode=require", want: "unverified"},
		{url: "localhost?sslmode=verify-full", want: "verified"},
		{url: "db.example", variable: "PGSSLMODE", value: "prefer", want: "plain"},
		{url: "?service=plain", want: "plain"},
		{url: "?service=silent", want: "verified"},
		{url: "", variable: "PGSERVICE", value: "plain", want: "plain"},
	} {
		t.Run(test.url+test.variable, func(t *testing.T) {
			t.Setenv("PGSSLMODE", "")
			t.Setenv("PGSERVICEFILE", services)
			if test.variable != "" {
				t.Setenv(test.variable, test.value)
			}
			hosts, err := parseHosts("postgres://" + test.url)
			must(t, err)
			var got []string
			for _, h := range hosts {
				got = append(got, security(h))
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %s; want %s", got, test.want)
			}
		})
	}
}

// enableTLS gives a server a certificate for a name, and returns its file.
func enableTLS(t *testing.T, server *localdb.Server, name string) string {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = name
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	folder := dataFolder(t, server)
	for file, block := range map[string]*pem.Block{"server.crt": {Type: "CERTIFICATE", Bytes: certificate}, "server.key": {Type: "PRIVATE KEY", Bytes: secret}} {
		// The server writes the file, since it must own it.
		execute(t, server.URL, fmt.Sprintf(`SELECT lo_from_bytea(7, '\x%x'); SELECT lo_export(7, '%s'); SELECT lo_unlink(7)`, pem.EncodeToMemory(block), file))
		must(t, os.Chmod(filepath.Join(folder, file), 0o600))
	}
	execute(t, server.URL, `ALTER SYSTEM SET ssl = on`)
	must(t, server.Stop())
	must(t, server.Start(t.Context()))
	return filepath.Join(folder, "server.crt")
}

func TestADatabaseOffLoopbackMustShowItsCertificate(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	server := localdbtest.Postgres(t)
	// try reaches the server under another name, which it resolves itself.
	try := func(name, query string) error {
		at := parseURL(t, server.URL)
		at.Host, at.RawQuery = name+":"+at.Port(), query
		hosts, err := parseHosts(at.String())
		must(t, err)
		hosts[0].ConnConfig.LookupFunc = func(context.Context, string) ([]string, error) { return []string{"127.0.0.1"}, nil }
		s, err := openHosts(t.Context(), hosts)
		if err != nil {
			return err
		}
		return s.Close()
	}
	wantRemedy := func(err error, cause string) {
		t.Helper()
		if text := fmt.Sprint(err); !strings.Contains(text, cause) || !strings.Contains(text, "sslrootcert=") || !strings.Contains(text, "sslmode=disable") {
			t.Errorf("got %v; want %q and the remedies", err, cause)
		}
	}

	wantRemedy(try("db.example", ""), "refused TLS")
	must(t, try("db.example", "sslmode=disable"))
	must(t, try("localhost", ""))

	trust := "sslrootcert=" + url.PathEscape(enableTLS(t, server, "db.example"))
	wantRemedy(try("db.example", ""), "certificate")
	wantRemedy(try("other.example", trust), "not other.example")
	must(t, try("db.example", trust))
	must(t, try("db.example", "sslmode=require"))
}
