package swarm

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/loadtest"
	"github.com/tactus-go/tactus/session"
)

const joinTimeout = 15 * time.Second

var errUnseated = errors.New("the server has come back without the bot's seat")

// bot is a player who walks straight, and turns every 0.5 to 1.5 s.
type bot struct {
	swarm    *Swarm
	client   *client.Client
	entities *client.Table[*pb.Entity] // nil unless it decodes
	left     *session.Error            // why it is out of its world

	random    *rand.Rand
	move      pb.Move
	untilTurn int // frames

	// Guarded by the swarm's lock.
	live    bool // it has joined, and has not been closed
	seated  bool // in a view that came on the present connection
	rewinds rewinds
	errand  func(*bot) // for its next frame in a world
}

// enter connects the bot and seats it.
func (b *bot) enter(ctx context.Context, player *loadtest.Bot) (err error) {
	config := b.swarm.config
	b.random = rand.New(rand.NewPCG(1, uint64(player.Number())))
	b.client, err = player.Connect(ctx, strings.Join(config.Addrs, ","), client.Config{
		Name: "bot-" + strconv.Itoa(player.Number()), Transport: config.Transport, Network: config.Network,
		NoLane: config.NoLane, NoEntities: !config.Decode,
	})
	if err != nil {
		return err
	}
	if config.Decode {
		b.entities = client.NewTable[*pb.Entity](b.client, arena.Table)
	}
	b.client.OnJoin(func(w client.World) {
		b.swarm.locked(func() {
			b.seated = true
			b.rewinds.enter(w.Key)
		})
	})
	b.client.OnDrop(func(*session.Error) { b.swarm.locked(func() { b.seated = false }) })
	b.client.OnLeave(func(cause *session.Error) { b.swarm.locked(func() { b.seated, b.left = false, cause }) })
	return b.join(ctx, player)
}

func (b *bot) join(ctx context.Context, player *loadtest.Bot) error {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	return player.Join(ctx, session.Target{Kind: b.swarm.config.Scenario.Name})
}

// play asks for a new seat whenever the server has come back without the old one.
func (b *bot) play(ctx context.Context, player *loadtest.Bot) error {
	defer b.swarm.locked(func() { b.live, b.seated = false, false })
	for {
		if err := player.Play(ctx, b.frame); !errors.Is(err, errUnseated) {
			return err
		}
		if err := b.join(ctx, player); err != nil {
			return err
		}
	}
}

// frame sends one input.
func (b *bot) frame() error {
	if cause := b.left; cause != nil {
		if b.left = nil; cause.Code == session.Lost {
			return errUnseated
		}
		return cause
	}
	b.swarm.mu.Lock()
	defer b.swarm.mu.Unlock()
	if b == &b.swarm.bots[0] { // the others' frames follow on the same goroutine
		time.Sleep(b.swarm.sweep.delay(time.Now()))
	}
	b.rewinds.read(b.client.Stats().Tick)
	if !b.seated {
		return nil
	}
	if errand := b.errand; errand != nil {
		b.errand = nil
		errand(b)
	}
	if b.untilTurn--; b.untilTurn <= 0 {
		sin, cos := math.Sincos(b.random.Float64() * 2 * math.Pi)
		b.move.Dx, b.move.Dy = float32(cos), float32(sin)
		b.untilTurn = arena.TickRate/2 + b.random.IntN(arena.TickRate+1)
	}
	return b.client.SendInput(&b.move)
}
