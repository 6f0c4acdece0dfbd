package cluster

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/tactus-go/tactus/actors"
	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

const (
	portActor = "tactus"
	// batchSize is how many parcels Proto.Actor sends at once, and the first size of its queues.
	batchSize = 100
)

// port carries parcels over Proto.Actor remote. It has an actor system to itself,
// since a peer can reach every actor of the system that it talks to.
type port struct {
	system  *actor.ActorSystem
	remote  *remote.Remote
	address string
	// receivers has the peers of each membership, by its ID. They are given one parcel at a time.
	receivers sync.Map
	lines     sync.Map // by gRPC target
	dialled   atomic.Uint64
}

func openPort(config Config) (*port, error) {
	host, portText, _ := net.SplitHostPort(config.NodeAddr) // it has been checked
	number, _ := strconv.Atoi(portText)
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	// Proto.Actor logs each failed attempt to connect, and every message that it drops, whole.
	p := &port{system: actors.NewSystem(slog.New(slog.DiscardHandler))}
	p.remote = remote.NewRemote(p.system, p.remoteConfig(host, number, config.TLS))
	if err := fault.Call(p.remote.Start); err != nil { // it panics if it cannot listen
		p.system.Shutdown()
		return nil, fmt.Errorf("listen for other nodes on %s: %s", config.NodeAddr, strings.TrimPrefix(err.Error(), "panic: failed to listen: "))
	}
	_, portText, _ = net.SplitHostPort(p.system.Address())
	p.address = host + ":" + portText // the name, which a certificate may be for
	_, err := p.system.Root.SpawnNamed(actor.PropsFromFunc(p.receive), portActor)
	return p, err
}

func (p *port) remoteConfig(host string, number int, mutual *tls.Config) *remote.Config {
	client, server := insecure.NewCredentials(), insecure.NewCredentials()
	if mutual != nil {
		mutual = mutual.Clone()
		mutual.MinVersion, mutual.ClientAuth, mutual.ClientCAs = tls.VersionTLS13, tls.RequireAndVerifyClientCert, mutual.RootCAs
		client, server = credentials.NewTLS(mutual), credentials.NewTLS(mutual)
	}
	config := remote.Configure(host, number,
		remote.WithEndpointWriterBatchSize(batchSize), remote.WithEndpointWriterQueueSize(batchSize),
		remote.WithEndpointManagerBatchSize(batchSize), remote.WithEndpointManagerQueueSize(batchSize),
		// The keep-alive frees a writer that is stuck on a peer whose machine has vanished.
		remote.WithDialOptions(grpc.WithTransportCredentials(client), grpc.WithNoProxy(),
			grpc.WithStreamInterceptor(p.openStream), redialWithin(reportInterval),
			grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second})),
		// A batch past gRPC's limit would vanish. None can be larger than the queue.
		remote.WithServerOptions(grpc.Creds(server), grpc.MaxRecvMsgSize(2*maxQueued),
			grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second})),
	)
	config.MaxRetryCount = 1 // the next parcel tries again
	return config
}

func (p *port) receive(ctx actor.Context) {
	if parcel, ok := ctx.Message().(*meshpb.Parcel); ok {
		if receiver, ok := p.receivers.Load(parcel.GetTo()); ok { // or it is for an earlier node at this address
			receiver.(*peers).receive(parcel)
		}
	}
}

// close does not use Proto.Actor's graceful shutdown, which races with its own readers.
func (p *port) close() {
	p.remote.Shutdown(false)
	p.system.Shutdown()
}
