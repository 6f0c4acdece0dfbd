package sim

import "github.com/tactus-go/tactus/internal/replica"

// Visit is a message that the world actor answers by calling it, between deliveries.
type Visit func(*World)

// Game returns the game that the world runs.
func (w *World) Game() Game { return w.game }

// Entities returns the world's tables.
func (w *World) Entities() *replica.Source { return w.entities }

// Pause stops the world's time after its next snapshot tick. Replication goes on.
func (w *World) Pause() { w.pausing = true }

// Paused reports whether a pause has taken effect.
func (w *World) Paused() bool { return w.paused }

// Resume undoes Pause.
func (w *World) Resume() { w.pausing, w.paused = false, false }

// Kind returns what the world shares with the others of its kind.
func (w *World) Kind() *Kind { return w.config.Kind }
