package actors

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/tactus-go/tactus/session"
)

// forcedStopTimeout is how long shutdown waits for the games' forced-stop hooks.
const forcedStopTimeout = 5 * time.Second

var errShutdown = &session.Error{Code: session.Shutdown, Reason: "Server shutting down"}

// StopWorlds ends joins, and then every world. Those that have not finished
// within the timeout are abandoned, and named in the error.
func (n *Node) StopWorlds(timeout time.Duration) error {
	var worlds []*worldHandle
	n.inspect(func(d *directoryActor) { d.closed, worlds = true, d.worlds() })
	for _, w := range worlds {
		w.stopTicking()
		n.send(w.pid, shutDown{})
	}

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stuck []*worldHandle
	for _, w := range worlds {
		if !wait(ctx, w.done) {
			stuck = append(stuck, w)
		}
	}
	if len(stuck) == 0 {
		return nil
	}
	names := make([]string, len(stuck))
	for i, w := range stuck {
		names[i] = w.address.String()
	}
	n.log.Error("worlds are stuck at shutdown", "worlds", names, "timeout", timeout, "stack", worldStacks())
	n.forceStop(stuck)
	return fmt.Errorf("shutdown: %s did not stop within %v", strings.Join(names, ", "), timeout)
}

func (n *Node) forceStop(stuck []*worldHandle) {
	var hooks sync.WaitGroup
	for _, w := range stuck {
		n.system.Root.Stop(w.pid) // it overtakes the queue: if the world comes unstuck, nothing more runs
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

// wait reports whether done is closed, now or before ctx ends.
func wait(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
	case <-ctx.Done():
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// worldStacks returns the stack of each goroutine that is inside a world actor.
func worldStacks() string {
	all := make([]byte, 1<<20)
	for runtime.Stack(all, true) == len(all) && len(all) < 1<<28 {
		all = make([]byte, 4*len(all))
	}
	var found []string
	for stack := range strings.SplitSeq(strings.TrimRight(string(all), "\x00"), "\n\n") {
		if strings.Contains(stack, "actors.(*worldActor).Receive") {
			found = append(found, stack)
		}
	}
	return strings.Join(found, "\n\n")
}

// Close tells every client that the server is shutting down, waits until they have
// hung up or been cut off, and stops the remaining actors.
func (n *Node) Close() {
	n.mu.Lock()
	for c := range n.clients {
		c.Close(errShutdown)
	}
	n.clients = nil
	n.mu.Unlock()
	n.serving.Wait()

	n.inspect(func(*directoryActor) {
		n.system.Root.Stop(n.datagrams)
		n.system.Root.Stop(n.directory)
		close(n.closed) // from inside, so that no inspection is running when its caller gives up
	})
	n.system.Shutdown()
}
