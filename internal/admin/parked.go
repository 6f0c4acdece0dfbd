package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"google.golang.org/protobuf/types/known/anypb"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/typed"
	"github.com/tactus-go/tactus/session"
)

const listedParked, mostListedParked = 25, 1000

// Lot is the parked messages of the whole cluster. It takes an id as it was pasted, and refuses an unknown one with [session.Refused].
type Lot interface {
	List(ctx context.Context, after string, limit int) ([]*post.Parked, error)
	Find(ctx context.Context, id string) (*post.Parked, error)
	Read(ctx context.Context, p *post.Parked) (*anypb.Any, error)
	// Order returns once the order is saved. [post.AwaitOperator] discards the message.
	Order(ctx context.Context, id string, step storagepb.Step) error
}

// parked describes a parked message.
type parked struct {
	ID            string  `json:"id"`
	Type          string  `json:"type"`
	From          string  `json:"from"`
	To            string  `json:"to"`
	Seconds       float64 `json:"seconds"` // since it was parked
	Cause         string  `json:"cause"`
	Retrying      bool    `json:"retrying"`
	Returning     bool    `json:"returning"` // the attempts go to its sender
	PartlyHandled bool    `json:"partlyHandled"`
	Carried       bool    `json:"carried"`

	stored *post.Parked
}

func describeParked(p *post.Parked) parked {
	return parked{
		ID: p.GetId(), Type: p.GetType(), From: post.AddressOf(p.GetFrom()).String(), To: post.AddressOf(p.GetTo()).String(),
		Seconds: max(0, time.Since(time.Unix(0, p.GetSince())).Seconds()), // another node's clock may be ahead
		Cause:   p.GetCause(), Retrying: p.GetStep() != post.AwaitOperator, Returning: (p.GetStep() == post.Return) != p.GetRecalled(),
		PartlyHandled: p.GetPartly(), Carried: p.GetCarried(), stored: p,
	}
}

// parkedPage has the id to go on after, unless it is the last.
type parkedPage struct {
	Messages []parked `json:"messages"`
	Next     string   `json:"next"`
}

func (a *routes) listParked(r *http.Request) (any, error) {
	page := parkedPage{Messages: []parked{}}
	asked, err := number(r, "limit", mostListedParked)
	if err != nil || a.Lot == nil {
		return page, err
	}
	limit := cmp.Or(int(asked), listedParked)
	found, err := a.Lot.List(r.Context(), r.FormValue("after"), limit+1)
	if len(found) > limit {
		found, page.Next = found[:limit], found[limit-1].GetId()
	}
	for _, p := range found {
		page.Messages = append(page.Messages, describeParked(p))
	}
	return page, err
}

// findParked returns the message that a request names.
func (a *routes) findParked(r *http.Request) (parked, error) {
	id := typed.Trim(r.FormValue("id"))
	if id == "" {
		return parked{}, refuse(http.StatusBadRequest, "name a parked message by the parameter id=ID")
	}
	if a.Lot == nil {
		return parked{}, refuse(http.StatusNotFound, "the server has no store, so it parks nothing")
	}
	p, err := a.Lot.Find(r.Context(), id)
	return describeParked(p), refusedAs(http.StatusNotFound, err)
}

func (a *routes) readParked(r *http.Request) (any, error) {
	p, err := a.findParked(r)
	if err != nil {
		return nil, err
	}
	body, err := a.Lot.Read(r.Context(), p.stored)
	if err != nil {
		return nil, refusedAs(http.StatusNotFound, err)
	}
	shown := read(body)
	if _, err := post.ReadParked(body, p.stored); err != nil && shown.Note == "" { // it decodes, but to other values
		shown = readByNumber(body, err)
	}
	return struct {
		parked
		reading
	}{p, shown}, nil
}

// order returns the action that takes a step with a parked message.
func (a *routes) order(step storagepb.Step, logged string) endpoint {
	return func(r *http.Request) (any, error) {
		anyway, err := typed.Bool(cmp.Or(r.FormValue("anyway"), "no"))
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "the parameter anyway: %w", err)
		}
		p, err := a.findParked(r)
		if err != nil {
			return nil, err
		}
		if p.PartlyHandled && step != post.AwaitOperator && !anyway {
			return nil, refuse(http.StatusConflict, "a world's handler has failed on this message, and may have had part of its effect: "+
				"look at what it has done, and then ask again with anyway=yes")
		}
		err = refusedAs(http.StatusConflict, a.Lot.Order(r.Context(), p.ID, step))
		if err != nil && statusOf(err) != http.StatusConflict {
			err = a.unconfirmed(err)
			a.Log.Warn("an operator's order for a parked message was not confirmed", "id", p.ID, "route", r.URL.Path, "error", err, "from", r.RemoteAddr)
		}
		return a.audit(r, err, logged, "id", p.ID, "type", p.Type, "sender", p.From, "receiver", p.To)
	}
}

// unconfirmed explains an order that may or may not have been saved.
func (a *routes) unconfirmed(err error) error {
	if outage := a.outage(); outage != nil {
		err = fmt.Errorf("the store is failing (%s)", outage.Cause)
	}
	return fmt.Errorf("%w, so the order is not confirmed. Look at the message before you repeat it", err)
}

// refusedAs gives the lot's refusal a status.
func refusedAs(status int, err error) error {
	if cause, ok := errors.AsType[*session.Error](err); ok && (cause.Code == session.Refused || cause.Code == session.Busy) {
		return refusal{status, err}
	}
	return err
}
