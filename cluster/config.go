package cluster

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// Config holds one node's settings. Zero means the default.
type Config struct {
	// Etcd lists etcd's client addresses, as host:port or URLs. It is required.
	Etcd []string
	// EtcdTLS, EtcdUser and EtcdPassword are for an etcd that asks for them. Whoever can
	// read the cluster's keys in etcd can log in as any player.
	EtcdTLS                *tls.Config
	EtcdUser, EtcdPassword string
	// Name tells apart the clusters that share an etcd. The default is "tactus".
	Name string

	// NodeAddr is the host and port at which this node listens for the others, and at
	// which they reach it. The default is a free port of 127.0.0.1.
	NodeAddr string
	// TLS secures traffic between nodes, both ways. It needs this node's certificate, valid
	// for the host of NodeAddr, and in RootCAs the authority that signs every node's and
	// nobody else's. Only a NodeAddr on loopback may go without.
	TLS *tls.Config
	// PublicAddr is the host and port, or the URL, at which clients reach this very
	// node. The default is the address at which the server listens.
	PublicAddr string

	// Lease is how long a node may be out of touch with etcd before its worlds are
	// restored elsewhere, in whole seconds. The default is 6 s.
	Lease time.Duration
}

var clusterName = regexp.MustCompile(`^[a-z0-9_.-]{1,64}$`)

func (c Config) withDefaults() Config {
	var endpoints []string
	for _, list := range c.Etcd {
		endpoints = append(endpoints, strings.Fields(strings.ReplaceAll(list, ",", " "))...)
	}
	c.Etcd = endpoints
	c.Name = cmp.Or(strings.ToLower(strings.TrimSpace(c.Name)), "tactus")
	c.NodeAddr = cmp.Or(strings.TrimSpace(c.NodeAddr), "127.0.0.1:0")
	c.PublicAddr = strings.TrimSpace(c.PublicAddr)
	c.Lease = cmp.Or(c.Lease, 6*time.Second)
	return c
}

func (c Config) check() error {
	host, _, err := net.SplitHostPort(c.NodeAddr)
	switch {
	case len(c.Etcd) == 0:
		return errors.New("Config.Etcd is empty: give etcd's address, such as 127.0.0.1:2379")
	case !clusterName.MatchString(c.Name):
		return fmt.Errorf("Config.Name is %q, and must be 1 to 64 letters, digits, dots, dashes or underscores", c.Name)
	case c.Lease < 2*time.Second || c.Lease%time.Second != 0:
		return fmt.Errorf("Config.Lease is %v, and must be whole seconds, at least 2", c.Lease)
	case err != nil:
		return fmt.Errorf("Config.NodeAddr must be a host and a port: %w", err)
	case host == "" || net.ParseIP(host).IsUnspecified():
		return fmt.Errorf("Config.NodeAddr is %q, and needs the host at which other nodes reach this one", c.NodeAddr)
	case c.TLS == nil && !isLoopback(host):
		return fmt.Errorf("Config.NodeAddr %s is not on loopback, so it needs Config.TLS: whoever reaches that port controls the node", c.NodeAddr)
	case c.TLS != nil && (c.TLS.RootCAs == nil || c.TLS.InsecureSkipVerify):
		return errors.New("Config.TLS must verify other nodes against RootCAs of the cluster's own")
	case c.TLS != nil && len(c.TLS.Certificates) == 0 && (c.TLS.GetCertificate == nil || c.TLS.GetClientCertificate == nil):
		return errors.New("Config.TLS has no certificate for this node to present as both server and client")
	default:
		return nil
	}
}

// publicURL returns where to send clients, given where the server listens.
func (c Config) publicURL(listening string) (string, error) {
	public := cmp.Or(c.PublicAddr, listening)
	if !strings.Contains(public, "://") {
		public = "https://" + public
	}
	u, err := url.Parse(public)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return "", fmt.Errorf("Config.PublicAddr is %q, and must be a host and a port, or an https URL", c.PublicAddr)
	}
	if host, _, err := net.SplitHostPort(c.NodeAddr); err == nil && c.TLS != nil && c.PublicAddr == "" && !isLoopback(host) && isLoopback(u.Hostname()) {
		return "", errors.New("Config.PublicAddr is needed: other nodes cannot send clients to an address on loopback or on every interface")
	}
	return u.Scheme + "://" + u.Host, nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
