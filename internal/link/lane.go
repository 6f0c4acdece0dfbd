package link

import (
	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
)

// LaneOwner returns what a lane needs to deliver to the receiver that the link runs with.
func (l *Link) LaneOwner(receiver Receiver) lane.Owner {
	return lane.Owner{Counters: l.config.Counters, Receive: func(message []byte) {
		l.config.Counters.BytesReceived.Add(uint64(len(message)))
		l.heart.hear()
		l.check(l.deliverFromLane(receiver, message))
	}}
}

func (l *Link) deliverFromLane(receiver Receiver, message []byte) (err error) {
	switch {
	case len(message) == 0:
	case wire.Kind(message[0]) == wire.KindTaken:
		message, err = l.takeTaken(message[1:])
	case wire.Kind(message[0]) == wire.KindExpress:
		if message, err = l.takeExpress(receiver, message[1:]); len(message) == 0 {
			return err
		}
	}
	if err != nil {
		return err
	}
	return l.deliverUnreliable(receiver, message)
}

// UseLane has unreliable messages take a lane whenever it works. Only the receiver's Control
// may call it, before there is a view. The lane is closed when Run returns.
func (l *Link) UseLane(ln *lane.Lane) { l.lane.Store(ln) }

// OnLane reports whether unreliable messages take the lane at this moment.
func (l *Link) OnLane() bool { return l.lane.Load().Working() }

// workingLane returns the lane if messages should take it, and else nil.
func (l *Link) workingLane() *lane.Lane {
	if ln := l.lane.Load(); ln.Working() && !l.isClosing() {
		return ln
	}
	return nil
}

func (l *Link) sendOnLane(ln *lane.Lane, class lane.Class, message []byte) {
	ln.Send(class, message)
	l.config.Counters.BytesSent.Add(uint64(len(message)))
}

// sendPacket sends an unreliable packet, or drops it if the path has no room.
func (l *Link) sendPacket(ln *lane.Lane, message []byte) {
	if ln.Affords(lane.Packets) {
		l.sendOnLane(ln, lane.Packets, message)
	} else {
		l.config.Counters.Drop(stats.SlowLink, 1)
	}
}
