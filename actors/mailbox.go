package actors

import (
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/stats"
)

// maxForeign is how many letters and messages from plain actors may wait for a world.
const maxForeign = 4096

// own marks the framework's messages. Their senders bound them, by credits or by
// waiting, so a mailbox never drops one.
type own struct{}

// IgnoreDeadLetterLogging keeps Proto.Actor from logging the whole message when its actor has stopped.
func (own) IgnoreDeadLetterLogging() {}

func (own) isOwn() {}

// quiet is a message that may ask to wait for the next one, rather than wake its actor.
type quiet interface{ canWait() bool }

// mailbox is used instead of Proto.Actor's own: the bounded ones spin a core, and
// the unbounded one never shrinks.
type mailbox struct {
	log        *slog.Logger
	counters   *stats.Counters
	limit      int  // of foreign messages
	fatal      bool // a panic ends the process
	invoker    actor.MessageInvoker
	dispatcher actor.Dispatcher
	run        func()

	mu           sync.Mutex
	system, user queue[any]
	foreign      int
	awake        bool
	// parked, if set, is where the goroutine waits for more instead of ending. An actor
	// that wakes for every message would otherwise grow a new stack for each.
	parked *sync.Cond
}

func newMailbox(log *slog.Logger, counters *stats.Counters, limit int) *mailbox {
	// It counts as awake until Start, since a message can arrive while its actor is being spawned.
	m := &mailbox{log: log, counters: counters, limit: limit, awake: true}
	m.run = m.deliverAll
	return m
}

func (m *mailbox) RegisterHandlers(invoker actor.MessageInvoker, dispatcher actor.Dispatcher) {
	m.invoker, m.dispatcher = invoker, dispatcher
}

func (m *mailbox) Start() { m.dispatcher.Schedule(m.run) }

func (m *mailbox) UserMessageCount() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.user.len()
}

func (m *mailbox) PostSystemMessage(message any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.system.push(message)
	m.wake()
}

func (m *mailbox) PostUserMessage(message any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if isForeign(message) {
		if m.foreign == m.limit {
			m.counters.Drop(stats.MailboxFull, 1)
			return
		}
		m.foreign++
	}
	m.user.push(message)
	if q, ok := message.(quiet); !ok || !q.canWait() {
		m.wake()
	}
}

func isForeign(message any) bool {
	_, ok := message.(interface{ isOwn() })
	return !ok
}

func (m *mailbox) wake() {
	if !m.awake {
		m.awake = true
		m.dispatcher.Schedule(m.run)
	} else if m.parked != nil {
		m.parked.Signal()
	}
}

// keepGoroutine makes one goroutine serve the actor until it stops.
func (m *mailbox) keepGoroutine() *mailbox {
	m.parked = sync.NewCond(&m.mu)
	return m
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
	switch {
	case m.system.len() > 0:
		message := m.system.pop()
		if _, stopping := message.(*actor.Stop); stopping {
			m.parked = nil
		}
		m.mu.Unlock()
		m.invoker.InvokeSystemMessage(message)
	case m.user.len() > 0:
		message := m.user.pop()
		if isForeign(message) {
			m.foreign--
		}
		m.mu.Unlock()
		m.invoker.InvokeUserMessage(message)
	case m.parked != nil:
		m.parked.Wait()
		m.mu.Unlock()
	default:
		m.awake = false
		m.mu.Unlock()
		return false
	}
	return true
}
