package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/hex"
	"testing"
	"testing/synctest"
	"time"
)

func newDevelopment(t *testing.T) *Development {
	t.Helper()
	d, err := NewDevelopment()
	must(t, err)
	return d
}

// servedHash returns the hash of the certificate that a handshake gets now, which browsers must accept.
func servedHash(t *testing.T, d *Development) string {
	t.Helper()
	cert, err := d.GetCertificate(nil)
	must(t, err)
	leaf := cert.Leaf
	if key, ok := leaf.PublicKey.(*ecdsa.PublicKey); !ok || key.Curve != elliptic.P256() {
		t.Fatal("the key is not ECDSA P-256")
	}
	if leaf.NotAfter.Sub(leaf.NotBefore) >= 14*day || leaf.NotBefore.After(time.Now()) || time.Until(leaf.NotAfter) < day {
		t.Fatalf("at %v, it is valid from %v to %v", time.Now(), leaf.NotBefore, leaf.NotAfter)
	}
	sum := sha256.Sum256(cert.Certificate[0])
	return hex.EncodeToString(sum[:])
}

func TestDevelopmentCertificateRenewsWeekly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, hashes := newDevelopment(t), map[string]bool{}
		for range 30 * 24 {
			hashes[servedHash(t, d)] = true
			time.Sleep(time.Hour)
		}
		if len(hashes) != 5 {
			t.Errorf("served %d certificates in 30 days", len(hashes))
		}
	})
}

func TestHashGivenJustBeforeARenewalStaysGood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDevelopment(t)
		time.Sleep(renewalDue - clockSkew - time.Second)
		hash := d.Hash()
		time.Sleep(hashGrace / 2)
		if d.Hash() != hash || servedHash(t, d) != hash {
			t.Error("renewed while a client was connecting")
		}
		time.Sleep(hashGrace)
		if renewed := d.Hash(); renewed == hash || servedHash(t, d) != renewed {
			t.Error("did not renew at the next quiet moment")
		}
	})
}

func TestConstantAskingCannotPutRenewalOffForGood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDevelopment(t)
		for start := time.Now(); time.Since(start) < lifetime; time.Sleep(hashGrace - time.Second) {
			if d.Hash() != servedHash(t, d) {
				t.Fatal("the hash is not that of the certificate")
			}
		}
	})
}
