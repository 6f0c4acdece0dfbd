package cluster

import (
	"crypto/tls"
	"strings"
	"testing"
)

func TestEtcdOffLoopbackGetsVerifiedTLSUnlessItIsCalledInsecure(t *testing.T) {
	unverified := &tls.Config{InsecureSkipVerify: true}
	for _, c := range []struct {
		etcd     string
		tls      *tls.Config
		insecure bool
		want     string
	}{
		{"127.0.0.1, LocalHost, http://[::1]", nil, false, "plain"},
		{"127.0.0.1", unverified, false, "unverified"},
		{"192.0.2.1", nil, false, "verified"},
		{"127.0.0.1, etcd.example", nil, false, "verified"},
		{"localhost.example", nil, false, "verified"},
		{"etcd.localhost", nil, false, "verified"}, // Go asks DNS for it
		{"http://192.0.2.1", nil, false, "refused"},
		{"192.0.2.1", unverified, false, "refused"},
		{"192.0.2.1, http://192.0.2.2", nil, true, "plain"},
		{"192.0.2.1", unverified, true, "unverified"},
		{"192.0.2.1, https://192.0.2.2", nil, true, "verified"},
	} {
		config := Config{Etcd: []string{c.etcd}, EtcdTLS: c.tls, InsecureEtcd: c.insecure}.withDefaults()
		got := "verified"
		switch err := config.check(); {
		case err != nil && strings.Contains(err.Error(), "set Config.InsecureEtcd"):
			got = "refused"
		case err != nil:
			got = err.Error()
		case config.etcdTLS() == nil:
			got = "plain"
		case config.etcdTLS().InsecureSkipVerify:
			got = "unverified"
		}
		if got != c.want {
			t.Errorf("%s, with InsecureEtcd %t: %s, want %s", c.etcd, c.insecure, got, c.want)
		}
	}
}
