package service

import "context"

// Players is what a service needs of its actor as regards players.
type Players interface {
	// EndSession waits until a player has no session.
	EndSession(ctx context.Context, player, reason string) error
	// MayFill counts a new record against the player whose packet is being handled, if any. It returns the refusal of one too many.
	MayFill() error
}

// EndSession ends a player's session.
func (s *Service) EndSession(ctx context.Context, player, reason string) error {
	return s.host().EndSession(ctx, player, reason)
}
