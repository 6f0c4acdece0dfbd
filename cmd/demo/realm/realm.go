// Package realm holds what all of the demo's worlds and services agree on: their
// addresses, and how a player's name and text are read.
package realm

import "github.com/tactus-go/tactus/world"

// The kinds of world and of service.
const (
	Town    = "town"
	Mission = "mission"

	Accounts  = "account"
	Mailboxes = "mailbox"
	Chat      = "chat"
	Parties   = "party"
)

// GlobalChat is the topic to which every world subscribes.
const GlobalChat = "chat"

// AccountOf returns the address of a player's account.
func AccountOf(playerID string) world.Address { return world.Address{Kind: Accounts, Key: playerID} }

// MailboxOf returns the address of a player's mailbox.
func MailboxOf(playerID string) world.Address { return world.Address{Kind: Mailboxes, Key: playerID} }

// PartyDesk returns the address of the one service that knows the parties, and where everyone is.
func PartyDesk() world.Address { return world.Address{Kind: Parties, Key: "all"} }
