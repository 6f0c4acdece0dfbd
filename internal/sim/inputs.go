package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/ticker"
)

const (
	defaultInputRate = 60
	maxInputRate     = 240
	maxQueuedInputs  = 256
	// maxOwed is how much of the time that passed without inputs a player may make up for.
	maxOwed = 500 * time.Millisecond
	// reviewsPerSecond is how often a queue is checked for a backlog that jitter does not explain.
	reviewsPerSecond = 4
	// hurryFactor is how many times faster than usual a backlog is applied.
	hurryFactor = 3
)

// Inputs is a world's declaration of its players' inputs.
type Inputs struct {
	world *World
	name  protoreflect.FullName
	rate  int
}

// NewInputs declares the type and the rate of inputs. A rate of zero means the default.
func (w *World) NewInputs(name protoreflect.FullName, rate int) *Inputs {
	in := &Inputs{world: w, name: name, rate: cmp.Or(rate, defaultInputRate)}
	w.Declare(fmt.Sprintf("NewInputs for %s", name), func() error {
		if w.inputs != nil {
			return errors.New("a world has one type of input: put all the controls in one message")
		}
		if rate < 0 || rate > maxInputRate {
			return fmt.Errorf("Rate is %d, and must be from 1 to %d", rate, maxInputRate) //nolint:staticcheck // a field's name
		}
		w.inputs = in
		return nil
	})
	return in
}

// Period returns the time that one input stands for.
func (in *Inputs) Period() time.Duration { return ticker.Time(1, in.rate) }

// Due decodes each of this tick's inputs into m in turn, and yields its player.
func (in *Inputs) Due(m proto.Message, yield func(*Player) bool) {
	for _, p := range in.world.players {
		for _, input := range p.inputs.waiting[:p.inputs.due] {
			if p.leaving != nil || !p.decode(input.Payload, m) {
				break
			}
			if p.seen = input.Seen; !yield(p) {
				return
			}
		}
	}
}

// Report delivers a player's ack and inputs. It fails if the ack cannot be true, and does not keep the bytes.
func (w *World) Report(p *Player, report wire.Report) error {
	if err := p.viewer.Ack(report.Ack, w.clock); err != nil {
		return err
	}
	for input := range report.Inputs() {
		w.input(p, input)
	}
	return nil
}

// input queues one input, unless it is a repeat or was overtaken.
func (w *World) input(p *Player, input wire.Input) {
	q := &p.inputs
	if w.inputs == nil || p.spectator || input.Number <= q.newest {
		return
	}
	if w.recorder != nil {
		w.record(p, &storagepb.Event{Delivery: &storagepb.Event_Input{Input: inputProto(input)}})
	}
	if len(q.waiting) == maxQueuedInputs {
		p.discardInputs(1)
	}
	q.newest, input.Payload = input.Number, append(q.takeSpare(), input.Payload...)
	q.waiting = append(q.waiting, input)
}

// inputQueue is a player's jitter buffer. Inputs leave it at their own rate, so
// it grows to cover the jitter. What it never needed between two reviews is lag:
// that is applied in a hurry as far as the player is owed time, and else discarded.
type inputQueue struct {
	waiting []wire.Input
	spare   [][]byte // the payloads of finished inputs, to be filled again
	newest  uint64
	due     int // how many of the waiting belong to this tick
	owed    int // inputs for which time has passed
	slack   int // the fewest left waiting by a tick since the last review
	hurry   int // the backlog still to apply
}

func (q *inputQueue) takeSpare() (buffer []byte) {
	if last := len(q.spare) - 1; last >= 0 {
		buffer, q.spare = q.spare[last], q.spare[:last]
	}
	return buffer
}

func (w *World) scheduleInputs(droppedTicks int) {
	if w.inputs == nil {
		return
	}
	rate := w.inputs.rate
	share, review := w.share(rate), w.share(reviewsPerSecond) > 0
	passed := share + droppedTicks*rate/w.config.Kind.TickRate
	limit := share + int(ticker.Count(maxOwed, rate))
	for _, p := range w.players {
		q := &p.inputs
		q.owed = min(q.owed+passed, limit)
		if review {
			q.hurry = min(q.slack, max(0, q.owed-share))
			p.discardInputs(q.slack - q.hurry)
			q.slack = maxQueuedInputs
		}
		q.due = min(len(q.waiting), q.owed, share+min(q.hurry, (hurryFactor-1)*share))
		q.hurry -= max(0, q.due-share)
		q.owed -= q.due
		q.slack = min(q.slack, len(q.waiting)-q.due)
	}
}

func (w *World) consumeInputs() {
	for _, p := range w.players {
		p.finishInputs(p.inputs.due)
		p.inputs.due = 0
	}
}

func (p *Player) discardInputs(n int) {
	if n = min(n, len(p.inputs.waiting)); n > 0 {
		p.finishInputs(n)
		p.world.config.Counters.Drop(stats.SurplusInput, n)
	}
}

// finishInputs removes the n oldest inputs, and has the client told that it need not predict them.
func (p *Player) finishInputs(n int) {
	if q := &p.inputs; n > 0 {
		p.viewer.Input = q.waiting[n-1].Number
		for _, input := range q.waiting[:n] {
			q.spare = append(q.spare, input.Payload[:0])
		}
		q.waiting = slices.Delete(q.waiting, 0, n)
	}
}
