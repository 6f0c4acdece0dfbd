package actors

import (
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

var errUnsaved = &session.Error{Code: session.Timeout, Reason: "The server could not save that in time: it may or may not take effect"}

// confirmation is the reply to a request whose handler has sent durably. It goes to
// the session once that is saved, so that no player is told of what a crash could undo.
type confirmation struct {
	own
	client   *client
	result   wire.Result
	version  uint64 // of the ledger
	deadline time.Time

	frame *frame // belongs to the session
}

func (o *occupant) Handled(result wire.Result) {
	a, m := o.world, &handled{result: result}
	if result.Unsaved {
		m.later = &confirmation{client: o.client, result: result, version: a.core.Ledger().Version(), deadline: time.Now().Add(storeTimeout)}
		a.unconfirmed = append(a.unconfirmed, m.later)
	}
	a.node.send(o.client.pid, m)
}

// confirm sends the replies that are saved, and gives up on those that have waited too long or, at the world's end here, on all.
func (a *worldActor) confirm(now time.Time) {
	a.unconfirmed = slices.DeleteFunc(a.unconfirmed, func(c *confirmation) bool {
		switch {
		case a.core.Ledger().HasSaved(c.version):
		case a.phase == finished || !now.Before(c.deadline):
			c.result = wire.Result{Failure: errUnsaved}
		default:
			return false
		}
		a.node.send(c.client.pid, c)
		return true
	})
}
