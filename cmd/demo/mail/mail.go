// Package mail is the service that keeps one player's letters.
package mail

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// Capacity is how many letters a mailbox holds.
const Capacity = 30

const maxSubject, maxBody = 60, 2000

// Compose checks what a player wrote, and makes a letter of it.
func Compose(from string, draft *pb.SendMail, now time.Time) (*pb.Mail, error) {
	subject, subjectErr := realm.Line("The subject", draft.Subject, maxSubject)
	body, bodyErr := realm.Text("The letter", draft.Body, maxBody)
	if err := cmp.Or(subjectErr, bodyErr); err != nil {
		return nil, err
	}
	if draft.Gold < 0 {
		return nil, service.Refuse("The amount of gold cannot be negative")
	}
	return &pb.Mail{From: from, Subject: subject, Body: body, Gold: draft.Gold, SentAt: now.Unix()}, nil
}

// mailbox's key is its player's id, so a packet can reach only its sender's own.
type mailbox struct {
	s     *service.Service
	state *pb.MailboxRecord
}

// New declares a mailbox.
func New(s *service.Service) {
	m := &mailbox{s: s, state: service.NewState[*pb.MailboxRecord](s)}
	service.HandleRequest(s, m.list)
	service.HandleRequest(s, m.read)
	service.HandleRequest(s, m.delete)
	service.ReceiveQuestion(s, m.open)
	service.ReceiveQuestion(s, m.check)
	service.Receive(s, m.deliver)
}

func (m *mailbox) contents() *pb.Mailbox {
	return &pb.Mailbox{Letters: m.state.Letters, Capacity: Capacity}
}

func (m *mailbox) list(context.Context, session.Identity, *pb.ListMail) (*pb.Mailbox, error) {
	return m.contents(), nil
}

func (m *mailbox) read(_ context.Context, _ session.Identity, request *pb.ReadMail) (*pb.Mailbox, error) {
	for _, letter := range m.state.Letters {
		letter.Read = letter.Read || letter.Id == request.Id
	}
	return m.contents(), nil
}

func (m *mailbox) delete(_ context.Context, _ session.Identity, request *pb.DeleteMail) (*pb.Mailbox, error) {
	m.state.Letters = slices.DeleteFunc(m.state.Letters, func(letter *pb.Mail) bool { return letter.Id == request.Id })
	return m.contents(), nil
}

func (m *mailbox) open(_ context.Context, opening *pb.OpenMailbox) (*pb.Done, error) {
	m.state.Owner = opening.Owner
	return &pb.Done{}, nil
}

func (m *mailbox) check(context.Context, *pb.CheckMailbox) (*pb.Done, error) {
	return &pb.Done{}, m.refusal()
}

func (m *mailbox) refusal() error {
	switch {
	case m.state.Owner == "":
		return service.Refuse("Nobody has that name")
	case len(m.state.Letters) >= Capacity:
		return service.Refuse(m.state.Owner + "’s mailbox is full")
	default:
		return nil
	}
}

// deliver's refusal bounces the letter, with its gold, back to the sender's account.
func (m *mailbox) deliver(_ context.Context, delivery *pb.Deliver) error {
	if err := m.refusal(); err != nil {
		return err
	}
	letter := delivery.Mail
	m.state.LastId++
	letter.Id, m.state.Letters = m.state.LastId, append(m.state.Letters, letter)
	if letter.Gold > 0 {
		m.s.SendDurable(realm.AccountOf(m.s.Key()), &pb.Credit{Gold: letter.Gold})
	}
	m.s.SendWhenSaved(world.Client(m.s.Key()), letter)
	return nil
}
