package certs

import (
	"cmp"
	"crypto/tls"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
)

// checkInterval is the least time between two readings of the files.
const checkInterval = 2 * time.Second

// Files is a certificate from PEM files, which handshakes read again now and then.
// Reading them outright, not their timestamps, sees every way of replacing a file.
type Files struct {
	certFile, keyFile string
	log               *slog.Logger

	mu      sync.Mutex
	cert    *tls.Certificate
	checked time.Time
	problem string // the last one logged, until the files are good again
}

// LoadFiles reads a certificate chain and its key. An empty keyFile means that certFile holds both.
func LoadFiles(certFile, keyFile string, log *slog.Logger) (*Files, error) {
	certFile = strings.TrimSpace(certFile)
	keyFile = cmp.Or(strings.TrimSpace(keyFile), certFile)
	cert, err := loadKeyPair(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	return &Files{certFile: certFile, keyFile: keyFile, log: log, cert: cert, checked: time.Now()}, nil
}

// GetCertificate is for the field of that name in a tls.Config.
// If the files have gone bad, it logs that once and keeps the certificate that it has.
func (f *Files) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.checked) >= checkInterval {
		f.checked = time.Now()
		f.reload()
	}
	return f.cert, nil
}

func (f *Files) reload() {
	cert, err := loadKeyPair(f.certFile, f.keyFile)
	if err != nil {
		if err.Error() != f.problem {
			f.log.Error("cannot reload the certificate; keeping the old one", "error", err)
		}
		f.problem = err.Error()
		return
	}
	f.problem = ""
	if !slices.EqualFunc(cert.Certificate, f.cert.Certificate, slices.Equal) {
		f.cert = cert
		f.log.Info("reloaded the certificate", "file", f.certFile, "expires", cert.Leaf.NotAfter)
	}
}
