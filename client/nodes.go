package client

import (
	"slices"

	"github.com/tactus-go/tactus/internal/transport"
)

// maxListed is how many of a welcome's nodes the client keeps.
const maxListed = 32

// lead is somewhere to try to connect.
type lead struct {
	node transport.Node
	// A redirect gives these two: its ticket, and the transport that it came over.
	ticket []byte
	kind   transport.Kind
}

// listedBy returns the nodes of a welcome that are safe to try.
func listedBy(from transport.Node, addresses []string) (nodes []transport.Node) {
	for _, address := range addresses[:min(len(addresses), maxListed)] {
		if node, err := from.Refer(address); err == nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// rota is the known nodes, in the order in which to try them.
type rota []transport.Node

func (r *rota) add(nodes ...transport.Node) {
	for _, node := range nodes {
		if !slices.Contains(*r, node) {
			*r = append(*r, node)
		}
	}
}

// putLast makes a node the one with the longest to wait.
func (r *rota) putLast(node transport.Node) { *r = append(r.without(node), node) }

// without leaves room for one more, however many nodes the redirects name.
func (r *rota) without(node transport.Node) rota {
	rest := slices.DeleteFunc(*r, func(n transport.Node) bool { return n == node })
	return rest[:min(len(rest), 4*maxListed)]
}
