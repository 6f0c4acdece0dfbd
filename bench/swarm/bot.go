package swarm

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
)

// bot is a player who walks straight, and turns every 0.5 to 1.5 s.
type bot struct {
	client   *client.Client
	entities *client.Table[*pb.Entity] // nil unless it decodes
	meter    meter
	ended    *session.Error // why it is out of its world
	kind     string
	seated   bool       // in a view that came on the present connection
	rejoined chan error // not nil while it asks for a seat again

	random    *rand.Rand
	move      pb.Move
	untilTurn int // frames
}

func newBot(c *client.Client, number int, config Config) *bot {
	b := &bot{client: c, kind: config.Scenario.Name, random: rand.New(rand.NewPCG(1, uint64(number)))}
	if config.Decode {
		b.entities = client.NewTable[*pb.Entity](c, arena.Table)
	}
	c.OnJoin(func(w client.World) {
		b.seated = true
		b.meter.enter(w.Key)
	})
	c.OnDrop(func(*session.Error) { b.seated = false })
	c.OnLeave(b.left)
	return b
}

// left asks for a new seat if the server has come back without the old one.
func (b *bot) left(cause *session.Error) {
	if b.seated = false; cause.Code != session.Lost {
		b.ended = cause
		return
	}
	rejoined := make(chan error, 1)
	b.rejoined = rejoined
	go func() { // the other bots play on meanwhile
		ctx, cancel := context.WithTimeout(context.Background(), joinTimeout)
		defer cancel()
		rejoined <- b.client.Join(ctx, b.kind)
	}()
}

// frame sends one input and takes in what has arrived. After an error the bot is out for good.
func (b *bot) frame() error {
	if b.untilTurn--; b.untilTurn <= 0 {
		sin, cos := math.Sincos(b.random.Float64() * 2 * math.Pi)
		b.move.Dx, b.move.Dy = float32(cos), float32(sin)
		b.untilTurn = arena.TickRate/2 + b.random.IntN(arena.TickRate+1)
	}
	// The input goes first, or Update would repeat the last one in a datagram of its own.
	var sendErr error
	if b.seated {
		sendErr = b.client.SendInput(&b.move)
	}
	if err := b.client.Update(); err != nil {
		return err
	}
	if b.ended != nil {
		return b.ended
	}
	b.meter.observe(time.Now(), b.client.Stats())
	select {
	case err := <-b.rejoined:
		b.rejoined = nil
		return cmp.Or(err, sendErr)
	default:
		return sendErr
	}
}
