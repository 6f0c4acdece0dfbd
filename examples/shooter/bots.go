package main

import (
	"context"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/examples/shooter/bot"
	"github.com/tactus-go/tactus/examples/shooter/game"
	"github.com/tactus-go/tactus/examples/shooter/pb"
	"github.com/tactus-go/tactus/predict"
	"github.com/tactus-go/tactus/session"
)

var botNames = []string{"Anvil", "Bolt", "Cog", "Dynamo", "Ember", "Flint", "Gasket", "Hinge"}

// watch has a client predict the game, and returns a function that says what it draws.
func watch(c *client.Client) func() bot.Sight {
	balance := client.NewTable[*pb.Balance](c, "balance")
	soldiers := client.NewTable[*pb.Soldier](c, "soldiers")
	buggies := client.NewTable[*pb.Buggy](c, "buggies")
	markers := client.NewTable[*pb.Marker](c, "markers")
	client.NewTable[*pb.Rocket](c, "rockets")
	client.PredictStep(c, func(s *predict.Step, in *pb.Input) {
		if b := balance.First(); b != nil {
			game.Step(b, s, in)
		}
	})
	return func() bot.Sight {
		return bot.Sight{
			Now: c.WorldTime(), ID: soldiers.MyID(), Me: soldiers.Smooth(soldiers.MyID()), Balance: balance.First(),
			Soldiers: listOf(soldiers.AllSmooth()), Buggies: listOf(buggies.AllSmooth()), Markers: listOf(markers.All()),
		}
	}
}

func listOf[T any](entities iter.Seq2[uint32, T]) (list []T) {
	for _, entity := range entities {
		list = append(list, entity)
	}
	return list
}

// drive hands a client's controls to the bots' brain.
func drive(c *client.Client) {
	sight := watch(c)
	c.SampleInputs(func() proto.Message { return bot.Think(sight()) })
}

// runBot plays over a connection of its own, until that ends.
func runBot(ctx context.Context, addr, name string) error {
	c, err := client.Connect(ctx, addr, client.Config{Name: name})
	if err != nil {
		return err
	}
	defer c.Close()
	drive(c)
	if err := c.Join(ctx, session.Target{Kind: kind}); err != nil {
		return err
	}
	return c.Run(ctx, nil)
}
