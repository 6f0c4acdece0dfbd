package meshtest

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

var errDoubt = errors.New("the registry did not say what came of it")

// stay is a [mesh.Membership].
type stay struct {
	mesh.Node
	host *Node
	id   string

	seen     int64 // the revision that OnChanges has reached
	watch    pipe
	links    map[*stay]*pipe
	lapsed   bool      // its lease has run out
	regained time.Time // when it last took a new one
	buried   bool      // its keys are gone
	ended    bool      // it knows, or has left
	lost     chan struct{}

	heard       map[string]time.Time // when it last could talk with each of the others
	unreachable []string             // as OnReach has them
}

func (s *stay) ID() string            { return s.id }
func (s *stay) URL() string           { return s.Node.URL }
func (s *stay) Secret() []byte        { return s.host.mesh.secret }
func (s *stay) Lost() <-chan struct{} { return s.lost }

func (s *stay) lose() {
	if !s.ended {
		s.ended = true
		close(s.lost)
		s.host.mesh.wake()
	}
}

func (s *stay) notify(revision int64, changes []mesh.Change) {
	m := s.host.mesh
	s.watch.push(m, s.host.lag+m.upTo(m.faults.Delay), func() {
		_ = m.when(context.Background(), func() bool { return s.ended || s.host.reachesRegistry() }, func() {
			if !s.ended {
				s.OnChanges(revision, changes)
				s.seen = revision
				m.wake()
			}
		})
	})
}

func (s *stay) Commit(ctx context.Context, txn mesh.Txn) (err error) {
	m := s.host.mesh
	m.mu.Lock()
	delay := m.upTo(m.faults.Delay)
	m.mu.Unlock()
	time.Sleep(delay)

	var revision int64
	late := m.when(ctx, func() bool { return s.ended || s.host.reachesRegistry() }, func() {
		switch {
		case s.ended || s.buried:
			s.lose()
			err = mesh.ErrLost
		case !m.chance(m.faults.Doubt):
			m.apply(s, txn)
			revision = m.table.Revision()
		case m.chance(0.5):
			time.AfterFunc(m.upTo(time.Second), func() { m.change(func() { m.apply(s, txn) }) })
			fallthrough
		default:
			err = errDoubt
		}
	})
	if err = errors.Join(late, err); err != nil {
		return err
	}
	return s.Await(ctx, revision)
}

func (s *stay) Await(ctx context.Context, revision int64) (err error) {
	late := s.host.mesh.when(ctx, func() bool { return s.ended || s.seen >= revision }, func() {
		if s.seen < revision {
			err = mesh.ErrLost
		}
	})
	return errors.Join(late, err)
}

func (s *stay) Send(node string, e *meshpb.Envelope) bool {
	m := s.host.mesh
	m.mu.Lock()
	defer m.mu.Unlock()
	to := m.stays[node]
	if to == nil || s.ended {
		return false
	}
	if s.links[to] == nil {
		s.links[to] = new(pipe)
	}
	if e = proto.CloneOf(e); !m.chance(m.faults.Loss) {
		s.links[to].push(m, m.upTo(m.faults.Delay), func() { s.carry(to, e) })
	}
	return true
}

func (s *stay) carry(to *stay, e *meshpb.Envelope) {
	m := s.host.mesh
	var intercept func(from, to *Node, e *meshpb.Envelope) bool
	lost := true
	_ = m.when(context.Background(),
		func() bool {
			return s.host.dead || to.ended || s.host.reaches(to.host) && to.seen >= e.GetRevision()
		},
		func() { lost, intercept = s.host.dead || to.ended, m.intercept })
	if !lost && (intercept == nil || intercept(s.host, to.host, e)) {
		to.OnEnvelope(e)
	}
}

func (s *stay) Leave() {
	m := s.host.mesh
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = m.when(ctx, s.hasSentAll, func() {}) // or else the rest follows
	m.change(func() {
		if s.lose(); !s.buried && s.host.reachesRegistry() {
			m.bury(s)
		}
	})
}

func (s *stay) hasSentAll() bool {
	for _, link := range s.links {
		if len(link.queue) > 0 && !s.ended {
			return false
		}
	}
	return true
}

// pipe runs functions in order, each no sooner than its delay. It has a goroutine while it holds any.
type pipe struct{ queue []func() }

// push needs the mesh's lock. The function runs without it.
func (p *pipe) push(m *Mesh, delay time.Duration, do func()) {
	due := time.Now().Add(delay)
	first := func() {
		time.Sleep(time.Until(due))
		do()
	}
	if p.queue = append(p.queue, first); len(p.queue) > 1 {
		return
	}
	go func() {
		for next := first; next != nil; {
			next()
			m.change(func() {
				if p.queue, next = p.queue[1:], nil; len(p.queue) > 0 {
					next = p.queue[0]
				}
			})
		}
	}()
}
