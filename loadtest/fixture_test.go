package loadtest_test

import (
	"context"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/loadtest"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var yard = session.Target{Kind: "yard"}

func addYard(server *tactus.Server) {
	server.AddWorld(yard.Kind, func(w *world.World) world.Game {
		bodies := world.NewTable(w, "bodies", world.TableConfig[*pb.Body]{})
		moves := world.NewInputs[*pb.Move](w, world.InputConfig{})
		w.OnJoin(func(p *world.Player) error {
			if p.Name() == "Banned" {
				return world.Refuse("Not you")
			}
			bodies.SpawnFor(p, &pb.Body{})
			return nil
		})
		world.HandleRequest(w, func(_ *world.Player, note *pb.Note) (*pb.Note, error) { return note, nil })
		return world.UpdateFunc(func(time.Duration) {
			for p, move := range moves.Due() {
				bodies.Of(p).X += move.Dx
			}
		})
	}, world.Config{SnapshotRate: 20})
}

// fixture is a yard whose bots are 20 ms away, on virtual time.
type fixture struct {
	*tactustest.Server
	t       *testing.T
	network client.Network
}

func run(t *testing.T, test func(*testing.T, fixture)) {
	tactustest.Run(t, tactustest.Config{Setup: addYard}, func(t *testing.T, s *tactustest.Server) {
		test(t, fixture{s, t, s.Network(tactustest.Link{Latency: 20 * time.Millisecond})})
	})
}

func (f fixture) dial(ctx context.Context, bot *loadtest.Bot, name string) (*client.Client, error) {
	c, err := bot.Connect(ctx, tactustest.Addr, client.Config{Name: name, Transport: client.WebSocket, Network: f.network})
	if err == nil {
		c.SampleInputs(func() proto.Message { return &pb.Move{Dx: 1} })
	}
	return c, err
}

func (f fixture) enter(ctx context.Context, bot *loadtest.Bot, name string) error {
	if _, err := f.dial(ctx, bot, name); err != nil {
		return err
	}
	return bot.Join(ctx, yard)
}

func (f fixture) walk(ctx context.Context, bot *loadtest.Bot) error {
	if err := f.enter(ctx, bot, "Bot"); err != nil {
		return err
	}
	return bot.Play(ctx, nil)
}

// measure runs a whole test.
func (f fixture) measure(config loadtest.Config, warmup, length time.Duration, bot func(context.Context, *loadtest.Bot) error) (report loadtest.Report) {
	f.t.Helper()
	if err := f.Await(func(ctx context.Context) error {
		test, err := loadtest.Start(ctx, config, bot)
		if err != nil {
			return err
		}
		test.Wait(ctx, warmup)
		test.Measure(ctx, length)
		report = test.Stop()
		return nil
	}); err != nil {
		f.t.Fatal(err)
	}
	return report
}
