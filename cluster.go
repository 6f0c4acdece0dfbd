package tactus

import (
	"context"
	"errors"
	"time"

	"github.com/tactus-go/tactus/actors"
	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/custody"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/upgrade"
)

// rejoinPause paces a node's attempts to get back into its cluster.
const rejoinPause = time.Second

// Cluster is a server's way to the other nodes. Package cluster makes one.
// Only the server may call its methods, which a later release may change.
type Cluster interface{ mesh.Cluster }

// join makes the server's node, as a member of its cluster.
func (s *Server) join(ctx context.Context, settings actors.Config, listener *transport.Server) (*actors.Node, error) {
	node, err := actors.Join(ctx, settings, listener.URL())
	if err != nil {
		return nil, err
	}
	if node.Store() != nil {
		if err := s.build.Register(ctx, upgrade.Store{Store: node.Store(), Persist: node.Persist}); err != nil {
			return nil, errors.Join(err, node.Close(s.config.ShutdownTimeout))
		}
	}
	s.node.Store(node)
	return node, nil
}

// keepRunning waits until ctx ends, and replaces each node that is buried. It returns the one to shut down, if any.
// A lone server that has lost its store to another stops.
func (s *Server) keepRunning(ctx context.Context, settings actors.Config, listener *transport.Server) (*actors.Node, error) {
	for node := s.node.Load(); node != nil; node = s.rejoin(ctx, settings, listener) {
		select {
		case <-ctx.Done():
			return node, nil
		case <-node.Lost():
		}
		if s.config.Cluster == nil {
			s.ready.Store(false)
			return nil, errors.Join(custody.ErrOusted, s.discard(node))
		}
		s.config.Log.Error("the other nodes have taken this one for dead: its worlds stop here, and it joins the cluster afresh")
		if err := s.discard(node); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (s *Server) discard(node *actors.Node) error {
	node.Abandon()
	return errors.Join(node.StopWorlds(s.config.ShutdownTimeout), node.Close(s.config.ShutdownTimeout))
}

// rejoin returns a new node that has started, or nil once ctx ends.
func (s *Server) rejoin(ctx context.Context, settings actors.Config, listener *transport.Server) *actors.Node {
	for ctx.Err() == nil {
		node, err := s.join(ctx, settings, listener)
		if err == nil {
			if err = node.Start(ctx); err == nil {
				return node
			}
			err = errors.Join(err, s.discard(node))
		}
		s.config.Log.Error("cannot join the cluster, and will try again", "error", err)
		select {
		case <-time.After(rejoinPause):
		case <-ctx.Done():
		}
	}
	return nil
}

func (s *Server) nodes() []admin.Node {
	if node := s.node.Load(); node != nil {
		return node.Nodes()
	}
	return nil
}

func (s *Server) drain(ctx context.Context, id string) error {
	if node := s.node.Load(); node != nil {
		return node.DrainNode(ctx, id)
	}
	return errNotRunning
}
