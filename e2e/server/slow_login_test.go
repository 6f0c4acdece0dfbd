package server_test

import (
	"context"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
)

func TestAClientWaitsForALoginAsLongAsTheServerDoes(t *testing.T) {
	kit := withAuthenticator(func(ctx context.Context, login session.Login) (session.Identity, error) {
		if login.Guest.Name == "Stuck" {
			<-ctx.Done()
		} else {
			time.Sleep(25 * time.Second)
		}
		return login.Guest, nil
	})
	kit.Server.Limits.LoginTimeout = 30 * time.Second
	playOnEachTransport(t, script{kit: kit}, func(t *testing.T, s *stage) {
		s.Join("arena", "Slow")
		_, err := s.Connect(client.Config{Name: "Stuck"})
		expectCause(t, err, session.Timeout, "Logging in took too long")
	})
}
