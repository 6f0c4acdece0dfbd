// Package game puts the demo together: its worlds, its services and its login.
package game

import (
	"context"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/account"
	"github.com/tactus-go/tactus/cmd/demo/chat"
	"github.com/tactus-go/tactus/cmd/demo/mail"
	"github.com/tactus-go/tactus/cmd/demo/mission"
	"github.com/tactus-go/tactus/cmd/demo/party"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/cmd/demo/town"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// Add adds the demo to a server that has a store. Its worlds are recorded if record has a Dir.
func Add(server *tactus.Server, record world.RecordConfig) {
	towns, missions := town.Config(), mission.Config()
	towns.Record, missions.Record = record, record
	server.AddWorld(realm.Town, town.New, towns)
	server.AddWorld(realm.Mission, mission.New, missions)
	AddServices(server)
}

// AddServices adds all but the worlds.
func AddServices(server *tactus.Server) {
	server.AddService(realm.Accounts, account.New, service.Config{})
	server.AddService(realm.Mailboxes, mail.New, service.Config{})
	server.AddService(realm.Chat, chat.New, service.Config{})
	server.AddService(realm.Parties, party.New, party.Config())

	server.OnLogin(func(ctx context.Context, login session.Login) (session.Identity, error) {
		return account.Login(ctx, server, login)
	})
}
