package actors

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tactus-go/tactus/session"
)

const (
	// forcedStopTimeout is how long shutdown waits for the games' forced-stop hooks.
	forcedStopTimeout = 5 * time.Second
	servicePoll       = 10 * time.Millisecond
)

var errShutdown = &session.Error{Code: session.Shutdown, Reason: "Server shutting down"}

// StopWorlds ends joins, and then every world. Those that have not finished
// within the timeout are abandoned, and named in the error.
func (n *Node) StopWorlds(timeout time.Duration) (err error) {
	var worlds []*worldHandle
	order := shutDown{drainBy: time.Now().Add(timeout * 3 / 4)}
	n.inspect(func(d *directoryActor) {
		d.closed = true
		worlds, order.parting = d.localWorlds(), d.whyClosed()
	})
	for _, w := range worlds {
		w.stopTicking()
		n.send(w.pid, order)
	}

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stuck []*worldHandle
	var names, stacks []string
	for _, w := range worlds {
		if wait(ctx, w.done) {
			err = errors.Join(err, w.saveErr)
		} else {
			stuck, names = append(stuck, w), append(names, w.address.String())
			stacks = append(stacks, w.watch.Stack())
		}
	}
	if len(stuck) == 0 {
		return err
	}
	n.log.Error("worlds are stuck at shutdown", "worlds", names, "timeout", timeout, "stack", strings.Join(stacks, "\n"))
	n.forceStop(stuck)
	return errors.Join(err, fmt.Errorf("shutdown: %s did not stop within %v", strings.Join(names, ", "), timeout))
}

func (n *Node) forceStop(stuck []*worldHandle) {
	var hooks sync.WaitGroup
	for _, w := range stuck {
		n.system.Root.Stop(w.pid) // it overtakes the queue: if the world comes unstuck, nothing more runs
		w.abandoned.Store(true)
		if core := w.core.Load(); core != nil {
			hooks.Go(core.ForceStop)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), forcedStopTimeout)
	go func() {
		hooks.Wait()
		cancel()
	}()
	<-ctx.Done()
}

// Disconnect tells every client that the server is shutting down, and waits until they have hung up or been cut off.
func (n *Node) Disconnect() {
	cause := errShutdown
	n.inspect(func(d *directoryActor) { cause = d.whyClosed() })
	n.hangUp(cause)
	n.connected.Wait()
}

// whyClosed is final for a client only if the cluster is shutting down.
func (a *directoryActor) whyClosed() *session.Error {
	if len(a.others("")) > 0 || isClosed(a.node.Lost()) {
		return errNodeGone
	}
	return errShutdown
}

func (n *Node) hangUp(cause *session.Error) {
	n.mu.Lock()
	connections := n.connections
	n.connections, n.hungUp = nil, cause
	n.mu.Unlock()
	for c := range connections {
		c.Close(cause)
	}
}

// Close lets the services finish what they have, stops them within the timeout,
// and stops the remaining actors.
func (n *Node) Close(timeout time.Duration) (err error) {
	hooksErr := n.endSessions(timeout) // while the services can be reached
	defer func() { err = errors.Join(hooksErr, err) }()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	// A service may have sent another a letter that the directory has yet to take, so one quiet look is
	// not enough. Services that never stop writing to each other are cut off in time for their OnStop.
	for quiet, cutOff := 0, time.Now().Add(timeout/2); quiet < 2 && time.Now().Before(cutOff); quiet++ {
		if n.servicesBusy() {
			quiet = -1
			time.Sleep(servicePoll)
		}
	}
	var services []*serviceHandle
	n.inspect(func(d *directoryActor) { d.servicesClosed, services = true, slices.Collect(maps.Values(d.services)) })
	for _, s := range services {
		n.send(s.pid, shutDown{})
	}
	var stuck, stacks []string
	for _, s := range services {
		if !wait(ctx, s.done) {
			n.system.Root.Stop(s.pid) // if it comes unstuck, the store is closed: nothing more may run
			stuck, stacks = append(stuck, s.address.String()), append(stacks, s.watch.Stack())
		}
	}
	if len(stuck) > 0 {
		n.log.Error("services are stuck at shutdown", "services", stuck, "timeout", timeout, "stack", strings.Join(stacks, "\n"))
		err = fmt.Errorf("shutdown: %s did not stop within %v", strings.Join(stuck, ", "), timeout)
	}
	n.stopServing()
	if n.custody != nil {
		n.custody.Release()
	}
	if n.membership != nil {
		n.inspect(func(*directoryActor) {}) // it has sent the services' last letters
		n.membership.Leave()
	}

	n.inspect(func(d *directoryActor) {
		for _, c := range d.clients {
			n.system.Root.Stop(c.pid)
		}
		for _, door := range d.doors {
			n.system.Root.Stop(door.keeper)
		}
		n.counters.Sessions.Store(0)
		n.counters.Services.Store(0)
		n.system.Root.Stop(n.datagrams)
		n.system.Root.Stop(n.directory)
		close(n.closed) // from inside, so that no inspection is running when its caller gives up
	})
	return err
}

func (n *Node) servicesBusy() (busy bool) {
	n.inspect(func(d *directoryActor) {
		for _, s := range d.services {
			busy = busy || s.queued.Load() > 0
		}
	})
	return busy
}

// wait reports whether done is closed, now or before ctx ends.
func wait(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
	case <-ctx.Done():
	}
	return isClosed(done)
}
