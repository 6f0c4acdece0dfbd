package world

import (
	"iter"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/predict"
)

// InputConfig holds the settings of a world's inputs. Zero means the default.
type InputConfig struct {
	// Rate is how many inputs a client sends each second, up to 240. The default is 60.
	Rate int
}

// Inputs is the steady flow of the players' controls. Each input stands for one
// [Inputs.Period] of its player's time. Inputs are applied in order and at most
// once, and a client never gets more time from them than has passed.
type Inputs[T proto.Message] struct {
	core    *sim.Inputs
	current T
}

// NewInputs declares the world's one type of input. An input takes up to 256 bytes.
func NewInputs[T proto.Message](w *World, config InputConfig) *Inputs[T] {
	input := newMessage[T]()
	return &Inputs[T]{core: w.core().NewInputs(proto.MessageName(input), config.Rate), current: input}
}

// Due returns, during Update, the inputs that fall due in this tick: for each
// player none, one or several. The message is reused, so clone it to keep it.
func (in *Inputs[T]) Due() iter.Seq2[*Player, T] {
	return func(yield func(*Player, T) bool) {
		in.core.Due(in.current, func(p *sim.Player) bool { return yield((*Player)(p), in.current) })
	}
}

// Step returns what a game's step needs in order to apply the input that [Inputs.Due] has just given
// for a player. What the step spawns, that player's client knows for what it predicted.
func (in *Inputs[T]) Step(p *Player) *predict.Step { return (*predict.Step)(in.core.Step(p.core())) }

// Period returns the time that one input stands for.
func (in *Inputs[T]) Period() time.Duration { return in.core.Period() }
