package tactustest

import (
	"fmt"
	"log/slog"
	"sync"

	"github.com/tactus-go/tactus/internal/journal"
	"github.com/tactus-go/tactus/internal/playback"
	"github.com/tactus-go/tactus/internal/sim"
)

// tapes are the recordings of a test's worlds.
type tapes struct {
	mu  sync.Mutex
	all []*tape
}

// tape is one world's recording, in memory.
type tape struct {
	kind   *sim.Kind
	blocks []journal.Block
	closed bool
}

func (t *tape) Write(b journal.Block)             { t.blocks = append(t.blocks, b) }
func (t *tape) Close()                            { t.closed = true }
func (t *tape) Len() int                          { return len(t.blocks) }
func (t *tape) Header(i int) journal.Block        { return t.blocks[i] }
func (t *tape) Read(i int) (journal.Block, error) { return t.blocks[i], nil }

func (ts *tapes) record(kinds []*sim.Kind) {
	for _, kind := range kinds {
		kind.Detailed = true
		kind.NewJournal = func(string) sim.Journal {
			ts.mu.Lock()
			defer ts.mu.Unlock()
			t := &tape{kind: kind}
			ts.all = append(ts.all, t)
			return t
		}
	}
}

// check replays the tape whole, and then again with a restore half way.
func (t *tape) check() error {
	if err := t.replay(false); err != nil {
		return fmt.Errorf("%w\nThe game depends on something besides its deliveries: time.Now, math/rand, "+
			"the order of a map, a global variable, or a change that the test made directly", err)
	}
	if err := t.replay(true); err != nil {
		return fmt.Errorf("after a restore half way, %w\nThe game keeps state outside the world: "+
			"move it into a table, a single message or a timer, or rebuild it in OnRestore", err)
	}
	return nil
}

func (t *tape) replay(restore bool) error {
	p, err := playback.Open(playback.Config{Blocks: t, Kinds: []*sim.Kind{t.kind}, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if first, last := p.Ticks(); restore {
		if err = p.RunTo((first + last) / 2); err == nil {
			err = p.Reload()
		}
	}
	if err == nil {
		var difference *playback.Difference
		if difference, err = p.Verify(); difference != nil {
			err = difference
		}
	}
	if err != nil {
		return fmt.Errorf("in world %s, %w", p.World().Address(), err)
	}
	return nil
}
