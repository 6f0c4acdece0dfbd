package cluster_test

import (
	"crypto/x509"
	"flag"
	"reflect"
	"strings"
	"testing"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cluster"
)

func parse(args ...string) (_ tactus.Cluster, output string, err error) {
	var printed strings.Builder
	flags := flag.NewFlagSet("game", flag.ContinueOnError)
	flags.SetOutput(&printed)
	nodes := cluster.AddFlags(flags)
	if err := new(tactus.Config).ParseFlags(flags, args); err != nil {
		return nil, printed.String(), err
	}
	c, err := nodes()
	return c, printed.String(), err
}

func TestWithoutEtcdThereIsNoCluster(t *testing.T) {
	for _, args := range [][]string{nil, {"-etcd", " , "}, {"-addr", ":443"}} {
		if c, _, err := parse(args...); c != nil || err != nil {
			t.Errorf("%q gave %v, %v", args, c, err)
		}
	}
}

func TestABadFlagIsNamed(t *testing.T) {
	ca := newAuthority(t)
	own := ca.issue("127.0.0.1")
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"-etcd=", "-public-addr=game.example:443"}, "-public-addr needs -etcd"},
		{[]string{"-etcd=ftp://db"}, `an address in -etcd is "ftp://db"`},
		{[]string{"-etcd=db:99999"}, `an address in -etcd is "db:99999"`},
		{[]string{"-etcd=http://db", "-etcd-ca", ca.certFile}, "must be https to go with -etcd-ca"},
		{[]string{"-etcd=http://192.0.2.1"}, "needs TLS, since it holds the key that logs in as any player: use https, or on a network that you trust, set -insecure-etcd"},
		{[]string{"-etcd=http://192.0.2.1", "-insecure-etcd= No"}, "set -insecure-etcd"},
		{[]string{"-etcd=http://127.0.0.1,192.0.2.1"}, "set -insecure-etcd"},
		{[]string{"-etcd=http://127.0.0.1,https://192.0.2.1", "-insecure-etcd"}, "must be https as others are"},
		{[]string{"-etcd-user=game"}, "-etcd-user and -etcd-password go together"},
		{[]string{"-cluster-name=a/b"}, `-cluster-name is "a/b"`},
		{[]string{"-lease=1.5"}, "-lease is 1.5s, and must be whole seconds"},
		{[]string{"-lease=0"}, "-lease: it must not be 0"},
		{[]string{"-lease=1 30"}, "-lease: it must be a time"},
		{[]string{"-lease=soon"}, "-lease: it must be a time"},
		{[]string{"-public-addr=:443"}, `-public-addr is ":443"`},
		{[]string{"-public-addr=https://game.example/play"}, "without a path"},
		{[]string{"-node-addr=127.0.0.1"}, "must be a host and a port"},
		{[]string{"-node-addr=0.0.0.0:4435"}, "needs the host at which other nodes reach this one"},
		{[]string{"-node-addr=192.0.2.1:4435"}, "is not on loopback, so it needs -node-ca and -node-cert"},
		{[]string{"-node-ca=missing.pem"}, "-node-ca: "},
		{[]string{"-node-ca", ca.certFile}, "-node-cert is needed"},
		{[]string{"-node-cert", own.certFile, "-node-key", own.keyFile}, "-node-ca is needed"},
		{[]string{"-node-key", own.keyFile}, "-node-key needs -node-cert"},
		{newAuthority(t).flags("node", own), "unknown authority"},
		{ca.flags("node", ca.issue("192.0.2.1")), "valid for 192.0.2.1, not 127.0.0.1"},
		{ca.flags("node", ca.issue("127.0.0.1", x509.ExtKeyUsageServerAuth)), "as both server and client: x509: certificate specifies an incompatible key usage"},
	} {
		if _, _, err := parse(append([]string{"-etcd=127.0.0.1"}, c.args...)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %q", c.args, err, c.want)
		}
	}
}

func TestFlagsAreTakenAsPeopleTypeThem(t *testing.T) {
	ca := newAuthority(t)
	clean := []string{"-etcd=https://a:2379,b:2379", "-cluster-name=eu", "-lease=10s", "-node-addr=localhost:4435", "-public-addr=https://game.example"}
	typed := []string{"-etcd=\ufeffHTTPS://A/ , b\r\n", "-cluster-name= EU ", "-lease=10", "-node-addr=LocalHost:4435\n", "-public-addr= HTTPS://Game.Example/"}
	clean, typed = append(clean, "-insecure-etcd"), append(typed, "-insecure-etcd= Yes\r\n")
	want, _, _ := parse(clean...)
	if got, _, err := parse(typed...); want == nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
	if _, _, err := parse(append(ca.nodeFlags(), "-etcd=a", "-node-ca", " "+ca.certFile+"\r\n")...); err != nil {
		t.Error(err)
	}
}

func TestNoPasswordIsShown(t *testing.T) {
	t.Setenv("TACTUS_ETCD_PASSWORD", "sesame")
	for _, args := range []string{"-help", "-etcd-password=sesame -help", "-etcd=db", "-etcd=https://game:sesame@db", "-etcd=game:sesame@db:x"} {
		if _, output, err := parse(strings.Fields(args)...); err == nil || strings.Contains(output+err.Error(), "sesame") {
			t.Errorf("%s gave %v, and:\n%s", args, err, output)
		}
	}
}
