package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

const (
	// maxQueued is how many bytes may be on their way to one peer. Proto.Actor's own queue
	// has no bound, so each end tells the other how much it has taken.
	maxQueued = 64 << 20
	// parcelOverhead is what a queued parcel costs besides its envelope.
	parcelOverhead = 256
	// reportInterval paces the counts, which also open the connection before it is needed.
	reportInterval = 250 * time.Millisecond
	reportBytes    = 1 << 20
	// A peer that has missed more of them than silentReports is unreachable. For each muteReports, it is logged and dialled afresh.
	silentReports, muteReports = 8, 40
	// lifeReports is how many it may miss and still seem alive. They must take less than the shortest lease.
	lifeReports = 3
	peerPoll    = 10 * time.Millisecond
)

var errStrangers = errors.New("a node of another release, which lays out the registry differently, has this cluster's name in etcd: " +
	"stop every node of one release before you start those of the other")

// peers is one membership's traffic with the others.
type peers struct {
	membership *membership
	port       *port

	mu        sync.Mutex
	byID      map[string]*peer
	strangers int // nodes of another layout
}

type peer struct {
	id, address     string
	line            *line
	sent, confirmed uint64 // bytes toward it
	taken, reported uint64 // bytes from it
	missed          int    // reports since it was last heard
	deaf            bool   // its latest parcel said that it does not hear this node
}

func (p *peer) silent() bool { return p.missed > silentReports }

func newPeers(m *membership, port *port) *peers {
	return &peers{membership: m, port: port, byID: map[string]*peer{}}
}

// update takes the other nodes that are in etcd, and the number of those with another layout.
func (ps *peers) update(present map[string]presence, strangers int) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for id, p := range ps.byID {
		if _, stays := present[id]; !stays {
			delete(ps.byID, id)
			p.line.hangUp()
		}
	}
	for id, node := range present {
		if ps.byID[id] == nil {
			// The greeting counts as a byte, so that its confirmation shows that both ways work.
			ps.byID[id] = &peer{id: id, address: node.address, line: ps.port.dial(ps.membership.alive, node.address), sent: 1}
			ps.post(ps.byID[id], nil)
		}
	}
	if strangers > ps.strangers {
		ps.membership.node.Log.Error(errStrangers.Error())
	}
	ps.strangers = strangers
}

func (ps *peers) hasStrangers() bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return ps.strangers > 0
}

// mayBeAlive reports whether a node has been heard of late, or has yet to be given the chance.
func (ps *peers) mayBeAlive(id string) bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.byID[id]
	switch {
	case p == nil: // it is about to be dialled
		return true
	case p.taken == 0 && (p.address == ps.port.address || p.line.failure.Load() != nil): // this node has its port, or nobody does
		return false
	default:
		return p.missed <= lifeReports
	}
}

// meet waits until some peer has confirmed the greeting, or there is none, and until no stranger is left.
// A node that went on without would be given worlds that nobody can reach.
func (ps *peers) meet(ctx context.Context, patience time.Duration) error {
	for deadline := time.Now().Add(patience); ps.membership.alive.Err() == nil; {
		var met bool
		var unmet error
		ps.each(func(p *peer) {
			met = met || p.confirmed > 0
			unmet = fmt.Errorf("no other node can be reached: check the network between the nodes, and their certificates; of %s: %s", p.address, p.line.problem())
		})
		if ps.hasStrangers() {
			met, unmet = false, errStrangers
		}
		switch {
		case met || unmet == nil:
			return nil
		case time.Now().After(deadline):
			return unmet
		case !pause(ctx, peerPoll):
			return ctx.Err()
		}
	}
	return nil // the first commit reports that the node was buried
}

func (ps *peers) send(id string, e *meshpb.Envelope) bool {
	data, err := proto.Marshal(e)
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p, size := ps.byID[id], uint64(len(data)+parcelOverhead)
	if err != nil || p == nil || p.sent-p.confirmed+size > maxQueued {
		return false
	}
	p.sent += size
	ps.post(p, data)
	return true
}

// post sends a parcel. One that is lost needs no count of its own: the next one covers it.
func (ps *peers) post(p *peer, envelope []byte) {
	p.reported = p.taken
	p.line.send(&meshpb.Parcel{From: ps.membership.ID(), To: p.id, Sent: p.sent, Taken: p.taken, Unheard: p.silent(), Envelope: envelope})
}

// receive may wait for the registry, which then holds up the senders.
func (ps *peers) receive(parcel *meshpb.Parcel) {
	m, e := ps.membership, new(meshpb.Envelope)
	readable := len(parcel.GetEnvelope()) > 0 && proto.Unmarshal(parcel.GetEnvelope(), e) == nil && m.Await(m.alive, e.GetRevision()) == nil
	if inOrder := ps.count(parcel); inOrder && readable {
		m.node.OnEnvelope(e)
	}
}

// count reports false for a parcel that one on a newer connection has overtaken.
func (ps *peers) count(parcel *meshpb.Parcel) (inOrder bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.byID[parcel.GetFrom()]
	if p == nil {
		return true
	}
	inOrder = parcel.GetSent() > p.taken
	p.missed, p.deaf = 0, parcel.GetUnheard()
	p.taken, p.confirmed = max(p.taken, parcel.GetSent()), max(p.confirmed, min(parcel.GetTaken(), p.sent))
	if inOrder && p.reported == 0 || p.taken-p.reported >= reportBytes {
		ps.post(p, nil)
	}
	return inOrder
}

// reportAll also tells the node which peers are unreachable.
func (ps *peers) reportAll() {
	m := ps.membership
	var told []string
	for pause(m.alive, reportInterval) {
		var unreachable []string
		ps.each(func(p *peer) {
			ps.report(p)
			if p.silent() || p.deaf {
				unreachable = append(unreachable, p.id)
			}
		})
		slices.Sort(unreachable)
		if m.node.OnReach != nil && !slices.Equal(unreachable, told) {
			told = unreachable
			m.node.OnReach(slices.Clone(told))
		}
	}
}

func (ps *peers) report(p *peer) {
	p.missed++
	if p.missed%muteReports == 0 {
		ps.membership.node.Log.Error("a node is in etcd but has sent nothing: check the network between the nodes, and their certificates",
			"node", p.id, "address", p.address, "error", p.line.problem())
		p.line.hangUp() // or these reports would pile up
		p.line = ps.port.dial(ps.membership.alive, p.address)
	}
	ps.post(p, nil)
}

func (ps *peers) each(do func(*peer)) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, p := range ps.byID {
		do(p)
	}
}

// flush waits, within reason, until the peers have taken all that was sent.
func (ps *peers) flush() {
	ctx, cancel := context.WithTimeout(ps.membership.alive, 3*reportInterval)
	defer cancel()
	for {
		waiting := false
		if ps.each(func(p *peer) { waiting = waiting || p.confirmed < p.sent }); !waiting || !pause(ctx, peerPoll) {
			return
		}
	}
}
