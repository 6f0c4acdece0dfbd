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

// sampler paces inputs by the clock, whatever the frame rate.
type sampler struct {
	sample  func() proto.Message
	covered time.Time // the inputs so far stand for the time up to here
}

// sentInput is an input, for prediction.
type sentInput struct {
	number  uint64
	message proto.Message
	period  time.Duration
}

// SampleInputs sets the function that reads the player's controls. Update calls it
// once for each input that falls due, at the world's input rate. It may return nil
// to send none, and may reuse its message.
func (c *Client) SampleInputs(sample func() proto.Message) { c.sampler.sample = sample }

// SendInput sends one input now, for a program that paces its own. The world
// applies no more of them than its input rate allows. Call it just before Update, which
// otherwise repeats the last input in a datagram of its own.
func (c *Client) SendInput(input proto.Message) error {
	if err := c.addInput(input); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report(c.shown, time.Now())
	return c.Err()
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
		for ; s.covered.Before(c.frame); s.covered = s.covered.Add(period) {
			input := s.sample()
			if input == nil || !input.ProtoReflect().IsValid() {
				c.predict(sentInput{period: period})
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

func (c *Client) addInput(input proto.Message) error {
	if c.shown == nil {
		return errors.New("the client is in no world: call Join and then Update")
	}
	switch name, want := proto.MessageName(input), c.shown.View.GetInputType(); {
	case want == "":
		return errors.New("the world takes no inputs")
	case string(name) != want:
		return fmt.Errorf("the input is a %q, but the world takes %q", name, want)
	}
	payload, err := wire.Marshal(nil, input)
	if err != nil {
		return fmt.Errorf("encode input: %w", err)
	}
	if len(payload) > wire.MaxInput {
		return wire.TooLarge("Input", uint64(len(payload)), wire.MaxInput)
	}
	c.mu.Lock()
	c.inputs++
	number := c.shown.reporter.add(c.shown.seen, payload)
	c.mu.Unlock()
	c.predict(sentInput{number: number, message: input, period: c.inputPeriod()})
	return nil
}

func (c *Client) predict(input sentInput) {
	for _, t := range c.tables {
		t.predict(input)
	}
}

// unplayed returns the share of the last input's period that still lies ahead.
func (c *Client) unplayed() float64 {
	return min(max(c.sampler.covered.Sub(c.frame).Seconds()/c.inputPeriod().Seconds(), 0), 1)
}
