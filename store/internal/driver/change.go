package driver

import (
	"bytes"
	"context"
	"slices"

	"github.com/tactus-go/tactus/store"
)

// Verb says which method of a store a change is for.
type Verb string

// The verbs.
const (
	Claim  Verb = "claim"
	Save   Verb = "save"
	Delete Verb = "delete"
)

// rowSize is about what a head or a row costs besides its bytes.
const rowSize = 256

// Change is one call that writes. A commit fills in its outcome.
type Change struct {
	Verb Verb
	Name string
	// Epoch is the owner's. With Data, it is also the outcome of a claim.
	Epoch uint64
	store.Record
	// Fenced is the outcome of a save or a delete whose epoch is not the owner's.
	Fenced bool

	ctx  context.Context
	size int
	done chan error
}

// own copies the record, since a caller that gives up is free to change it while a commit reads it.
func (c *Change) own() {
	c.Data, c.Put, c.Drop = bytes.Clone(c.Data), slices.Clone(c.Put), slices.Clone(c.Drop)
	c.size = len(c.Data) + rowSize*(1+len(c.Put)+len(c.Drop))
	for i, row := range c.Put {
		c.Put[i].Value = bytes.Clone(row.Value)
		c.size += len(row.Value)
	}
}

// Group is the changes of one transaction, each to another record.
type Group struct {
	Changes []*Change
	// Apart says that it is one change, and that none waits behind it.
	Apart bool
}

// Wanted comes between a group's statements and its commit, and fails if a caller has given up. So
// a change that has failed is either never committed, or has its record locked already.
func (g Group) Wanted() error {
	for _, c := range g.Changes {
		if err := c.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
