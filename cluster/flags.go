package cluster

import (
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"strings"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/certs"
	"github.com/tactus-go/tactus/internal/typed"
)

// AddFlags adds a node's flags to a set, for [tactus.Config.ParseFlags] to parse. docs/cluster.md
// lists them. The function that it returns then gives their cluster, or nil without -etcd.
func AddFlags(flags *flag.FlagSet) func() (tactus.Cluster, error) {
	var config Config
	var endpoints string
	flags.StringVar(&endpoints, "etcd", "", "a `list` of etcd's addresses; it makes this server a node of a cluster")
	flags.StringVar(&config.EtcdUser, "etcd-user", "", "the `name` to log in to etcd with")
	flags.StringVar(&config.EtcdPassword, "etcd-password", "", "its `secret`; prefer the variable, since other users can see a flag")
	flags.BoolFunc("insecure-etcd", "reach an etcd off loopback without TLS; whoever can read that traffic can log in as any player", func(text string) (err error) {
		config.InsecureEtcd, err = typed.Bool(text)
		return err
	})
	flags.StringVar(&config.Name, "cluster-name", "", "a `name` that tells apart clusters on one etcd (default tactus)")
	flags.StringVar(&config.NodeAddr, "node-addr", "", "the `host:port` at which other nodes reach this one (default a free port of 127.0.0.1)")
	flags.StringVar(&config.PublicAddr, "public-addr", "", "the `host:port` at which clients reach this very node (default -addr)")
	flags.Func("lease", "the `time` without word from this node after which others take its worlds (default 6s)", func(text string) (err error) {
		config.Lease, err = typed.NotZero(typed.Duration)(text)
		return err
	})
	etcdFiles, nodeFiles := addFileFlags(flags, "etcd", "etcd"), addFileFlags(flags, "node", "other nodes")

	return func() (_ tactus.Cluster, err error) {
		config.Etcd = []string{endpoints}
		if config = config.withDefaults(); len(config.Etcd) == 0 {
			return nil, needsNoEtcd(flags)
		}
		if config.EtcdTLS, err = etcdFiles.load(); err != nil {
			return nil, err
		}
		if config.TLS, err = nodeFiles.load(); err != nil {
			return nil, err
		}
		if err := config.check(); err != nil {
			return nil, errors.New(flagNames.Replace(err.Error()))
		}
		return New(config), nil
	}
}

var flagNames = strings.NewReplacer(
	"Config.InsecureEtcd", "-insecure-etcd",
	"Config.EtcdTLS", "-etcd-ca and -etcd-cert", "Config.EtcdUser", "-etcd-user", "Config.EtcdPassword", "-etcd-password",
	"Config.Etcd", "-etcd", "Config.Name", "-cluster-name", "Config.NodeAddr", "-node-addr", "Config.PublicAddr", "-public-addr",
	"Config.Lease", "-lease", "Config.TLS.RootCAs", "-node-ca", "Config.TLS.Certificates", "-node-cert", "Config.TLS", "-node-ca and -node-cert",
)

// needsNoEtcd refuses a node's flags without -etcd, or a server that was meant as a node would take over the others' records.
func needsNoEtcd(flags *flag.FlagSet) (err error) {
	own := flag.NewFlagSet("", flag.ContinueOnError)
	AddFlags(own)
	flags.Visit(func(f *flag.Flag) {
		if f.Name != "etcd" && own.Lookup(f.Name) != nil {
			err = fmt.Errorf("-%s needs -etcd", f.Name)
		}
	})
	return err
}

// tlsFiles are the values of the flags -NAME-ca, -NAME-cert and -NAME-key.
type tlsFiles struct{ name, authority, cert, key string }

func addFileFlags(flags *flag.FlagSet, name, peer string) *tlsFiles {
	f := &tlsFiles{name: name}
	flags.StringVar(&f.authority, name+"-ca", "", "the PEM `file` of the authority that vouches for "+peer)
	flags.StringVar(&f.cert, name+"-cert", "", "the PEM `file` of the certificate to show "+peer)
	flags.StringVar(&f.key, name+"-key", "", "the PEM `file` of its private key, unless that is in the certificate's")
	return f
}

// load returns nil if no file is named. The certificate is read again when it changes.
func (f *tlsFiles) load() (_ *tls.Config, err error) {
	f.authority, f.cert, f.key = typed.Trim(f.authority), typed.Trim(f.cert), typed.Trim(f.key)
	if f.authority+f.cert+f.key == "" {
		return nil, nil
	}
	config := new(tls.Config)
	if f.authority != "" {
		if config.RootCAs, err = certs.LoadAuthority(f.authority); err != nil {
			return nil, fmt.Errorf("-%s-ca: %w", f.name, err)
		}
	}
	if f.cert == "" && f.key != "" {
		return nil, fmt.Errorf("-%s-key needs -%[1]s-cert", f.name)
	}
	if f.cert != "" {
		files, err := certs.LoadFiles(f.cert, f.key, slog.Default())
		if err != nil {
			return nil, fmt.Errorf("-%s-cert: %w", f.name, err)
		}
		config.GetCertificate = files.GetCertificate
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return files.GetCertificate(nil) }
	}
	return config, nil
}
