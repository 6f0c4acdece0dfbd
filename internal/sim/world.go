// Package sim is the core of a world: its state, and the rules by which each
// delivery changes it. It has no goroutine, socket, lock or clock. The world
// actor makes the deliveries, and package world is what a game sees of it.
package sim

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/ticker"
)

// Game is world.Game.
type Game interface {
	Start() error
	Update(elapsed time.Duration)
	Stop(final bool)
}

// Address is world.Address.
type Address struct{ Kind, Key string }

func (a Address) String() string { return a.Kind + "/" + a.Key }

// ActorKind is the kind in the address of a plain Proto.Actor actor.
const ActorKind = "actor"

// Kind is what the worlds of one kind share. Its values have been checked.
type Kind struct {
	Name                   string
	NewGame                func(*World) Game
	TickRate, SnapshotRate int
	Bandwidth              int // bytes a second for each player
	Capacity               int
	Standing, MaxWorlds    int
	EmptyTimeout           time.Duration
	Seed                   uint64 // zero for a random one
}

// Config sets up one world.
type Config struct {
	Kind     *Kind
	Key      string
	Standing bool // it does not end when empty
	Seed     [32]byte
	Log      *slog.Logger
	Counters *stats.Counters
	// Send delivers a message, which it may keep, to another actor.
	Send func(to Address, m proto.Message)
}

// World is one world. It has no exported field, since a game holds it under another name.
type World struct {
	config Config
	log    *slog.Logger
	game   Game
	declarations

	tick     uint64
	wall     time.Time
	chacha   *rand.ChaCha8
	random   *rand.Rand
	entities *replica.Source
	players  []*Player // in the order of joining
	timers   timers
	occupied time.Duration  // the last time at which it had a player
	ending   *session.Error // set by End
	stopped  bool           // no Update will follow

	clock           time.Time // paces snapshots; unlike wall, it goes on while paused
	pausing, paused bool

	sender    Address // of the message being handled
	unsettled bool    // a player is waiting for its leave
	throttles map[string]*stats.Throttle
	sendable  map[protoreflect.FullName]bool
	scratch   []byte
}

// New runs the game's constructor. It fails if that panics or makes a mistake in its declarations.
func New(config Config) (*World, error) {
	w := &World{
		config:    config,
		chacha:    rand.NewChaCha8(config.Seed),
		entities:  replica.NewSource(config.Kind.Bandwidth / config.Kind.SnapshotRate),
		throttles: map[string]*stats.Throttle{},
		sendable:  map[protoreflect.FullName]bool{},
	}
	w.log = config.Log.With("world", w.Address().String())
	w.random = rand.New(w.chacha) //nolint:gosec // ChaCha8 is a cryptographic generator
	if err := w.declare(); err != nil {
		return nil, err
	}
	return w, nil
}

// Start calls the game's Start.
func (w *World) Start(wall time.Time) error {
	w.wall, w.clock = wall, wall
	return try(func() error {
		for _, prepare := range w.beforeStart {
			prepare()
		}
		return w.game.Start()
	})
}

// Tick advances the world by one period. Dropped is how many ticks the clock skipped before it.
func (w *World) Tick(wall time.Time, dropped int) {
	if w.clock = wall; w.paused {
		w.replicate()
		return
	}
	w.tick++
	w.wall = wall
	w.config.Counters.Ticks.Add(1)
	w.config.Counters.DroppedTicks.Add(uint64(dropped))

	w.fireTimers()
	w.handlePutOff()
	w.scheduleInputs(dropped)
	err := try(w.update)
	w.consumeInputs()
	w.settle()
	w.endIfEmpty()

	if err != nil {
		w.config.Counters.FailedTicks.Add(1)
		w.report(slog.LevelError, "Update failed", "", err)
	} else if w.share(w.config.Kind.SnapshotRate) > 0 {
		w.entities.Capture(w.tick, w.reportEntity)
		w.replicate()
		w.paused = w.pausing
	}
}

func (w *World) update() error {
	w.game.Update(ticker.Time(1, w.config.Kind.TickRate))
	return nil
}

// share returns how many of something that happens rate times a second fall due in this tick.
func (w *World) share(rate int) int {
	ticks := uint64(w.config.Kind.TickRate)
	return int(w.tick*uint64(rate)/ticks - (w.tick-1)*uint64(rate)/ticks)
}

// replicate sends each player what it lacks of the last snapshot tick. It changes nothing that a game can see.
func (w *World) replicate() {
	for _, p := range w.players {
		if p.peer.Behind() {
			continue
		}
		if stream, datagrams := w.entities.Snapshot(&p.viewer, w.clock); len(stream)+len(datagrams) > 0 {
			p.peer.SendSnapshot(stream, datagrams)
		}
	}
}

func (w *World) endIfEmpty() {
	if len(w.players) > 0 || w.config.Standing {
		w.occupied = w.Now()
	} else if w.Now()-w.occupied >= w.config.Kind.EmptyTimeout {
		w.End("The world was empty")
	}
}

// End asks for the world to end for good. The first reason stands.
func (w *World) End(reason string) {
	if w.ending == nil {
		w.ending = &session.Error{Code: session.WorldEnded, Reason: reason}
	}
}

// Ending returns the cause given to End, or nil.
func (w *World) Ending() *session.Error { return w.ending }

// Stop calls the game's Stop. Packets and messages are still handled afterwards; ticks are not.
func (w *World) Stop(final bool) {
	w.handlePutOff()
	w.stopped = true
	w.call("Stop failed", func() error {
		w.game.Stop(final)
		return nil
	})
	w.settle()
}

// Vacate makes every player leave.
func (w *World) Vacate(cause *session.Error) {
	for _, p := range w.players {
		p.dismiss(cause)
	}
	w.settle()
}

// Address returns the world's address.
func (w *World) Address() Address { return Address{Kind: w.config.Kind.Name, Key: w.config.Key} }

// Ticks returns the number of the current tick, or zero before the first.
func (w *World) Ticks() uint64 { return w.tick }

// Now returns the simulated time.
func (w *World) Now() time.Duration { return ticker.Time(w.tick, w.config.Kind.TickRate) }

// WallTime returns the real time of the current tick, in a form that can be recorded exactly.
func (w *World) WallTime() time.Time { return time.Unix(0, w.wall.UnixNano()).UTC() }

// Rand returns the world's random source.
func (w *World) Rand() *rand.Rand { return w.random }

// Log returns the world's logger.
func (w *World) Log() *slog.Logger { return w.log }

var errNilMessage = errors.New("tactus: the message is nil")

// mustExist panics at the game's call, where the stack shows the mistake.
func mustExist(m proto.Message) {
	if m == nil || !m.ProtoReflect().IsValid() {
		panic(errNilMessage)
	}
}
