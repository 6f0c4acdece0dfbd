package mesh

import (
	"crypto/cipher"
	"crypto/rand"
	"fmt"
	"time"

	"golang.org/x/crypto/chacha20poly1305"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

// TicketLife is how long a ticket is good for.
const TicketLife = patience.Ticket

var (
	// ErrForgedTicket refuses a ticket that no node of this cluster has made.
	ErrForgedTicket  = &session.Error{Code: session.BadTicket, Reason: "The ticket was not issued by this cluster"}
	errExpiredTicket = &session.Error{Code: session.BadTicket, Reason: "The ticket has expired"}
	errStrayTicket   = &session.Error{Code: session.BadTicket, Reason: "The ticket is for another node"}
)

// Tickets makes and checks the tickets of redirects. They are encrypted as well as
// signed, since an identity's attributes must stay on the server.
type Tickets struct {
	node string
	seal cipher.AEAD
}

// NewTickets returns the tickets of a member.
func NewTickets(m Membership) (*Tickets, error) {
	seal, err := chacha20poly1305.NewX(m.Secret()) // its nonce is long enough to be random
	if err != nil {
		return nil, fmt.Errorf("the cluster's secret is damaged: %w", err)
	}
	return &Tickets{node: m.ID(), seal: seal}, nil
}

// Issue dates a ticket and seals it.
func (t *Tickets) Issue(ticket *meshpb.Ticket, now time.Time) []byte {
	ticket.Expires = now.Add(TicketLife).UnixNano()
	nonce := make([]byte, t.seal.NonceSize())
	_, _ = rand.Read(nonce) // it never fails
	return t.seal.Seal(nonce, nonce, post.Pack(ticket).GetValue(), nil)
}

// Check opens a ticket that is for this node, or says why it is not good.
func (t *Tickets) Check(sealed []byte, now time.Time) (*meshpb.Ticket, *session.Error) {
	size, ticket := t.seal.NonceSize(), new(meshpb.Ticket)
	if len(sealed) < size {
		return nil, ErrForgedTicket
	}
	switch data, err := t.seal.Open(nil, sealed[:size], sealed[size:], nil); {
	case err != nil || proto.Unmarshal(data, ticket) != nil:
		return nil, ErrForgedTicket
	case now.UnixNano() > ticket.GetExpires():
		return nil, errExpiredTicket
	case ticket.GetNode() != t.node:
		return nil, errStrayTicket
	default:
		return ticket, nil
	}
}
