package cluster

import (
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
	// mutePatience is how long a member may be unreachable before the log says so.
	mutePatience = 10 * time.Second
)

// peers is one membership's traffic with the others.
type peers struct {
	membership *membership
	port       *port

	mu   sync.Mutex
	byID map[string]*peer
}

type peer struct {
	id, address     string
	sent, confirmed uint64 // bytes toward it
	taken, reported uint64 // bytes from it
	heard           time.Time
}

func newPeers(m *membership, port *port) *peers {
	return &peers{membership: m, port: port, byID: map[string]*peer{}}
}

func (ps *peers) start() {
	ps.port.receiver.Store(ps)
	ps.membership.goroutines.Go(ps.reportAll)
}

// update adds a peer or, without an address, removes it.
func (ps *peers) update(id, address string) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if address != "" {
		ps.byID[id] = &peer{id: id, address: address, heard: time.Now()}
		ps.post(ps.byID[id], nil)
	} else if p := ps.byID[id]; p != nil {
		ps.remove(p)
	}
}

func (ps *peers) remove(gone *peer) {
	delete(ps.byID, gone.id)
	for _, p := range ps.byID {
		if p.address == gone.address { // its successor
			return
		}
	}
	ps.port.hangUp(gone.address)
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
	ps.port.send(p.address, &meshpb.Parcel{From: ps.membership.ID(), To: p.id, Sent: p.sent, Taken: p.taken, Envelope: envelope})
}

// receive may wait for the registry, which then holds up the senders.
func (ps *peers) receive(parcel *meshpb.Parcel) {
	m, e := ps.membership, new(meshpb.Envelope)
	if parcel.GetTo() != m.ID() { // it is for an earlier node at this address
		return
	}
	if len(parcel.GetEnvelope()) > 0 && proto.Unmarshal(parcel.GetEnvelope(), e) == nil && m.Await(m.alive, e.GetRevision()) == nil {
		m.node.OnEnvelope(e)
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if p := ps.byID[parcel.GetFrom()]; p != nil {
		p.heard, p.taken, p.confirmed = time.Now(), max(p.taken, parcel.GetSent()), max(p.confirmed, min(parcel.GetTaken(), p.sent))
		if p.taken-p.reported >= reportBytes {
			ps.post(p, nil)
		}
	}
}

func (ps *peers) reportAll() {
	for ticks := time.Tick(reportInterval); ; {
		select {
		case <-ticks:
			ps.each(ps.report)
		case <-ps.membership.alive.Done():
			ps.each(ps.remove)
			return
		}
	}
}

func (ps *peers) report(p *peer) {
	if ps.post(p, nil); time.Since(p.heard) > mutePatience {
		p.heard = time.Now()
		ps.membership.node.Log.Error("a node is in etcd but has sent nothing: check the network between the nodes, and their certificates",
			"node", p.id, "address", p.address)
	}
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
	for deadline := time.Now().Add(3 * reportInterval); time.Now().Before(deadline) && ps.membership.alive.Err() == nil; {
		waiting := false
		ps.each(func(p *peer) { waiting = waiting || p.confirmed < p.sent })
		if !waiting {
			return
		}
		time.Sleep(reportInterval / 10)
	}
}
