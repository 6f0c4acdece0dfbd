package actors

import (
	"time"

	"github.com/tactus-go/tactus/session"
)

// clientPatience is how long a client tries to come back, unless it is set otherwise.
const clientPatience = time.Minute

type (
	// oust ends a session from outside its world. Done is told whether there was one, or a seat.
	oust struct {
		own
		cause *session.Error
		done  func(found bool)
	}
	// bar follows a kick. It refuses the logins that were under way, whose checks may have missed a ban, and
	// those of a client that has missed the kick. Its timer sends it to the session actor, to be lifted.
	bar struct {
		own
		cause  *session.Error
		opened uint64 // how many connections the node had by then
		timer  *time.Timer
	}
)

// oust drops the frames that wait, so that nothing more of the player's begins.
func (a *sessionActor) oust(m *oust) {
	a.taken++
	defer m.done(len(a.tokens) > 0 || a.seated())
	a.setBar(m.cause, a.node.barTime())
	a.endSession(m.cause)
	a.stopWaiting()
	if a.call != nil {
		a.leaveCall()
	}
	for range a.waiting.len() {
		item := a.waiting.pop()
		if _, isFrame := item.(*frame); isFrame {
			<-a.client.credits
		} else {
			a.waiting.push(item)
		}
	}
	a.errand = nil
	a.depart(m.cause)
}

// barTime outlasts a login, and the attempts of a client that is offline.
func (n *Node) barTime() time.Duration {
	limits := &n.config.Limits
	return max(limits.ResumeTimeout, clientPatience) + limits.HandshakeTimeout + limits.LoginTimeout
}

func (a *sessionActor) setBar(cause *session.Error, d time.Duration) {
	a.liftBar()
	b := &bar{cause: cause, opened: a.node.opened.Load()}
	b.timer = time.AfterFunc(d, func() { a.node.send(a.client.pid, b) })
	a.bar = b
	a.node.barred.Add(1)
}

func (a *sessionActor) liftBar() {
	if a.bar != nil {
		a.bar.timer.Stop()
		a.bar = nil
		a.node.barred.Add(-1)
	}
}

func (b *bar) refuses(login *attach) bool {
	return b != nil && (login.automatic || login.connection.number <= b.opened)
}
