package certs

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPEM(t *testing.T) (cert, key string) {
	t.Helper()
	pair, err := selfSign()
	must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	must(t, err)
	return encode("CERTIFICATE", pair.Leaf.Raw), encode("PRIVATE KEY", der)
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func save(t *testing.T, dir, name, text string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	must(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func servedChain(t *testing.T, f *Files) string {
	t.Helper()
	cert, err := f.GetCertificate(nil)
	must(t, err)
	var chain strings.Builder
	for _, der := range cert.Certificate {
		chain.WriteString(encode("CERTIFICATE", der))
	}
	return chain.String()
}

// widen turns ASCII into little-endian UTF-16.
func widen(s string) string { return strings.Join(strings.Split(s, ""), "\x00") + "\x00" }

func TestFilesLoadAsPeopleSaveThem(t *testing.T) {
	leaf, key := newPEM(t)
	issuer, _ := newPEM(t)
	replace := func(old, with string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, old, with) }
	}
	for name, change := range map[string]func(string) string{
		"clean":             func(s string) string { return s },
		"CRLF":              replace("\n", "\r\n"),
		"CR":                replace("\n", "\r"),
		"indented":          replace("\n", " \n\n\t"),
		"BOM":               func(s string) string { return "\ufeff" + s },
		"no final newline":  strings.TrimSpace,
		"comments":          func(s string) string { return "# was ----------BEGIN X-----\nsubject=CN = Zoë\n" + s + "the end\n" },
		"UTF-16":            func(s string) string { return "\xff\xfe" + widen(s) },
		"big-endian UTF-16": func(s string) string { return "\xfe\xff\x00" + strings.TrimSuffix(widen(s), "\x00") },
		"a UTF-16 comment in Chinese": func(s string) string {
			return "\xff\xfe" + widen("# ") + "\x0a\x4e\x77\x6d" + widen("-----BEGIN X\n"+s)
		}, // 上海, with a line feed's byte
	} {
		t.Run(name, func(t *testing.T) {
			dir, chain := t.TempDir(), change(leaf)+change(issuer)
			for _, files := range [][2]string{
				{save(t, dir, "chain.pem", chain), save(t, dir, "key.pem", change(key))},
				{save(t, dir, "key-first.pem", change(key)+chain), ""},
				{save(t, dir, "key-last.pem", chain+change(key)), ""},
			} {
				f, err := LoadFiles(files[0], files[1], slog.Default())
				must(t, err)
				if servedChain(t, f) != leaf+issuer {
					t.Errorf("%s gave another chain", files[0])
				}
			}
		})
	}
}

func TestBadFilesAreNamedWithTheCause(t *testing.T) {
	var expired, expiredKey, future, futureKey string
	synctest.Test(t, func(t *testing.T) { // whose clock starts in 2000
		expired, expiredKey = newPEM(t)
		time.Sleep(200 * 365 * day)
		future, futureKey = newPEM(t)
	})
	cert, key := newPEM(t)
	other, otherKey := newPEM(t)
	for want, texts := range map[string][2]string{
		"key.pem does not match":           {cert, otherKey},
		"which must be the server's own":   {other + cert, key},
		"cert.pem expired on 2000-01-13":   {expired, expiredKey},
		"cert.pem is not valid until":      {future, futureKey},
		"cert.pem holds no certificate":    {key, cert},
		"key.pem holds no private key":     {cert, ""},
		"key.pem is encrypted":             {cert, encode("ENCRYPTED PRIVATE KEY", []byte("secret"))},
		"cert.pem has a PEM block that is": {cert + other[:200], key},
		"cert.pem mixes text encodings":    {cert + widen(other), key},
		"save all of it as UTF-8":          {"\xff\xfe" + widen(cert) + other, key},
		"certificate 2 in":                 {cert + encode("CERTIFICATE", []byte("junk")), key},
		"cannot use the key in":            {cert, encode("PRIVATE KEY", []byte("junk"))},
		"cert.pem is over 1 MiB":           {strings.Repeat("x", maxFileSize+1), key},
	} {
		dir := t.TempDir()
		_, err := LoadFiles(save(t, dir, "cert.pem", texts[0]), save(t, dir, "key.pem", texts[1]), slog.Default())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestBadReloadIsLoggedOnceAndKeepsTheOldCertificate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		dir := t.TempDir()
		first, firstKey := newPEM(t)
		f, err := LoadFiles(save(t, dir, "cert.pem", first), save(t, dir, "key.pem", firstKey), slog.New(slog.NewTextHandler(&log, nil)))
		must(t, err)
		wantServed := func(chain, logged string) {
			t.Helper()
			log.Reset()
			for range 3 {
				time.Sleep(checkInterval)
				if servedChain(t, f) != chain {
					t.Error("served the wrong certificate")
				}
			}
			if got := log.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, logged) {
				t.Errorf("logged %q, want one line with %q", got, logged)
			}
		}

		second, secondKey := newPEM(t)
		save(t, dir, "cert.pem", second)
		wantServed(first, "does not match")
		save(t, dir, "key.pem", secondKey)
		wantServed(second, "reloaded")
		time.Sleep(lifetime)
		wantServed(second, "expired")
		must(t, os.Remove(filepath.Join(dir, "cert.pem")))
		wantServed(second, "cert.pem")
	})
}
