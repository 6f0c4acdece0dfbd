package transport

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tactus-go/tactus/internal/certs"
)

// Application protocols, as TLS negotiates them.
const (
	alpnTactus = "tactus"
	alpnHTTP1  = "http/1.1"
	alpnACME   = "acme-tls/1"
)

var errWrongCertificate = errors.New("the server's certificate does not match CertificateHash")

// serverTLS returns the server's TLS settings, and its development certificate if it has one.
func serverTLS(c *ServerConfig) (*tls.Config, *certs.Development, error) {
	switch {
	case c.TLS != nil && c.CertFile+c.KeyFile != "":
		return nil, nil, errors.New("Config.TLS is set beside Config.CertFile or Config.KeyFile: choose one source of certificates")
	case c.TLS != nil:
		if len(c.TLS.Certificates) == 0 && c.TLS.GetCertificate == nil && c.TLS.GetConfigForClient == nil {
			return nil, nil, errors.New("Config.TLS has no certificate: set its Certificates, GetCertificate or GetConfigForClient")
		}
		return c.TLS, nil, nil
	case c.CertFile != "":
		files, err := certs.LoadFiles(c.CertFile, c.KeyFile, c.Log)
		if err != nil {
			return nil, nil, err
		}
		return &tls.Config{GetCertificate: files.GetCertificate}, nil, nil
	case c.KeyFile != "":
		return nil, nil, errors.New("Config.KeyFile is set without Config.CertFile")
	default:
		development, err := certs.NewDevelopment()
		if err != nil {
			return nil, nil, err
		}
		return &tls.Config{GetCertificate: development.GetCertificate}, development, nil
	}
}

// withProtocols returns a copy of config that speaks the given protocols, as does any config
// that it picks for a client. Of its own protocols, only ACME's challenge stays.
func withProtocols(config *tls.Config, protocols ...string) *tls.Config {
	c := config.Clone()
	c.NextProtos = protocols
	if slices.Contains(config.NextProtos, alpnACME) {
		c.NextProtos = append(slices.Clip(protocols), alpnACME)
	}
	if pick := config.GetConfigForClient; pick != nil {
		c.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			picked, err := pick(hello)
			if picked == nil || err != nil {
				return nil, err
			}
			return withProtocols(picked, protocols...), nil
		}
	}
	return c
}

// clientTLS returns the settings by which a client trusts the server at host.
func clientTLS(c DialConfig, host string) (*tls.Config, error) {
	config := c.TLS.Clone()
	if config == nil {
		config = &tls.Config{InsecureSkipVerify: isLoopback(host)} //nolint:gosec // The traffic never leaves this machine.
	}
	config.ServerName = cmp.Or(config.ServerName, host)
	if c.CertificateHash == "" {
		return config, nil
	}
	want, err := hex.DecodeString(strings.ReplaceAll(strings.TrimSpace(c.CertificateHash), ":", ""))
	if err != nil || len(want) != sha256.Size {
		return nil, fmt.Errorf("Config.CertificateHash %q is not a SHA-256 hash of 64 hex digits", c.CertificateHash)
	}
	verifyMore := config.VerifyConnection
	config.InsecureSkipVerify = true // the hash takes the place of the chain
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if got := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(got[:], want) {
			return fmt.Errorf("%w: its hash is %x", errWrongCertificate, got)
		}
		if verifyMore != nil {
			return verifyMore(state)
		}
		return nil
	}
	return config, nil
}
