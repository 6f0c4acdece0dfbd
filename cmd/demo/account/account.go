// Package account is the service that keeps one player's name, gold and options.
package account

import (
	"context"

	"golang.org/x/time/rate"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

const maxOptions = 16 << 10

// account's key is its player's id, so a packet can reach only its sender's own.
type account struct {
	s       *service.Service
	state   *pb.AccountRecord
	postage *rate.Limiter
}

// New declares an account.
func New(s *service.Service) {
	a := &account{s: s, state: service.NewState[*pb.AccountRecord](s), postage: rate.NewLimiter(rate.Every(letterInterval), letterBurst)}
	service.HandleRequest(s, a.get)
	service.HandleRequest(s, a.saveOptions)
	service.HandleRequest(s, a.sendMail)
	service.ReceiveQuestion(s, a.claim)
	service.Receive(s, a.credit)
	service.OnBounce(s, a.takeBack)
}

func (a *account) get(context.Context, session.Identity, *pb.GetAccount) (*pb.Account, error) {
	return a.state.Account, nil
}

func (a *account) saveOptions(_ context.Context, _ session.Identity, request *pb.SaveOptions) (*pb.Account, error) {
	if proto.Size(request) > maxOptions {
		return nil, service.Refuse("The options are too large to keep: shorten the ignore list")
	}
	a.state.Account.Options = request.Options
	return a.state.Account, nil
}

func (a *account) credit(_ context.Context, credit *pb.Credit) error {
	a.addGold(credit.Gold)
	return nil
}

func (a *account) addGold(gold int64) {
	if gold != 0 {
		a.state.Account.Gold += gold
		a.s.SendWhenSaved(world.Client(a.s.Key()), a.state.Account)
	}
}
