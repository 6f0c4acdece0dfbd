package client

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/ticker"
)

// maxFrameGap is the longest frame whose inputs are made up for. After a longer
// one, as when the program was suspended, the missed time is let go.
const maxFrameGap = 250 * time.Millisecond

// maxPresses is how many presses may wait for inputs.
const maxPresses = 64

// sampler paces inputs by the clock, whatever the frame rate.
type sampler struct {
	sample  func() proto.Message
	covered time.Time       // the inputs so far stand for the time up to here
	presses []proto.Message // each waits for an input of its own
}

// SampleInputs sets the function that reads the player's controls. Update calls it
// once for each input that falls due, at the world's input rate. It may return nil
// to send none, and may reuse its message.
func (c *Client) SampleInputs(sample func() proto.Message) { c.sampler.sample = sample }

// SendInput sends one input now, for a program that paces its own. The world
// applies no more of them than its input rate allows. Call it just before Update, which
// otherwise repeats the last input in a datagram of its own.
func (c *Client) SendInput(input proto.Message) error {
	if err := c.checkInput(input); err != nil {
		return err
	}
	if err := c.addInput(input); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report(c.shown, time.Now())
	return c.Err()
}

// Press merges the fields that are set in a message into the next input, and no other, as for a dash or a shot.
// Call it when a key goes down, however briefly. The world applies that input exactly once, unless the
// view ends first, as at a reconnect. Two presses go in two inputs.
func (c *Client) Press(press proto.Message) error {
	if _, err := c.encodeInput(press); err != nil {
		return err
	}
	if len(c.sampler.presses) == maxPresses {
		return fmt.Errorf("%d presses are waiting for inputs: call SampleInputs and Update", maxPresses)
	}
	c.sampler.presses = append(c.sampler.presses, proto.Clone(press))
	return nil
}

func (c *Client) inputPeriod() time.Duration {
	return ticker.Time(1, int(c.shown.View.GetInputRate()))
}

func (c *Client) sampleInputs() error {
	s, period, added := &c.sampler, c.inputPeriod(), false
	if s.sample != nil && c.shown.View.GetInputType() != "" {
		if c.frame.Sub(s.covered) > maxFrameGap {
			s.covered = c.frame.Add(-period / 2) // frames at the same rate then fall between inputs, whatever their jitter
		}
		for s.covered.Before(c.frame) {
			s.covered = s.covered.Add(period)
			input := s.sample()
			if input != nil && !input.ProtoReflect().IsValid() {
				input = nil
			}
			if input == nil && len(s.presses) == 0 {
				c.predictor.predict(0, nil)
				continue
			}
			if err := c.addInput(input); err != nil {
				return err
			}
			added = true
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := &c.shown.reporter; added || r.owes(c.shown.Ack, c.frame) || r.hasRepeats() && c.frame.Sub(r.sent) >= period {
		c.report(c.shown, c.frame)
	}
	return nil
}

func (c *Client) checkInput(input proto.Message) error {
	if c.shown == nil {
		return errors.New("the client is in no world: call Join and then Update")
	}
	switch name, want := proto.MessageName(input), c.shown.View.GetInputType(); {
	case want == "":
		return errors.New("the world takes no inputs")
	case string(name) != want:
		return fmt.Errorf("the input is a %q, but the world takes %q", name, want)
	}
	return nil
}

func (c *Client) encodeInput(input proto.Message) ([]byte, error) {
	if err := c.checkInput(input); err != nil {
		return nil, err
	}
	payload, err := wire.Marshal(nil, input)
	if err != nil {
		return nil, fmt.Errorf("encode input: %w", err)
	}
	if len(payload) > wire.MaxInput {
		return nil, wire.TooLarge("Input", uint64(len(payload)), wire.MaxInput)
	}
	return payload, nil
}

// addInput numbers and predicts an input, with the oldest press if one waits. Only then may the input be nil.
func (c *Client) addInput(controls proto.Message) error {
	s := &c.sampler
	input, pressed := proto.Clone(controls), len(s.presses) > 0
	if pressed && input == nil {
		input, s.presses = s.presses[0], s.presses[1:]
	} else if pressed && proto.MessageName(input) == proto.MessageName(s.presses[0]) {
		proto.Merge(input, s.presses[0])
		s.presses = s.presses[1:]
	}
	payload, err := c.encodeInput(input)
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.inputs++
	number := c.shown.reporter.add(wire.Input{Seen: c.shown.seen, Gaps: c.shown.gaps, Payload: payload, Press: pressed})
	c.mu.Unlock()
	c.predictor.predict(number, input)
	return nil
}

// unplayed returns the share of the last input's period that still lies ahead. It is negative while inputs are due.
func (c *Client) unplayed() float64 {
	ahead := c.sampler.covered.Sub(c.frame)
	if c.sampler.sample == nil || ahead < -maxFrameGap {
		return 0
	}
	return min(ahead.Seconds()/c.inputPeriod().Seconds(), 1)
}
