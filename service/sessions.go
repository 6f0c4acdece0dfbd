package service

import "context"

// EndSession ends a player's session, as tactus.Server.EndSession does, and waits for that until ctx ends.
// It takes effect at once, and is not undone if the handler then fails.
func (s *Service) EndSession(ctx context.Context, playerID, reason string) error {
	return s.core().EndSession(ctx, playerID, reason)
}
