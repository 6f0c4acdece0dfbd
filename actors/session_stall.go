package actors

import (
	"slices"

	"github.com/tactus-go/tactus/session"
)

var (
	errStalled     = &session.Error{Code: session.Busy, Reason: "An earlier request of yours is stuck on the server"}
	errStalledMove = &session.Error{Code: session.Overflow, Reason: "A request is stuck on the server, so the session starts afresh"}
)

// leaveCallIfDue stops waiting for a call that holds up a newer session, or that hangs and holds
// up more than packets. The packets that should follow it are refused until it returns, which keeps their order.
func (a *sessionActor) leaveCallIfDue() {
	if a.call == nil {
		return
	}
	present := a.client.channel.Load()
	if present != nil && present != a.call.frame.channel || a.call.hung && a.mustGetOn() {
		a.leaveCall()
	}
}

func (a *sessionActor) leaveCall() {
	a.behind = a.call
	<-a.client.credits
	a.afterCall()
}

// mustGetOn reports whether the player's seat or node is to change, or the line is too full for its client to ask for that.
func (a *sessionActor) mustGetOn() bool {
	changesSeat := func(item any) bool {
		f, isFrame := item.(*frame)
		return !isFrame || f.control.GetJoin() != nil || f.control.GetLeave() != nil
	}
	return a.following || a.node.draining.Load() || len(a.client.credits) == maxFrames || slices.ContainsFunc(a.waiting.all(), changesSeat)
}

// isStalled reports whether a frame would overtake the call that was left behind.
func (a *sessionActor) isStalled(f *frame) bool {
	return a.behind != nil && a.behind.frame.channel == f.channel && (f.control == nil || f.control.GetFlush() != nil)
}
