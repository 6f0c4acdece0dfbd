package cluster

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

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
	// receiver is given each parcel, one at a time. It changes with the lease.
	receiver atomic.Pointer[peers]
}

func openPort(config Config, log *slog.Logger) (*port, error) {
	host, portText, _ := net.SplitHostPort(config.NodeAddr) // it has been checked
	number, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("Config.NodeAddr is %q, and its port must be a number", config.NodeAddr)
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	// Proto.Actor logs each failed attempt to connect, and every message that it drops, whole.
	silent := slog.New(slog.DiscardHandler)
	p := &port{system: actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return silent }))}
	p.remote = remote.NewRemote(p.system, remoteConfig(host, int(number), config.TLS))
	if err := fault.Call(p.remote.Start); err != nil { // it panics if it cannot listen
		p.system.Shutdown()
		return nil, fmt.Errorf("listen for other nodes on %s: %s", config.NodeAddr, strings.TrimPrefix(err.Error(), "panic: "))
	}
	_, portText, _ = net.SplitHostPort(p.system.Address())
	p.address = host + ":" + portText // the name, which a certificate may be for
	_, err = p.system.Root.SpawnNamed(actor.PropsFromFunc(p.receive), portActor)
	log.Debug("listening for other nodes", "address", p.address)
	return p, err
}

func remoteConfig(host string, port int, mutual *tls.Config) *remote.Config {
	client, server := insecure.NewCredentials(), insecure.NewCredentials()
	if mutual != nil {
		mutual = mutual.Clone()
		mutual.MinVersion, mutual.ClientAuth, mutual.ClientCAs = tls.VersionTLS13, tls.RequireAndVerifyClientCert, mutual.RootCAs
		client, server = credentials.NewTLS(mutual), credentials.NewTLS(mutual)
	}
	config := remote.Configure(host, port,
		remote.WithEndpointWriterBatchSize(batchSize), remote.WithEndpointWriterQueueSize(batchSize),
		remote.WithEndpointManagerBatchSize(batchSize), remote.WithEndpointManagerQueueSize(batchSize),
		// The keep-alive frees a writer that is stuck on a peer whose machine has vanished.
		remote.WithDialOptions(grpc.WithTransportCredentials(client), grpc.WithNoProxy(),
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
		if receiver := p.receiver.Load(); receiver != nil {
			receiver.receive(parcel)
		}
	}
}

func (p *port) send(address string, parcel *meshpb.Parcel) {
	p.system.Root.Send(actor.NewPID(address, portActor), parcel)
}

// hangUp drops the connection to an address, and what is queued for it.
func (p *port) hangUp(address string) {
	p.system.EventStream.Publish(&remote.EndpointTerminatedEvent{Address: address})
}

// close does not use Proto.Actor's graceful shutdown, which races with its own readers.
func (p *port) close() {
	p.remote.Shutdown(false)
	p.system.Shutdown()
}
