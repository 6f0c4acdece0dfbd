package event

import (
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// What a session tells a world, besides its frames.
type (
	// Presence is the way to a player. As an event, it says that this has changed.
	Presence struct {
		Session *Actor
		Channel *link.Channel // nil between sessions
		Conn    Conn          // nil while the player is away
		View    uint32        // the number of the view to start on it
	}
	// Enter goes by way of the directory, and is answered by Entered or Pack. With
	// the zero address, it asks only to leave a draining node.
	Enter struct {
		Presence
		World post.Address
		// Join is nil if the player has its seat already. Matched says that the world was picked for its listing.
		Join    *meshpb.Match
		Matched bool
	}
	// Leave gives up the seat, and is answered by Left.
	Leave struct {
		Session *Actor
		Cause   *session.Error
	}
	// Approached says that a client has connected to its world's next node, or cannot.
	Approached struct{ Session *Actor }
	// Decline turns down an Offer.
	Decline struct{ Player string }
)

// What a world tells a session.
type (
	// Entered has a world, or a refusal. For a join, Handled follows once the view has been sent.
	Entered struct {
		World   *Actor
		Refusal *session.Error
	}
	// Handled completes the oldest frame that the world has. If the result is unsaved, Confirmed follows.
	Handled struct{ Result wire.Result }
	// Confirmed completes the oldest frame whose result was unsaved.
	Confirmed struct{ Result wire.Result }
	// LastCall is to be sent back after the frames that have come so far.
	LastCall struct{ World, Session *Actor }
	// Kick ends the session.
	Kick struct{ Cause *session.Error }
	// Left says that the player is gone, and with it the frames that have not completed.
	Left struct {
		World *Actor
		Cause *session.Error
	}
	// Moved says that the world has gone to another node, without the frames that have not completed.
	Moved struct{ World *Actor }
)

// Route tells the datagram actor where a connection's datagrams go. With no world, they are dropped.
type Route struct {
	Conn  Conn
	World *Actor
	View  uint32
}

// What a world tells the directory.
type (
	// Restored says that the world has what its checkpoint holds, if there is one, or why it cannot.
	// One that another node has offered then waits for a Verdict.
	Restored struct {
		World *Actor
		Err   error
	}
	// Listed brings its listing, and how many more promised seats it has answered.
	Listed struct {
		World    *Actor
		Listing  sim.Listing
		Hidden   bool
		Answered int
	}
	// Still answers Move. The world stands still until the Verdict or, without a checkpoint, is stopping and cannot go.
	Still struct {
		World      *Actor
		Checkpoint *storagepb.Checkpoint
	}
	// Ended takes it out of the directory. Err is for the program: it has failed to start though it is standing, or to save at shutdown.
	Ended struct {
		World     *Actor
		Fate      Fate
		Err       error
		Unstarted bool // it has failed to start
	}
	// Late is a letter that was in its mailbox when it ended.
	Late struct {
		World  *Actor
		Letter *post.Letter
	}
)

// Fate is what has become of a world that no longer runs here.
type Fate int

// The fates.
const (
	Gone    Fate = iota // for good, or to another node
	Dormant             // it lives on in the store
	Fenced              // likewise, and someone else has claimed its record
)

// What the directory tells a world.
type (
	// Move asks it to get ready to go to the node at a URL.
	Move struct{ URL string }
	// Verdict says whether it runs on this node from now on.
	Verdict struct{ Here bool }
)
