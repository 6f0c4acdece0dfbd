// Package certs supplies a server's TLS certificate: a self-signed one for
// development, or one from PEM files. Both stay fresh without a goroutine.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	day = 24 * time.Hour

	lifetime  = 13 * day // browsers trust a hash only if the certificate is valid for at most 14 days
	clockSkew = time.Hour

	renewalDue    = 7 * day
	renewalForced = 12 * day
	// hashGrace is how long a client has to connect with a hash that it was given.
	hashGrace = time.Minute
)

// Development is a self-signed certificate that clients trust by its hash.
//
// A handshake does not tell which hash the client holds. So a renewal, due after
// a week, waits until nobody has asked for the hash for a minute, for up to five days.
type Development struct {
	mu        sync.Mutex
	cert      *tls.Certificate
	hashGiven time.Time
}

// NewDevelopment makes the first certificate.
func NewDevelopment() (*Development, error) {
	cert, err := selfSign()
	if err != nil {
		return nil, fmt.Errorf("make a development certificate: %w", err)
	}
	return &Development{cert: cert}, nil
}

// GetCertificate is for the field of that name in a tls.Config.
func (d *Development) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.renewIfDue()
	return d.cert, nil
}

// Hash returns the current certificate's SHA-256, in hex.
func (d *Development) Hash() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.renewIfDue()
	d.hashGiven = time.Now()
	sum := sha256.Sum256(d.cert.Leaf.Raw)
	return hex.EncodeToString(sum[:])
}

func (d *Development) renewIfDue() {
	age := time.Since(d.cert.Leaf.NotBefore) // by the wall clock, which runs while a laptop sleeps
	awaited := time.Since(d.hashGiven) < hashGrace
	if age >= 0 && (age < renewalDue || awaited && age < renewalForced) {
		return
	}
	// What succeeded once has no cause to fail, and the next call would try again.
	if cert, err := selfSign(); err == nil {
		d.cert = cert
	}
}

func selfSign() (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	start := time.Now().Add(-clockSkew)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Tactus development"},
		NotBefore:   start,
		NotAfter:    start.Add(lifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, nil
}
