package cluster

import (
	"context"
	"log/slog"
	"sync"
	"testing"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

var (
	sharedPort *port
	// Muted and Deafened have the IDs of the nodes from which, and to which, the shared port loses parcels.
	Muted, Deafened sync.Map
)

// OpenSharedPort comes before any use of gRPC, whose logger Proto.Actor sets without a lock.
func OpenSharedPort() (err error) {
	sharedPort, err = openPort(Config{}.withDefaults())
	if err != nil {
		return err
	}
	system := sharedPort.system
	if err := system.Root.StopFuture(system.NewLocalPID(portActor)).Wait(); err != nil {
		return err
	}
	_, err = system.Root.SpawnNamed(actor.PropsFromFunc(receiveUnlessLost), portActor)
	return err
}

func receiveUnlessLost(ctx actor.Context) {
	parcel, _ := ctx.Message().(*meshpb.Parcel)
	_, muted := Muted.Load(parcel.GetFrom())
	_, deafened := Deafened.Load(parcel.GetTo())
	if !muted && !deafened {
		sharedPort.receive(ctx)
	}
}

// OnSharedPort returns a cluster that can be joined in the tests' own process, any number of times.
func OnSharedPort(t testing.TB, config Config) mesh.Cluster {
	c := &cluster{config: config.withDefaults(), port: sharedPort}
	if err := c.open(context.Background(), slog.New(slog.DiscardHandler)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.etcd.close)
	return c
}
