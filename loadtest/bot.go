package loadtest

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
)

var errNoClient = errors.New("the bot has no client: call Bot.Connect first")

// Bot is one player of a test. Any goroutine may call Number, Record and Fail.
// The other methods block, and belong to the bot's function: a frame must not call them.
type Bot struct {
	test   *Test
	number int
	meter  meter

	mu      sync.Mutex // held during a frame
	client  *client.Client
	playing *play
}

// play is a call of [Bot.Play].
type play struct {
	frame   func() error
	updated bool
	ended   chan error
}

// Number tells the bots apart. It counts from 0.
func (b *Bot) Number() int { return b.number }

// Connect is [client.Connect], timed as "connect". The test measures that client from
// now on. A bot has one at a time: an earlier one is closed first.
func (b *Bot) Connect(ctx context.Context, addr string, config client.Config) (*client.Client, error) {
	b.replace(nil)
	err := b.test.door.pass(ctx, func() error {
		began := time.Now()
		c, err := client.Connect(ctx, addr, config)
		if err == nil {
			b.Record("connect", time.Since(began))
			b.replace(c)
		}
		return err
	})
	return b.client, err
}

func (b *Bot) replace(c *client.Client) {
	b.mu.Lock()
	old := b.client
	b.client = c
	b.test.mu.Lock()
	b.meter = meter{}
	b.test.mu.Unlock()
	b.mu.Unlock()
	if old != nil {
		old.Close()
	}
}

// Join is [client.Client.Join], timed as "join": up to the first snapshot.
func (b *Bot) Join(ctx context.Context, target session.Target) error {
	if b.client == nil {
		return errNoClient
	}
	began := time.Now()
	err := b.client.Join(ctx, target)
	if err == nil {
		b.Record("join", time.Since(began))
	}
	return err
}

// Leave is [client.Client.Leave]. The time until the bot's next world is then not a gap between snapshots.
func (b *Bot) Leave(ctx context.Context) error {
	if b.client == nil {
		return errNoClient
	}
	if err := b.client.Leave(ctx); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.test.mu.Lock()
	defer b.test.mu.Unlock()
	b.meter = meter{read: b.meter.read, previous: b.client.Stats()}
	return nil
}

// Play takes the place of [client.Client.Run]. In each frame it calls frame, unless
// that is nil, and then the client's Update; one Update comes before the first.
// Both run on a goroutine that other bots share, so neither frame nor a handler may block.
//
// It returns nil when ctx ends, or else the error of frame or Update. A panic in them is an error too.
func (b *Bot) Play(ctx context.Context, frame func() error) error {
	if b.client == nil {
		return errNoClient
	}
	p := &play{frame: frame, ended: make(chan error, 1)}
	b.setPlaying(p)
	select {
	case err := <-p.ended:
		return err
	case <-ctx.Done():
	}
	if b.setPlaying(nil); len(p.ended) > 0 {
		return <-p.ended
	}
	return nil
}

func (b *Bot) setPlaying(p *play) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.playing = p
}

// Record adds a time to the measurement with a name, whether or not the test is
// measuring. A test keeps 64 names, and puts any more under "(other)".
func (b *Bot) Record(name string, d time.Duration) {
	b.test.mu.Lock()
	defer b.test.mu.Unlock()
	b.test.outcomes.record(name, d)
}

// Fail counts an error, unless it is nil, under the report's Errors. The bot goes on.
func (b *Bot) Fail(err error) {
	if err != nil {
		b.count(b.test.outcomes.errors, err)
	}
}

func (b *Bot) count(counts map[string]int, err error) {
	text := err.Error()
	b.test.mu.Lock()
	key := boundedKey(counts, text)
	counts[key]++
	first := counts[key] == 1
	b.test.mu.Unlock()
	if p, ok := errors.AsType[*panicError](err); ok && first {
		b.test.config.Log.Error("a bot panicked", "bot", b.number, "panic", p.value, "stack", string(p.stack))
	}
}

func (b *Bot) run(ctx context.Context, bot func(context.Context, *Bot) error) {
	defer b.replace(nil)
	err := guarded(func() error { return bot(ctx, b) })
	if _, panicked := errors.AsType[*panicError](err); ctx.Err() != nil && !panicked {
		return
	}
	if cause, ok := errors.AsType[*session.Error](err); ok {
		b.count(b.test.outcomes.closeReasons, cause)
		return
	}
	b.Fail(err)
}

// step is one frame. The client is measured even while the bot is busy outside Play.
func (b *Bot) step() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.client == nil {
		return
	}
	r := reading{at: time.Now()}
	if p := b.playing; p != nil {
		if err := guarded(func() error { return p.step(b.client) }); err != nil {
			b.playing = nil
			p.ended <- err
		}
		r.world, _ = b.client.World()
	}
	r.Stats, r.connected = b.client.Stats(), b.client.Connected()

	t := b.test
	t.mu.Lock()
	defer t.mu.Unlock()
	if b.client.Err() != nil {
		b.meter = meter{}
		return
	}
	change := b.meter.observe(r)
	if t.measuring {
		t.measured.add(change)
	}
	if t.config.Progress != nil {
		t.recent.add(change)
	}
}

func (p *play) step(c *client.Client) error {
	if p.updated && p.frame != nil {
		if err := p.frame(); err != nil {
			return err
		}
	}
	p.updated = true
	return c.Update()
}

type panicError struct {
	value any
	stack []byte
}

func (p *panicError) Error() string { return fmt.Sprint("panic: ", p.value) }

func guarded(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &panicError{value, debug.Stack()}
		}
	}()
	return call()
}
