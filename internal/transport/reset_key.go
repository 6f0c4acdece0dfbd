package transport

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/quic-go/quic-go"
)

// resetKey returns the key with which a server tells a client that its connection is no more.
//
// Whoever has the key can end the server's connections, and so can anyone who can reach a second
// live server that has it (RFC 9000, section 21.11). So it outlasts the process only if there is
// a secret to derive it from, and a name for the socket that no other can have at the same time.
func resetKey(c *ServerConfig, tlsConfig *tls.Config) *quic.StatelessResetKey {
	var key quic.StatelessResetKey
	secret, noSecret := privateKey(c, tlsConfig)
	machine, noName := machineName()
	if !c.Exclusive || noSecret != nil || noName != nil {
		_, _ = rand.Read(key[:]) // never fails
		return &key
	}
	mac := hmac.New(sha256.New, secret)
	_, _ = fmt.Fprintf(mac, "tactus stateless reset %q %q", machine, c.UDP.LocalAddr())
	mac.Sum(key[:0])
	return &key
}

func privateKey(c *ServerConfig, tlsConfig *tls.Config) ([]byte, error) {
	switch {
	case c.CertFile != "":
		cert, err := tlsConfig.GetCertificate(nil)
		if err != nil {
			return nil, err
		}
		return x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
	case len(tlsConfig.Certificates) > 0:
		return x509.MarshalPKCS8PrivateKey(tlsConfig.Certificates[0].PrivateKey)
	default:
		return nil, errors.ErrUnsupported
	}
}

// machineName works on Linux only. The boot id tells cloned machines apart, and the rest the containers on one.
func machineName() (string, error) {
	boot, noBoot := os.ReadFile("/proc/sys/kernel/random/boot_id")
	host, noHost := os.Hostname()
	addresses, noAddresses := net.InterfaceAddrs()
	return fmt.Sprintf("%q %q %v", boot, host, addresses), errors.Join(noBoot, noHost, noAddresses)
}
