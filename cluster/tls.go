package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
)

// checkNodeTLS finds at the start what would have the other nodes refuse this one.
func checkNodeTLS(config *tls.Config, host string) error {
	switch {
	case config.RootCAs == nil:
		return errors.New("Config.TLS.RootCAs is needed: the authority that signs the nodes' certificates, and nobody else's")
	case config.InsecureSkipVerify:
		return errors.New("Config.TLS must verify other nodes, and has InsecureSkipVerify")
	case len(config.Certificates) == 0 && (config.GetCertificate == nil || config.GetClientCertificate == nil):
		return errors.New("Config.TLS.Certificates is needed, for this node to present as both server and client")
	}
	if err := verifyOwn(config, host); err != nil {
		return fmt.Errorf("Config.TLS.Certificates must be signed by Config.TLS.RootCAs, for the host of Config.NodeAddr, as both server and client: %w", err)
	}
	return nil
}

func verifyOwn(config *tls.Config, host string) (err error) {
	var own *tls.Certificate
	if len(config.Certificates) > 0 {
		own = &config.Certificates[0]
	} else if own, err = config.GetCertificate(&tls.ClientHelloInfo{ServerName: host}); err != nil {
		return err
	}
	if own == nil || len(own.Certificate) == 0 {
		return errors.New("it is empty")
	}
	chain, err := x509.ParseCertificates(slices.Concat(own.Certificate...))
	if err != nil {
		return err
	}
	options := x509.VerifyOptions{DNSName: host, Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
	for _, c := range chain[1:] {
		options.Intermediates.AddCert(c)
	}
	for _, usage := range []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth} {
		options.KeyUsages = []x509.ExtKeyUsage{usage}
		if _, err := chain[0].Verify(options); err != nil {
			return err
		}
	}
	return nil
}
