package certs

import (
	"crypto/x509"
	"fmt"
	"strings"
)

// LoadAuthority reads the certificates to trust from a PEM file.
func LoadAuthority(file string) (*x509.CertPool, error) {
	file = strings.TrimSpace(file)
	chain, err := readChain(file)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(chain) {
		return nil, fmt.Errorf("%s has no certificate that can be used", file)
	}
	return pool, nil
}
