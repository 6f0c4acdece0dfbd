package account

import (
	"context"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
)

const startingGold = 20

// Login lets a client in under the name that it asks for. A name belongs to the
// first guest key that uses it, which the page keeps in the browser.
func Login(ctx context.Context, server *tactus.Server, login session.Login) (session.Identity, error) {
	name, id, err := realm.Name(login.Guest.Name)
	if err != nil {
		return session.Identity{}, err
	}
	found, err := tactus.Ask[*pb.Account](ctx, server, realm.AccountOf(id), &pb.Claim{Name: name, Holder: login.Guest.ID})
	if err != nil {
		return session.Identity{}, err
	}
	// Before the player is in, so that no letter can find its mailbox closed.
	_, err = tactus.Ask[*pb.Done](ctx, server, realm.MailboxOf(id), &pb.OpenMailbox{Owner: found.Name})
	return session.Identity{ID: id, Name: found.Name}, err
}

func (a *account) claim(_ context.Context, claim *pb.Claim) (*pb.Account, error) {
	if a.state.Holder == "" {
		a.state.Holder, a.state.Account = claim.Holder, &pb.Account{Name: claim.Name, Gold: startingGold}
	}
	if a.state.Holder != claim.Holder {
		return nil, service.Refuse("That name is taken: pick another")
	}
	return a.state.Account, nil
}
