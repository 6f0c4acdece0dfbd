package actors

import (
	"log/slog"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/stats"
)

// mailbox is used instead of Proto.Actor's own: the bounded ones spin a core, and
// the unbounded one never shrinks.
type mailbox struct {
	log        *slog.Logger
	counters   *stats.Counters
	limit      int  // of foreign messages
	fatal      bool // a panic fails the test; a game's own never get this far
	invoker    actor.MessageInvoker
	dispatcher actor.Dispatcher
	run        func()
	// awaited, if set, picks the events that go ahead of the others, and that still come while the mailbox is held.
	awaited func(event.Event) bool
	held    bool // belongs to the actor

	mu                  sync.Mutex
	system, ahead, user queue[entry]
	foreign             int
	awake               bool
	// parked, if set, is where the goroutine waits for more instead of ending. An actor
	// that wakes for every message would otherwise grow a new stack for each.
	parked *sync.Cond
}

// entry is foreign if it is a letter, or from a plain actor. The senders of the others
// bound them, by credits or by waiting, so a mailbox never drops one.
type entry struct {
	message any
	foreign bool
}

func newMailbox(log *slog.Logger, counters *stats.Counters, limit int) *mailbox {
	// It counts as awake until Start, since a message can arrive while its actor is being spawned.
	m := &mailbox{log: log, counters: counters, limit: limit, fatal: testing.Testing(), awake: true}
	m.run = m.deliverAll
	return m
}

// keepGoroutine makes one goroutine serve the actor until it stops.
func (m *mailbox) keepGoroutine() { m.parked = sync.NewCond(&m.mu) }

func (m *mailbox) RegisterHandlers(invoker actor.MessageInvoker, dispatcher actor.Dispatcher) {
	m.invoker, m.dispatcher = invoker, dispatcher
}

func (m *mailbox) Start() { m.dispatcher.Schedule(m.run) }

func (m *mailbox) UserMessageCount() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.user.len()
}

func (m *mailbox) PostSystemMessage(message any) { m.push(&m.system, entry{message: message}) }

func (m *mailbox) PostUserMessage(message any) { m.push(&m.user, entry{message, true}) }

// post takes one of the framework's events.
func (m *mailbox) post(e event.Event) {
	if m.awaited != nil && m.awaited(e) {
		m.push(&m.ahead, entry{message: e})
	} else {
		m.push(&m.user, entry{e, directory.MayDrop(e)})
	}
}

// postTick has the caller deliver the tick itself to a sleeping world. A new goroutine would grow its
// stack in every tick. An idle world does get one, so that its ticker's stack stays small.
func (m *mailbox) postTick(t *tick) {
	m.mu.Lock()
	t.sinceReports = min(t.sinceReports+1, idleTicks)
	if m.user.len() > 0 {
		t.sinceReports = 0
	}
	inPerson := !m.awake && t.sinceReports < idleTicks
	m.awake = m.awake || inPerson
	m.mu.Unlock()
	m.post(t)
	if !inPerson {
		return
	}
	for len(t.done) == 0 {
		if !m.deliverNext() {
			return
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.awake = m.system.len()+m.ahead.len()+m.user.len() > 0
	if m.awake {
		m.dispatcher.Schedule(m.run)
	}
}

func (m *mailbox) push(to *queue[entry], e entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e.foreign {
		if m.foreign == m.limit {
			m.counters.Drop(stats.MailboxFull, 1)
			return
		}
		m.foreign++
	}
	to.push(e)
	switch d, isDatagram := e.message.(*datagram); {
	case isDatagram && d.canWait():
	case !m.awake:
		m.awake = true
		m.dispatcher.Schedule(m.run)
	case m.parked != nil:
		m.parked.Signal()
	}
}

func (m *mailbox) deliverAll() {
	for m.deliverNext() {
	}
}

func (m *mailbox) deliverNext() (more bool) {
	// Left to Proto.Actor, a panic would restart the actor without its state, and log no stack.
	defer func() {
		if v := recover(); v != nil {
			m.log.Error("an actor panicked", "error", v, "stack", string(debug.Stack()))
			if m.fatal {
				panic(v)
			}
			more = true
		}
	}()
	m.mu.Lock()
	var next entry
	switch {
	case m.system.len() > 0:
		next = m.system.pop()
		if _, stopping := next.message.(*actor.Stop); stopping {
			m.parked = nil
		}
		m.mu.Unlock()
		m.invoker.InvokeSystemMessage(next.message)
		return true
	case m.ahead.len() > 0:
		next = m.ahead.pop()
	case m.user.len() > 0 && !m.held:
		next = m.user.pop()
	case m.parked != nil:
		m.parked.Wait()
		m.mu.Unlock()
		return true
	default:
		m.awake = false
		m.mu.Unlock()
		return false
	}
	if next.foreign {
		m.foreign--
	}
	m.mu.Unlock()
	m.invoker.InvokeUserMessage(next.message)
	return true
}
