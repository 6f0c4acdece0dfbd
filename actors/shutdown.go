package actors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/patience"
)

// Evacuate drains a node that is about to shut down. What it cannot move within the timeout stays.
func (n *Node) Evacuate(timeout time.Duration) {
	_, _ = n.ask(context.Background(), &event.Ask{Question: event.Evacuate{Timeout: timeout}}) // the directory logs how it went
}

// Abandon sends the clients of a node that has been buried to look for their seats elsewhere.
func (n *Node) Abandon() {
	n.send(n.Directory, directory.Lost{})
	n.hangUp(event.ErrNodeGone)
}

// StopWorlds ends joins, and then every world. Those that have not finished
// within the timeout are abandoned, and named in the error.
func (n *Node) StopWorlds(timeout time.Duration) error {
	n.stopTicking()
	if report, done := n.orderWithin(timeout, directory.Order{Stage: directory.StopWorlds, By: time.Now().Add(timeout * 3 / 4)}); done {
		return report.Err
	}
	report := n.survey()
	stuck, err := giveUpOn[*worldActor](n, "worlds", report.Actors, timeout)
	var hooks sync.WaitGroup
	for _, w := range stuck {
		w.abandoned.Store(true)
		if game := w.game.Load(); game != nil {
			hooks.Go(game.ForceStop)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience.ForcedStop)
	go func() {
		hooks.Wait()
		cancel()
	}()
	<-ctx.Done()
	return errors.Join(report.Err, err)
}

func (n *Node) orderWithin(timeout time.Duration, o directory.Order) (directory.Report, bool) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return n.order(ctx, o)
}

type watched interface {
	stop()
	stack() string
}

func (a *worldActor) stack() string   { return a.watch.Stack() }
func (a *serviceActor) stack() string { return a.watch.Stack() }

// giveUpOn stops the actors of one sort that are left, so that nothing more runs if they come unstuck, and names them.
func giveUpOn[A watched](n *Node, sort string, actors []*event.Actor, timeout time.Duration) (stuck []A, err error) {
	var names, stacks []string
	for _, left := range actors {
		if a, ok := left.Shell.(A); ok {
			stuck, names, stacks = append(stuck, a), append(names, left.Address.String()), append(stacks, a.stack())
			a.stop()
		}
	}
	if len(stuck) == 0 {
		return nil, nil
	}
	slices.Sort(names)
	n.Log.Error(sort+" are stuck at shutdown", sort, names, "timeout", timeout, "stack", strings.Join(stacks, "\n"))
	return stuck, fmt.Errorf("shutdown: %s did not stop within %v", strings.Join(names, ", "), timeout)
}

// Disconnect tells every client that the server is shutting down, and waits until they have hung up or been cut off.
func (n *Node) Disconnect() {
	n.hangUp(n.survey().Parting)
	n.connected.Wait()
}

// Close ends the sessions, lets their hooks and the services finish what they have, and stops the remaining actors.
func (n *Node) Close(timeout time.Duration) error {
	deadline := time.Now().Add(timeout)
	// Services that never stop writing to each other are cut off in time for their OnStop.
	n.orderWithin(timeout/2, directory.Order{Stage: directory.FinishSessions})
	var hooksErr, servicesErr error
	if !n.hooks.finishBy(deadline) {
		hooksErr = fmt.Errorf("shutdown: the hooks of OnSessionStart and OnSessionEnd did not finish within %v", timeout)
	}
	_, done := n.orderWithin(max(time.Until(deadline), timeout/2), directory.Order{Stage: directory.StopServices})
	left := n.survey().Actors
	if !done {
		_, servicesErr = giveUpOn[*serviceActor](n, "services", left, timeout)
	}
	n.stopServing()
	if n.custody != nil {
		n.custody.Release()
	}
	n.membership.Leave()
	for _, a := range append([]*event.Actor{n.Directory, n.Datagrams}, left...) {
		a.Shell.(interface{ stop() }).stop()
	}
	for _, doorkeeper := range n.doorkeepers {
		doorkeeper.stop()
	}
	n.Counters.Sessions.Store(0) // the directory will not hear of their ends
	n.Counters.Worlds.Store(0)
	n.Counters.Services.Store(0)
	return errors.Join(hooksErr, servicesErr)
}
