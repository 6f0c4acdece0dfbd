// Package playback runs a recording against a game's code, with no actor, network or clock.
package playback

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/journal"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/seal"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
)

// Blocks is a recording. Its first block is a checkpoint.
type Blocks interface {
	Len() int
	// Header returns a block without its data.
	Header(i int) journal.Block
	Read(i int) (journal.Block, error)
}

// Config sets up a playback.
type Config struct {
	Blocks Blocks
	// Kinds must include the recorded world's.
	Kinds []*sim.Kind
	Log   *slog.Logger
	// OnBroadcast, if set, sees each packet that the game broadcasts.
	OnBroadcast func(message []byte)
}

// Playback is a world at some point of its recording. Each restore makes a new one.
type Playback struct {
	config Config
	world  *sim.World
	next   int         // block
	events wire.Reader // the rest of the block before it
	watch  watch
	// onTick says that nothing has been delivered since the world's tick.
	onTick bool
}

// Open returns a playback at the start of a recording.
func Open(config Config) (*Playback, error) {
	p := &Playback{config: config}
	return p, p.load(0)
}

// World returns the world as it is now.
func (p *Playback) World() *sim.World { return p.world }

// Ticks returns the ticks at which the recording starts and ends.
func (p *Playback) Ticks() (first, last uint64) {
	blocks := p.config.Blocks
	return blocks.Header(0).Tick, blocks.Header(blocks.Len() - 1).Tick
}

func (p *Playback) readCheckpoint(block int) (*storagepb.Checkpoint, error) {
	b, err := p.config.Blocks.Read(block)
	if err != nil {
		return nil, err
	}
	c := new(storagepb.Checkpoint)
	if err := seal.Decode(b.Data, c); err != nil {
		return nil, fmt.Errorf("the checkpoint at tick %d cannot be read: %w", b.Tick, err)
	}
	return c, nil
}

func (p *Playback) load(block int) error {
	c, err := p.readCheckpoint(block)
	if err != nil {
		return err
	}
	start := newWatch(c)
	if err := p.restore(c); err != nil {
		return err
	}
	p.next, p.events, p.watch = block+1, wire.Reader{}, start
	if c.GetStage() == storagepb.Stage_STAGE_UNSPECIFIED {
		_, _, err = p.deliver() // Start
	}
	p.onTick = true
	return err
}

// restore makes a new world from a checkpoint, with the settings that it was recorded under.
func (p *Playback) restore(c *storagepb.Checkpoint) error {
	address, settings := post.AddressOf(c.GetAddress()), c.GetSettings()
	i := slices.IndexFunc(p.config.Kinds, func(k *sim.Kind) bool { return k.Name == address.Kind })
	if i < 0 {
		return fmt.Errorf("it is of a world of kind %q, which this program does not have", address.Kind)
	}
	kind := *p.config.Kinds[i]
	if kind.Version != c.GetGameVersion() {
		return fmt.Errorf("it was recorded by version %d of the game, and this is version %d", c.GetGameVersion(), kind.Version)
	}
	kind.TickRate, kind.SnapshotRate = int(settings.GetTickRate()), int(settings.GetSnapshotRate())
	if kind.SnapshotRate < 1 || kind.SnapshotRate > kind.TickRate || kind.TickRate > 1000 {
		return fmt.Errorf("it is damaged: its rates are %d and %d", kind.TickRate, kind.SnapshotRate)
	}
	kind.Capacity, kind.MaxSpectators = int(settings.GetCapacity()), int(settings.GetMaxSpectators())
	kind.MaxExpansion = int(settings.GetMaxExpansion())
	kind.EmptyTimeout, kind.Saved, kind.NewJournal = time.Duration(settings.GetEmptyTimeout()), settings.GetSaved(), nil

	w, err := sim.New(sim.Config{
		Kind: &kind, Key: address.Key, Standing: settings.GetStanding(),
		Log: p.config.Log, Counters: new(stats.Counters), OnBroadcast: p.config.OnBroadcast,
	})
	if err != nil {
		return err
	}
	w.Entities().KeepDigest(false)
	if err := w.Restore(c); err != nil {
		return fmt.Errorf("the checkpoint at tick %d cannot be restored: %w", c.GetTick(), err)
	}
	p.world = w
	return nil
}

// Reload replaces the world with one restored from its own checkpoint, as a restart would.
func (p *Playback) Reload() error { return p.restore(proto.CloneOf(p.world.Save())) }

// Seek goes to just after a tick, from the nearest checkpoint.
func (p *Playback) Seek(tick uint64) error {
	if first, last := p.Ticks(); tick < first || tick > last {
		return fmt.Errorf("it has ticks %d to %d, and not %d", first, last, tick)
	}
	nearest, blocks := 0, p.config.Blocks
	for i := 1; i < blocks.Len()-1; i++ { // the last one holds what came after the last tick too
		if h := blocks.Header(i); h.Kind == journal.Checkpoint && h.Tick <= tick {
			nearest = i
		}
	}
	if now := p.world.Ticks(); now > tick || now == tick && !p.onTick || nearest >= p.next {
		if err := p.load(nearest); err != nil {
			return err
		}
	}
	return p.RunTo(tick)
}

// RunTo replays every delivery up to a tick, or to the end if that comes first.
func (p *Playback) RunTo(tick uint64) (err error) {
	for more := true; more && err == nil && p.world.Ticks() < tick; {
		more, err = p.Step()
	}
	return err
}

// Step replays the deliveries up to and including the next tick. It reports false if there was none.
func (p *Playback) Step() (bool, error) {
	for {
		if ticked, more, err := p.deliver(); ticked || !more || err != nil {
			return ticked, err
		}
	}
}

// Verify replays the rest of the recording, or as much as it takes to explain a difference.
func (p *Playback) Verify() (*Difference, error) {
	for !p.watch.explained {
		if more, err := p.Step(); err != nil || !more {
			return p.watch.first, err
		}
	}
	return p.watch.first, nil
}

// Difference returns the first one since the last restore from the recording, or nil.
func (p *Playback) Difference() *Difference { return p.watch.first }

// deliver replays one event, and compares the world with any checkpoint on the way.
func (p *Playback) deliver() (ticked, more bool, err error) {
	for p.events.Len() == 0 && p.events.Err() == nil {
		if p.next == p.config.Blocks.Len() {
			return false, false, nil
		}
		if err := p.nextBlock(); err != nil {
			return false, false, err
		}
		p.next++
	}
	event := new(storagepb.Event)
	if err := proto.Unmarshal(p.events.Bytes(p.events.Varint()), event); err != nil {
		p.events.Fail(err)
	}
	if err := p.events.Err(); err != nil {
		return false, false, fmt.Errorf("it is damaged: an event after tick %d cannot be read: %w", p.world.Ticks(), err)
	}
	p.watch.event(p.world, event, p.world.Replay(event))
	p.onTick = event.GetTick() != nil
	return p.onTick, true, nil
}

func (p *Playback) nextBlock() error {
	if p.config.Blocks.Header(p.next).Kind == journal.Checkpoint {
		recorded, err := p.readCheckpoint(p.next)
		if err == nil {
			sim.Bare(recorded)
			p.watch.checkpoint(recorded, p.world.Checkpoint())
		}
		return err
	}
	b, err := p.config.Blocks.Read(p.next)
	p.events = wire.NewReader(b.Data)
	return err
}
