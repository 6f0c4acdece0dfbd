package service

import (
	"maps"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// maxKey is the size of the longest key that a client's packet may lead to.
const maxKey = 256

// Route leads clients' packets of one type to a kind of service.
type Route struct {
	Kind   *Kind
	Packet protoreflect.MessageType
}

// Routes returns the routes to the service's kind.
func (s *Service) Routes() map[wire.TypeID]*Route {
	routes := map[wire.TypeID]*Route{}
	for id, h := range s.declared.Packets {
		routes[id] = &Route{Kind: s.config.Kind, Packet: h.Type}
	}
	return routes
}

// Key returns the key of the service that a player's packet is for.
func (r *Route) Key(from session.Identity, payload []byte) (key string, err error) {
	if r.Kind.Key == nil {
		return from.ID, nil
	}
	packet, err := decode(r.Packet, payload)
	if err != nil {
		return "", err
	}
	from.Attributes = maps.Clone(from.Attributes) // the player's world reads them too
	err = fault.Try(func() (err error) {
		key, err = r.Kind.Key(from, packet)
		return err
	})
	if err == nil && len(key) > maxKey {
		err = &session.Error{Code: session.Refused, Reason: wire.TooLarge("Key", uint64(len(key)), maxKey).Reason}
	}
	return wire.Text(key), err
}

func decode(packet protoreflect.MessageType, payload []byte) (proto.Message, error) {
	m := packet.New().Interface()
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(payload, m); err != nil {
		return nil, wire.Malformed(string(proto.MessageName(m)), err)
	}
	return m, nil
}
