package replica

import (
	"bytes"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire"
)

// peer is a client of the simulation, with its link. Time counts snapshots.
type peer struct {
	Viewer
	sim  *simulation
	copy *Copy
	team string

	loss            float64
	latency, jitter int
	time            int
	stalledUntil    int
	stream, loose   []delivery // in order; in any order

	inputs  map[uint64]uint64 // by tick
	known   map[uint32]*known // by id
	checked int

	letters []*letter
	handled int
}

type delivery struct {
	at      int
	deliver func()
}

// known is what was last checked of an entity on the client.
type known struct {
	entity      *CopiedEntity
	state       proto.Message
	tick        uint64
	jumps, told int // by then: on the server, and on the client
}

func newPeer(s *simulation, hasDatagrams bool) *peer {
	p := &peer{
		sim: s, loss: pick(s.random, 0.05, 0.2, 0.4), latency: s.random.IntN(6), jitter: pick(s.random, 1, 4, 12),
		inputs: map[uint64]uint64{}, known: map[uint32]*known{},
	}
	p.Player, p.team = p, pick(s.random, "red", "red", "blue")
	p.SetGroup(p.team)
	p.LookFrom(0, 0)
	p.startView(hasDatagrams)
	return p
}

func (p *peer) startView(hasDatagrams bool) {
	p.Reset(p.view.number+1, hasDatagrams)
	if p.sim.chance(0.5) {
		p.view.credit[onStream] = 0 // as after a large view has filled, so that entering waits too
	}
	fresh := p.sim.newCopy(p.view.number)
	p.stream = append(p.stream, delivery{p.time + p.latency, func() { p.copy = fresh }})
}

// exchange sends the snapshot, delivers what is due, and sends an ack.
func (p *peer) exchange(faulty bool) {
	s := p.sim
	p.time++
	p.inputs[s.ticks] = p.Input
	if faulty && s.chance(0.03) {
		p.stalledUntil = p.time + s.random.IntN(40)
	}
	if faulty && s.chance(0.003) {
		p.startView(p.view.hasDatagrams)
	}
	p.send(faulty)
	p.trackLetters()
	for p.time >= p.stalledUntil && len(p.stream) > 0 && p.stream[0].at <= p.time {
		p.stream[0].deliver()
		p.stream = p.stream[1:]
	}
	slices.SortStableFunc(p.loose, func(a, b delivery) int { return a.at - b.at })
	for ; len(p.loose) > 0 && p.loose[0].at <= p.time; p.loose = p.loose[1:] {
		p.loose[0].deliver()
	}
	if p.copy != nil {
		p.handleLetters()
		view, ack := p.copy.View.GetNumber(), p.copy.Ack
		p.scatter(faulty, func() {
			if view == p.view.number {
				s.must(p.Ack(ack, s.now))
			}
		})
	}
}

func (p *peer) send(faulty bool) {
	s := p.sim
	stream, datagrams := s.Snapshot(&p.Viewer, s.now)
	p.checkSecrets(slices.Concat(stream, datagrams))
	arrival := p.time
	if faulty {
		arrival += p.latency
	}
	for _, message := range unframe(stream) {
		p.stream = append(p.stream, delivery{arrival, func() { p.receive((*Copy).ApplyChanges, message) }})
	}
	for _, message := range unframe(datagrams) {
		if len(message) > wire.MaxDatagram || !p.view.hasDatagrams {
			s.Fatalf("the link cannot carry a datagram of %d bytes", len(message))
		}
		p.scatter(faulty, func() { p.receive((*Copy).ApplySnapshot, message) })
	}
}

// checkSecrets fails if a snapshot holds the text of a field that is hidden from the peer at its tick.
func (p *peer) checkSecrets(snapshot []byte) {
	s := p.sim
	for reach, secret := range secrets {
		for _, rest := range bytes.Split(snapshot, []byte(secret))[1:] {
			id, _ := strconv.ParseUint(string(rest[:min(len(rest), 10)]), 10, 32) // a patch may cut it short
			if fact, whole := s.past[s.ticks][uint32(id)]; reach == wire.ForNobody || whole && fact.reaches[p] < reach {
				s.Fatalf("%s: a snapshot holds %q", brokenGuarantee, secretOf(reach, uint32(id)))
			}
		}
	}
}

// scatter sends a datagram, which may be lost, overtaken or duplicated.
func (p *peer) scatter(faulty bool, deliver func()) {
	if !faulty {
		p.loose = append(p.loose, delivery{p.time, deliver})
		return
	}
	for again := !p.sim.chance(p.loss); again; again = p.sim.chance(0.1) {
		p.loose = append(p.loose, delivery{p.time + p.latency + p.sim.random.IntN(p.jitter), deliver})
	}
}

func (p *peer) receive(apply func(*Copy, []byte) error, message []byte) {
	if p.copy == nil {
		return // it overtook the first view
	}
	if err := apply(p.copy, message[1:]); err != nil {
		p.sim.Errorf("the client refused a snapshot: %v", err)
	}
	for i, t := range p.copy.Tables {
		for _, e := range t.Entities {
			p.check(p.sim.replicated[i], e)
		}
	}
}

// check holds an entity on the client against the server's at that entity's tick.
func (p *peer) check(t *Table, e *CopiedEntity) {
	s, k := p.sim, p.known[e.ID]
	if k != nil && k.entity == e && k.tick == e.Tick && !e.Changed() {
		return
	}
	broken := func(what string) {
		s.Fatalf("%s: table %s, entity %d at tick %d: %s", brokenGuarantee, t.Name, e.ID, e.Tick, what)
	}
	fact, existed := s.past[e.Tick][e.ID]
	if old := k; old == nil || old.entity != e {
		k = &known{entity: e, state: t.Type.New().Interface(), jumps: fact.jumps}
		p.known[e.ID] = k
		// One that replaces another tells of a teleport since then, if that is recent enough for its hold.
		if replaced := old != nil && old.entity.table == e.table && old.entity.Until == 0; replaced && (e.Jumps > 0 || e.Tick-old.tick < minOrigin/2) {
			k.jumps = old.jumps
		}
	}
	if err := e.ReadChanges(k.state); err != nil {
		broken(err.Error())
	}
	switch mine := fact.owner == &p.Viewer; {
	case !existed:
		broken("it did not exist")
	case e.Owned() != mine || e.IsAvatar() != (mine && fact.avatar) || t.Visibility == OwnerOnly && !mine ||
		t.Visibility == GroupOnly && fact.reaches[p] == wire.ForEveryone:
		broken("it has the wrong role")
	case !proto.Equal(fact.state.as(fact.reaches[p]), k.state):
		broken(Difference(fact.state.as(fact.reaches[p]), k.state, "on the server", "on the client"))
	case e.Tick < k.tick:
		s.Errorf("entity %d went back from tick %d to %d", e.ID, k.tick, e.Tick)
	case e.Input != p.inputs[e.Tick]:
		s.Errorf("entity %d at tick %d has input %d, want %d", e.ID, e.Tick, e.Input, p.inputs[e.Tick])
	case (e.Jumps > k.told) != (fact.jumps > k.jumps):
		s.Errorf("entity %d at tick %d: a teleport was lost or made up", e.ID, e.Tick)
	}
	k.tick, k.jumps, k.told = e.Tick, fact.jumps, e.Jumps
	p.checked++
}

// busy reports whether anything is on the stream, or the server believes that the client lacks something.
func (p *peer) busy(source *Source) bool {
	if p.view.roster != source.roster {
		return true
	}
	var b builder
	b.collect(source, &p.view)
	return len(p.stream)+len(p.letters) > 0 || len(b.updates) > 0
}
