package world

import (
	"iter"
	"log/slog"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/sim"
)

// Game is the behaviour of one world.
type Game interface {
	// Start runs once, before the first tick and the first join. An error ends the world.
	Start() error
	// Update runs on every tick, after that tick's timers. Elapsed is always one period.
	// A panic skips the rest of the tick, and the state stays as the panic left it.
	Update(elapsed time.Duration)
	// Stop runs after the last tick, while the players can still be sent packets.
	// Final says that the world is ending for good, and its players will leave.
	Stop(final bool)
}

// UpdateFunc is a [Game] that has nothing to do in Start and Stop.
type UpdateFunc func(elapsed time.Duration)

// Start does nothing.
func (UpdateFunc) Start() error { return nil }

// Update calls f.
func (f UpdateFunc) Update(elapsed time.Duration) { f(elapsed) }

// Stop does nothing.
func (UpdateFunc) Stop(bool) {}

// World is a game's handle on the world that runs it.
type World sim.World

func (w *World) core() *sim.World { return (*sim.World)(w) }

// Address returns the world's own address.
func (w *World) Address() Address { return Address(w.core().Address()) }

// Tick returns the number of the current tick. The first is 1.
func (w *World) Tick() uint64 { return w.core().Ticks() }

// Now returns the world's clock, which each tick advances by one period.
func (w *World) Now() time.Duration { return w.core().Now() }

// WallTime returns the real time, in UTC, at which the current tick began. Use it in place of [time.Now].
func (w *World) WallTime() time.Time { return w.core().WallTime() }

// Rand returns the world's random source. Players cannot predict it.
func (w *World) Rand() *rand.Rand { return w.core().Rand() }

// Log returns the server's logger, with the world's address added.
func (w *World) Log() *slog.Logger { return w.core().Log() }

// Players returns the players in the order in which they joined. It includes one
// whose join hook is running, and none who is leaving.
func (w *World) Players() iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for p := range w.core().Players() {
			if !yield((*Player)(p)) {
				return
			}
		}
	}
}

// Player returns the player with the id, or nil if it is not in this world.
func (w *World) Player(id string) *Player {
	for p := range w.Players() {
		if p.ID() == id {
			return p
		}
	}
	return nil
}

// PlayerCount returns the number of [World.Players].
func (w *World) PlayerCount() (count int) {
	for range w.Players() {
		count++
	}
	return count
}

// Broadcast is [Player.Send] for every player.
func (w *World) Broadcast(packet proto.Message) { w.core().Broadcast(packet, true) }

// BroadcastUnreliable is [Player.SendUnreliable] for every player.
func (w *World) BroadcastUnreliable(packet proto.Message) { w.core().Broadcast(packet, false) }

// End ends the world for good once the current tick or handler has returned. Stop
// runs, and then the players leave and are told the reason. They stay connected.
func (w *World) End(reason string) { w.core().End(reason) }
