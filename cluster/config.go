package cluster

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tactus-go/tactus/internal/typed"
)

// Config holds one node's settings. Zero means the default.
type Config struct {
	// Etcd lists etcd's client addresses, as host:port or URLs. It is required. The default port is 2379.
	Etcd []string
	// EtcdTLS gives etcd's authority, and a certificate if etcd asks for one. Without it, an etcd
	// that is off loopback, or has an https URL, is verified by the system's authorities.
	EtcdTLS *tls.Config
	// InsecureEtcd allows an etcd off loopback to be reached without TLS, or without verifying
	// its certificate. Whoever can read that traffic can log in as any player.
	InsecureEtcd bool
	// EtcdUser and EtcdPassword are for an etcd that asks for them.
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
	for entry := range strings.FieldsSeq(strings.ReplaceAll(typed.Trim(strings.Join(c.Etcd, ",")), ",", " ")) {
		entry = strings.TrimRight(strings.ToLower(entry), "/")
		if u, err := parseURL(entry, "http"); err == nil && u.Port() == "" {
			entry += ":2379"
		}
		endpoints = append(endpoints, entry)
	}
	c.Etcd = endpoints
	c.EtcdUser, c.EtcdPassword = typed.Trim(c.EtcdUser), typed.Trim(c.EtcdPassword)
	c.Name = cmp.Or(strings.ToLower(typed.Trim(c.Name)), "tactus")
	c.NodeAddr = cmp.Or(strings.ToLower(typed.Trim(c.NodeAddr)), "127.0.0.1:0")
	c.PublicAddr = strings.TrimRight(strings.ToLower(typed.Trim(c.PublicAddr)), "/")
	c.Lease = cmp.Or(c.Lease, 6*time.Second)
	return c
}

func (c Config) check() error {
	switch {
	case !clusterName.MatchString(c.Name):
		return fmt.Errorf("Config.Name is %q, and must be 1 to 64 letters, digits, dots, dashes or underscores", c.Name)
	case c.Lease < 2*time.Second || c.Lease%time.Second != 0:
		return fmt.Errorf("Config.Lease is %v, and must be whole seconds, at least 2", c.Lease)
	}
	if _, err := parseURL(c.PublicAddr, "https"); err != nil && c.PublicAddr != "" {
		return fmt.Errorf("Config.PublicAddr %w", err)
	}
	return cmp.Or(c.checkEtcd(), c.checkNode())
}

func (c Config) checkEtcd() error {
	for _, endpoint := range c.Etcd {
		switch _, err := parseURL(endpoint, "http"); {
		case strings.Contains(endpoint, "@"):
			return errors.New("an address in Config.Etcd holds a user: give that in Config.EtcdUser and Config.EtcdPassword")
		case err != nil:
			return fmt.Errorf("an address in Config.Etcd %w", err)
		case !strings.HasPrefix(endpoint, "http://") || c.etcdTLS() == nil: // or else etcd's client would go without
		case c.EtcdTLS != nil:
			return fmt.Errorf("Config.Etcd has %s, which must be https to go with Config.EtcdTLS", endpoint)
		case slices.ContainsFunc(c.Etcd, isHTTPS):
			return fmt.Errorf("Config.Etcd has %s, which must be https as others are", endpoint)
		default:
			return fmt.Errorf("Config.Etcd has %s, and an etcd off loopback needs TLS, since it holds the key that logs in "+
				"as any player: use https, or on a network that you trust, set Config.InsecureEtcd", endpoint)
		}
	}
	switch {
	case len(c.Etcd) == 0:
		return errors.New("Config.Etcd is empty: give etcd's address, such as 127.0.0.1:2379")
	case c.etcdNeedsTLS() && c.etcdTLS().InsecureSkipVerify:
		return errors.New("Config.EtcdTLS has InsecureSkipVerify, and etcd is off loopback: give its authority in RootCAs, or set Config.InsecureEtcd")
	case (c.EtcdUser == "") != (c.EtcdPassword == ""):
		return errors.New("Config.EtcdUser and Config.EtcdPassword go together, and only one is set")
	default:
		return nil
	}
}

func (c Config) checkNode() error {
	host, port, err := net.SplitHostPort(c.NodeAddr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	switch {
	case err != nil:
		return fmt.Errorf("Config.NodeAddr is %q, and must be a host and a port, such as 10.0.0.1:4435", c.NodeAddr)
	case typed.IsEveryInterface(host):
		return fmt.Errorf("Config.NodeAddr is %q, and needs the host at which other nodes reach this one", c.NodeAddr)
	case c.TLS != nil:
		return checkNodeTLS(c.TLS, host)
	case !typed.IsLoopback(host):
		return fmt.Errorf("Config.NodeAddr %s is not on loopback, so it needs Config.TLS: whoever reaches that port controls the node", c.NodeAddr)
	default:
		return nil
	}
}

// etcdTLS returns how every member of etcd is reached, with nil for plain text.
// Left to itself, etcd's client would go by the first address alone.
func (c Config) etcdTLS() *tls.Config {
	if c.EtcdTLS == nil && (c.etcdNeedsTLS() || slices.ContainsFunc(c.Etcd, isHTTPS)) {
		return new(tls.Config)
	}
	return c.EtcdTLS
}

func (c Config) etcdNeedsTLS() bool {
	return !c.InsecureEtcd && slices.ContainsFunc(c.Etcd, func(endpoint string) bool {
		u, err := parseURL(endpoint, "http")
		return err != nil || !typed.IsLoopback(u.Hostname())
	})
}

func isHTTPS(endpoint string) bool { return strings.HasPrefix(endpoint, "https://") }

// publicURL returns where to send clients, given where the server listens.
func (c Config) publicURL(listening string) (string, error) {
	u, err := parseURL(cmp.Or(c.PublicAddr, listening), "https")
	if err != nil {
		return "", fmt.Errorf("Config.PublicAddr %w", err)
	}
	if host, _, err := net.SplitHostPort(c.NodeAddr); err == nil && c.TLS != nil && c.PublicAddr == "" && !typed.IsLoopback(host) && typed.IsLoopback(u.Hostname()) {
		return "", errors.New("Config.PublicAddr (-public-addr) is needed: other nodes cannot send clients to an address on loopback or on every interface")
	}
	return u.String(), nil
}

// parseURL reads a host, with or without a port and a scheme. Its error goes on from the setting's name.
func parseURL(text, defaultScheme string) (*url.URL, error) {
	full := text
	if !strings.Contains(text, "://") {
		full = defaultScheme + "://" + text
	}
	u, err := url.Parse(full)
	if err == nil && u.Port() != "" {
		_, err = strconv.ParseUint(u.Port(), 10, 16)
	}
	if err != nil || typed.IsEveryInterface(u.Hostname()) || full != "https://"+u.Host && full != "http://"+u.Host {
		return nil, fmt.Errorf("is %q, and must be a host and a port, or an http or https URL without a path", text)
	}
	return u, nil
}
