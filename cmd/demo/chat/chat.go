// Package chat is the service that checks one player's lines, and passes them on.
package chat

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

const (
	maxLength = 300
	// A player may say burst lines at once, and then one every interval.
	burst, interval = 5, time.Second
)

type speaker struct {
	s     *service.Service
	limit *rate.Limiter
}

// New declares one player's chat.
func New(s *service.Service) {
	sp := &speaker{s: s, limit: rate.NewLimiter(rate.Every(interval), burst)}
	service.HandleRequest(s, sp.say)
}

func (sp *speaker) say(ctx context.Context, from session.Identity, say *pb.Say) (*pb.Done, error) {
	text, err := realm.Line("The message", say.Text, maxLength)
	if err != nil {
		return nil, err
	}
	if !sp.limit.Allow() {
		return nil, service.Refuse("You are talking too fast: wait a moment")
	}
	line := &pb.Line{Channel: say.Channel, Text: text, FromId: from.ID, From: from.Name}
	listeners, err := sp.listeners(ctx, line, say.To)
	if err != nil {
		return nil, err
	}
	for _, listener := range listeners {
		sp.s.Send(listener, line)
	}
	return &pb.Done{}, nil
}

// listeners returns where a line goes. A world passes it on to everyone in it.
func (sp *speaker) listeners(ctx context.Context, line *pb.Line, to string) (listeners []world.Address, err error) {
	switch line.Channel {
	case pb.Channel_CHANNEL_GLOBAL:
		return []world.Address{world.Topic(realm.GlobalChat)}, nil
	case pb.Channel_CHANNEL_WHISPER:
		return sp.whisper(ctx, line, to)
	case pb.Channel_CHANNEL_MAP:
		found, err := sp.locate(ctx, line.FromId)
		if err != nil || found.Whereabouts == nil {
			return nil, cmp.Or(err, service.Refuse("You are on no map"))
		}
		return []world.Address{{Kind: found.Whereabouts.WorldKind, Key: found.Whereabouts.WorldKey}}, nil
	case pb.Channel_CHANNEL_PARTY:
		found, err := sp.locate(ctx, line.FromId)
		if err != nil || len(found.Party) == 0 {
			return nil, cmp.Or(err, service.Refuse("You are not in a party"))
		}
		for _, id := range found.Party {
			listeners = append(listeners, world.Client(id))
		}
		return listeners, nil
	default:
		return nil, service.Refuse("There is no such channel")
	}
}

func (sp *speaker) whisper(ctx context.Context, line *pb.Line, to string) ([]world.Address, error) {
	name, id, err := realm.Name(to)
	if err != nil {
		return nil, err
	}
	if id == line.FromId {
		return nil, service.Refuse("You cannot whisper to yourself")
	}
	found, err := sp.locate(ctx, id)
	if !found.GetWhereabouts().GetOnline() {
		return nil, cmp.Or(err, service.Refuse("Nobody called "+name+" is online"))
	}
	line.To = found.Whereabouts.Name
	return []world.Address{world.Client(id), world.Client(line.FromId)}, nil
}

func (sp *speaker) locate(ctx context.Context, id string) (*pb.Located, error) {
	return service.Ask[*pb.Located](ctx, sp.s, realm.PartyDesk(), &pb.Locate{Id: id})
}
