package cluster_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// credential is a certificate with its key, also in PEM files.
type credential struct {
	t                 testing.TB
	cert              *x509.Certificate
	key               *ecdsa.PrivateKey
	certFile, keyFile string
}

func newAuthority(t testing.TB) *credential {
	return (&credential{t: t}).sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
}

// issue makes a certificate for an IP address, by default for every usage.
func (c *credential) issue(ip string, usages ...x509.ExtKeyUsage) *credential {
	return c.sign(&x509.Certificate{IPAddresses: []net.IP{net.ParseIP(ip)}, ExtKeyUsage: usages})
}

func (c *credential) sign(template *x509.Certificate) *credential {
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	parent, parentKey := c.cert, c.key
	if parent == nil {
		parent, parentKey = template, key
	}
	der, signErr := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	cert, parseErr := x509.ParseCertificate(der)
	keyDER, marshalErr := x509.MarshalECPrivateKey(key)
	dir := c.t.TempDir()
	made := &credential{c.t, cert, key, filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")}
	if err := errors.Join(keyErr, signErr, parseErr, marshalErr,
		os.WriteFile(made.certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600),
		os.WriteFile(made.keyFile, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER}), 0o600),
	); err != nil {
		c.t.Fatal(err)
	}
	return made
}

// flags returns -NAME-ca for this authority, and -NAME-cert and -NAME-key for another credential.
func (c *credential) flags(name string, own *credential) []string {
	return []string{"-" + name + "-ca", c.certFile, "-" + name + "-cert", own.certFile, "-" + name + "-key", own.keyFile}
}

func (c *credential) nodeFlags() []string { return c.flags("node", c.issue("127.0.0.1")) }
