package upgrade_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// One program cannot have two types of one name. So an older build saves one of these,
// and [disk.rename] gives it the name of the next, whose first fields differ.
type (
	whole    = testpb.Score   // uint32 points = 1
	fraction = testpb.Move    // float dx = 1
	narrow   = testpb.Command // uint32 target = 2
	wide     = testpb.Item    // int64 weight = 2
	look     = testpb.Alarm
)

const (
	wholeName, fractionName = "tactus.test.v1.Score", "tactus.test.v1.Move"
	narrowName, wideName    = "tactus.test.v1.Command", "tactus.test.v1.Item"
	misread                 = "field tactus.test.v1.Move.dx was uint32, and is now float"
)

var (
	ann   = world.Address{Kind: "wallet", Key: "ann"}
	realm = world.Address{Kind: "realm", Key: "1"}
	bank  = world.Address{Kind: "bank", Key: "main"}
)

// disk is a store that outlasts its servers, and counts their calls.
type disk struct {
	store.Store
	reads, writes atomic.Int64
	full          atomic.Bool
	damaged       string // a record that fails its checksum
}

var errFull = errors.New("no space left on device")

func newDisk() *disk { return &disk{Store: store.NewMemory()} }

func (d *disk) Read(ctx context.Context, name string) (uint64, []byte, error) {
	if d.reads.Add(1); name == d.damaged {
		return 0, nil, store.ErrDamaged
	}
	return d.Store.Read(ctx, name)
}

func (d *disk) List(ctx context.Context, r store.Range) ([]string, error) {
	names, err := d.Store.List(ctx, r)
	d.reads.Add(1 + int64(len(names)))
	return names, err
}

func (d *disk) Claim(ctx context.Context, name string) (uint64, []byte, error) {
	if d.writes.Add(1); d.full.Load() {
		return 0, nil, errFull
	}
	return d.Store.Claim(ctx, name)
}

func (d *disk) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	if d.full.Load() {
		return errFull
	}
	return d.Store.Save(ctx, name, epoch, record)
}

func (*disk) Close() error { return nil }

// build adds some of a game's kinds to a server.
type build func(*tactus.Server)

func (b build) with(more build) build {
	return func(s *tactus.Server) {
		b(s)
		more(s)
	}
}

// run gives a build the disk for one life.
func (d *disk) run(t *testing.T, b build, test func(*testing.T, *tactustest.Server)) {
	t.Helper()
	tactustest.Run(t, tactustest.Config{Setup: b, Server: tactus.Config{Store: d}, AllowPanics: true}, test)
}

// expectRefused checks that a build neither serves nor writes, and says why.
func (d *disk) expectRefused(t *testing.T, b build, parts ...string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: d, Log: slog.New(slog.DiscardHandler)})
	s.OnReady(func(tactus.Listening) { stop() })
	b(s)
	d.writes.Store(0)
	expectText(t, fmt.Sprint(s.Serve(ctx)), parts...)
	expect(t, "the writes of a server that is refused", d.writes.Load(), 0)
}

// edit changes the worlds' and services' records, and the catalog.
func (d *disk) edit(t *testing.T, change func(proto.Message)) {
	t.Helper()
	active, err := d.Active(t.Context())
	must(t, err)
	for prefix, m := range map[string]proto.Message{
		"world/": new(storagepb.Checkpoint), "service/": new(storagepb.Service), "tactus/catalog": new(storagepb.Catalog),
	} {
		names, err := d.List(t.Context(), store.Prefix(prefix))
		must(t, err)
		for _, name := range names {
			epoch, data, err := d.Claim(t.Context(), name)
			if must(t, err); len(data) == 0 {
				continue
			}
			data, parts, err := stored.Whole(t.Context(), d, name, data)
			must(t, errors.Join(err, seal.Decode(data, m)))
			change(m)
			data, err = seal.Encode(m)
			must(t, err)
			must(t, d.Save(t.Context(), name, epoch, store.Record{Data: data, Active: slices.Contains(active, name), Drop: parts}))
		}
	}
}

// rename makes it as if a type had had another name all along.
func (d *disk) rename(t *testing.T, from, to string) {
	t.Helper()
	d.edit(t, func(m proto.Message) {
		_ = protorange.Options{Resolver: (*protoregistry.Types)(nil)}.Range(m.ProtoReflect(), func(v protopath.Values) error {
			last := v.Index(-1)
			text, _ := last.Value.Interface().(string)
			switch renamed := protoreflect.ValueOfString(strings.Replace(text, from, to, 1)); {
			case !strings.HasSuffix(text, from):
			case last.Step.Kind() == protopath.ListIndexStep:
				v.Index(-2).Value.List().Set(last.Step.ListIndex(), renamed)
			default:
				v.Index(-2).Value.Message().Set(last.Step.FieldDescriptor(), renamed)
			}
			return nil
		}, nil)
	})
}

// forgetShapes makes the records as the first release wrote them.
func (d *disk) forgetShapes(t *testing.T) {
	t.Helper()
	d.edit(t, func(m proto.Message) {
		switch m := m.(type) {
		case *storagepb.Checkpoint:
			sim.Bare(m)
		case *storagepb.Service:
			m.Shapes = nil
		default:
			proto.Reset(m)
		}
	})
}

// wallets is a kind of service that keeps the last T that it was sent, and answers a look with it.
func wallets[T proto.Message](kind string, config service.Config, more ...func(*service.Service)) build {
	return func(server *tactus.Server) {
		server.AddService(kind, func(s *service.Service) {
			state := service.NewState[T](s)
			service.Receive(s, func(_ context.Context, m T) error {
				proto.Reset(state)
				proto.Merge(state, m)
				return nil
			})
			service.ReceiveQuestion(s, func(context.Context, *look) (T, error) { return state, nil })
			for _, declare := range more {
				declare(s)
			}
		}, config)
	}
}

// realms is the same as a kind of world, which keeps it in the single message "purse".
func realms[T proto.Message](config world.Config, more ...func(*world.World)) build {
	config.TickRate, config.EmptyTimeout = 10, time.Hour
	return func(server *tactus.Server) {
		server.AddWorld("realm", func(w *world.World) world.Game {
			purse := world.NewSingle[T](w, "purse", world.ServerOnly)
			world.Receive(w, func(m T) error {
				proto.Reset(purse.Get())
				proto.Merge(purse.Get(), m)
				return nil
			})
			world.ReceiveQuestion(w, func(*look) (T, error) { return purse.Get(), nil })
			for _, declare := range more {
				declare(w)
			}
			return world.UpdateFunc(func(time.Duration) {})
		}, config)
	}
}

var standing = world.Config{Standing: 1}

func migrating(migrate func(*service.Saved) error) func(*service.Service) {
	return func(s *service.Service) { s.OnMigrate(migrate) }
}

func migratingWorld(migrate func(*world.Saved) error) func(*world.World) {
	return func(w *world.World) { w.OnMigrate(migrate) }
}

func halve(m *whole) (*fraction, error) { return &fraction{Dx: float32(m.GetPoints()) / 2}, nil }

// give runs a build that is sent one message for each address.
func (d *disk) give(t *testing.T, b build, m proto.Message, to ...world.Address) {
	t.Helper()
	d.run(t, b, func(_ *testing.T, s *tactustest.Server) {
		for _, address := range to {
			s.Send(address, m)
		}
		s.Advance(time.Second)
	})
}

// crowd returns more wallets than a start reads, which all sort before Ann's.
func crowd(n int) (addresses []world.Address) {
	for i := range n {
		addresses = append(addresses, world.Address{Kind: "wallet", Key: fmt.Sprint(i)})
	}
	return addresses
}

func open(t *testing.T, s *tactustest.Server, target session.Target) (address world.Address) {
	t.Helper()
	must(t, s.Await(func(ctx context.Context) (err error) {
		address, err = s.OpenWorld(ctx, target)
		return err
	}))
	return address
}

func ask[T proto.Message](s *tactustest.Server, to world.Address) (answer T, err error) {
	err = s.Await(func(ctx context.Context) error {
		answer, err = tactus.Ask[T](ctx, s.Server, to, new(look))
		return err
	})
	return answer, err
}

func expectHeld[T proto.Message](t *testing.T, s *tactustest.Server, by world.Address, want T) {
	t.Helper()
	if got, err := ask[T](s, by); err != nil || !proto.Equal(got, want) {
		t.Errorf("%s holds %v, want %v: %v", by, got, want, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
