package account

import (
	"context"
	"fmt"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/mail"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// A player may send letterBurst letters at once, and then one every letterInterval.
const letterBurst, letterInterval = 10, 2 * time.Second

// sendMail is the account's job, so that the gold leaves in the transaction that sends the letter.
func (a *account) sendMail(ctx context.Context, from session.Identity, request *pb.SendMail) (*pb.Done, error) {
	_, to, err := realm.Name(request.To)
	if err != nil {
		return nil, err
	}
	letter, err := mail.Compose(from.Name, request, time.Now())
	if err != nil {
		return nil, err
	}
	if have := a.state.Account.Gold; letter.Gold > have {
		return nil, service.Refuse(fmt.Sprintf("You have only %d gold", have))
	}
	if !a.postage.Allow() {
		return nil, service.Refuse("You are sending mail too fast: wait a moment")
	}
	// Asking first gives the sender a refusal at once, while the draft is still on screen.
	if _, err := service.Ask[*pb.Done](ctx, a.s, realm.MailboxOf(to), &pb.CheckMailbox{}); err != nil {
		return nil, err
	}
	a.addGold(-letter.Gold)
	a.s.SendDurable(realm.MailboxOf(to), &pb.Deliver{Mail: letter})
	return &pb.Done{}, nil
}

// takeBack handles a letter whose mailbox filled up after all.
func (a *account) takeBack(_ context.Context, returned *pb.Deliver, cause *session.Error) error {
	a.addGold(returned.Mail.Gold)
	a.s.SendWhenSaved(world.Client(a.s.Key()), &pb.Notice{Text: "Your letter “" + returned.Mail.Subject + "” came back. " + cause.Reason})
	return nil
}
