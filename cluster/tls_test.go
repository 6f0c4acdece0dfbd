//go:build unix

package cluster_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
)

// trusting returns the settings of a client that trusts an authority, and shows a certificate unless that is nil.
func (c *credential) trusting(own *credential) *tls.Config {
	config, shown := &tls.Config{RootCAs: x509.NewCertPool(), NextProtos: []string{"h2"}}, new(tls.Certificate)
	config.RootCAs.AddCert(c.cert)
	if own != nil {
		shown.Certificate, shown.PrivateKey = [][]byte{own.cert.Raw}, own.key
	}
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return shown, nil }
	return config
}

func TestOnlyTheClustersOwnCertificatesGetIn(t *testing.T) {
	t.Parallel()
	b, ca, foreign := newTestbed(t), newAuthority(t), newAuthority(t)
	member := b.start(ca.nodeFlags()...)
	for want, own := range map[string]*credential{"": ca.issue("127.0.0.1"), "certificate required": nil, "unknown certificate authority": foreign.issue("127.0.0.1")} {
		conn, err := tls.Dial("tcp", member.nodeAddr, ca.trusting(own))
		must(t, err)
		_, err = conn.Read(make([]byte, 1)) // in TLS 1.3, the server's verdict comes after the handshake
		if _ = conn.Close(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	b.refused(append(foreign.nodeFlags(), mortal), "no other node can be reached", member.nodeAddr, "unknown authority")
	if member.logged("a node has left") || len(member.members()) != 1 {
		t.Error("the stranger has been a member")
	}
}

func TestEtcdsTLSAndPasswordOutlastTheirTokens(t *testing.T) {
	t.Parallel()
	const password = "open sesame"
	ca := newAuthority(t)
	own := ca.issue("127.0.0.1")
	etcd := localdbtest.Etcd(t, "--cert-file="+own.certFile, "--key-file="+own.keyFile, "--trusted-ca-file="+ca.certFile, "--client-cert-auth",
		"--bcrypt-cost=4", "--auth-token=jwt,sign-method=ES256,ttl=2s,priv-key="+own.keyFile)
	root, err := clientv3.New(clientv3.Config{Endpoints: []string{etcd.URL}, TLS: ca.trusting(own), Logger: zap.NewNop()})
	must(t, err)
	defer root.Close()
	ctx, ignore := t.Context(), func(_ any, err error) { must(t, err) }
	ignore(root.UserAdd(ctx, "root", "unused"))
	ignore(root.UserGrantRole(ctx, "root", "root"))
	ignore(root.RoleAdd(ctx, "game"))
	ignore(root.RoleGrantPermission(ctx, "game", "/game/", clientv3.GetPrefixRangeEnd("/game/"), clientv3.PermissionType(clientv3.PermReadWrite)))
	ignore(root.UserAdd(ctx, "game", password))
	ignore(root.UserGrantRole(ctx, "game", "game"))
	ignore(root.AuthEnable(ctx))

	b := &testbed{t: t, name: "game", etcd: etcd.URL, roomNames: map[string]string{}}
	with := func(more ...string) []string {
		return slices.Concat(ca.flags("etcd", own), []string{"-log-level=debug", "-etcd-user=game", "-etcd-password=" + password + "\r\n"}, more)
	}
	first := b.start(with()...)
	ann := b.play("1", client.QUIC, first)
	logs := b.refused(with("-etcd-password", password+"!"), "invalid user ID or password") +
		b.refused(with("-etcd-user=", "-etcd-password="), "it takes a user") +
		b.refused(with("-cluster-name=other"), "may read and write the keys") +
		b.refused(with("-etcd-ca", newAuthority(t).certFile), "unknown authority")

	// The watch, the lease and the commits each need a new token.
	playOn(2*time.Second, ann)
	second := b.start(with()...)
	must(t, errors.Join(etcd.Kill(), etcd.Start(ctx)))
	bob := b.play("2", client.QUIC, first)
	first.stop()
	b.untilRunning([]string{"1", "2"}, second)
	playOn(0, ann, bob)
	expectUndisturbed(ann, bob)
	if logs += first.log() + second.log(); strings.Contains(logs, password) {
		t.Errorf("the password is in a log:\n%s", logs)
	}
}

func TestANodeThatWantsTLSNeverFallsBackToAPlainEtcd(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	plain := strings.TrimPrefix(b.etcd, "http://")
	b.refused([]string{"-etcd", plain + ",https://" + plain}, "agree about TLS", "-insecure-etcd")
}
