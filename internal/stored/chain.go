package stored

import (
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
)

// rowCost is about what a row takes besides its value.
const rowCost = 64

// Chain is the rows of a world's changes, of which the first has all of the world. One save
// is under way at a time. The zero value has yet to begin.
type Chain struct {
	rows         int  // as of the last save
	reach        int  // how many the store may have, which is more after a fold or a failure
	confirmed    bool // the last save has succeeded
	whole, since int  // the size of the first row, and of the others
}

// MustFold reports whether the next changes must be all of the world: the others
// have outgrown the first, or nobody knows which of them the store has.
func (c *Chain) MustFold() bool { return !c.confirmed || c.since > c.whole }

// Add returns the update for a save, and has its head count the parts. Changes may be nil unless the chain must fold.
func (c *Chain) Add(head *storagepb.Checkpoint, changes *storagepb.Changes, ledger *post.Ledger) (u Update) {
	if c.MustFold() {
		c.rows, c.whole, c.since = 0, 0, 0
	}
	if changes != nil {
		u.put = append(u.put, part{changesRow(c.rows), changes})
		c.rows++
	}
	for number := c.rows; number < c.reach; number++ {
		u.drop = append(u.drop, changesRow(number))
	}
	c.reach, c.confirmed = max(c.reach, c.rows), false
	u.addLedger(ledger)
	head.Parts = &storagepb.Parts{Changes: uint32(c.rows), Entries: uint32(ledger.Len())}
	return u
}

// Doubt says that the record may be deleted.
func (c *Chain) Doubt() { c.confirmed = false }

// Saved says that the last update is in the store, and takes the size that encoding it gave.
func (c *Chain) Saved(size int) {
	c.reach, c.confirmed = c.rows, true
	if c.whole == 0 {
		c.whole = size
	} else if size > 0 {
		c.since += size + rowCost
	}
}
