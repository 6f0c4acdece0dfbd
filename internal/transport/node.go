package transport

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tactus-go/tactus/internal/typed"
)

// Node is the address of a server that a client may dial. Its String is fit for [Dial].
type Node struct {
	address address
	prefix  string
}

// ParseNodes reads addresses that are separated by commas. It returns at least one, and none twice.
func ParseNodes(list string) ([]Node, error) {
	addrs := slices.DeleteFunc(strings.Split(list, ","), func(s string) bool { return typed.Trim(s) == "" })
	if len(addrs) == 0 {
		addrs = []string{""} // for its error
	}
	var nodes []Node
	for _, addr := range addrs {
		node, err := parseNode(addr)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}

func parseNode(addr string) (Node, error) {
	d, err := newDialer(addr, DialConfig{})
	if err != nil {
		return Node{}, err
	}
	return Node{d.server, d.prefix}, nil
}

// Refer reads an address that the server at n has named. It is never trusted more
// easily than n: it gets TLS if n has it, and is on loopback only if n is.
func (n Node) Refer(addr string) (Node, error) {
	to, err := parseNode(addr)
	if err != nil {
		return Node{}, err
	}
	if isLoopback(to.address.host) && !isLoopback(n.address.host) {
		return Node{}, fmt.Errorf("%q is on loopback, and %s is not", addr, n)
	}
	to.address.plain = to.address.plain && n.address.plain
	return to, nil
}

func (n Node) String() string {
	u := url.URL{Scheme: "http", Host: n.address.String()}
	text := u.String()
	if n.prefix != "" {
		text += n.prefix + routesPath
	}
	if n.address.plain {
		return text
	}
	return strings.TrimPrefix(text, "http://")
}
