package server_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

func TestTheLoginHookCanTurnAnOldBuildAway(t *testing.T) {
	kit := tactustest.Config{Server: tactus.Config{GameVersion: "1.5"}, Setup: func(s *tactus.Server) {
		s.OnLogin(func(_ context.Context, login session.Login) (session.Identity, error) {
			if login.GameVersion != "1.4" {
				return session.Identity{}, &session.Error{Code: session.Refused, Reason: "Update from " + login.GameVersion}
			}
			return login.Guest, nil
		})
	}}
	play(t, script{kit: kit}, func(t *testing.T, s *stage) {
		expect(t, "the server's version", s.login(client.Config{GameVersion: "1.4"}).ServerGameVersion(), "1.5")
		_, err := s.Connect(client.Config{GameVersion: "1.3"})
		expectCause(t, err, session.Refused, "Update from 1.3")
		_, err = s.Connect(client.Config{GameVersion: strings.Repeat("1", 65)})
		expectCause(t, err, session.OverLimit, "Game version")
	})
}

func TestAWelcomeListsOnlyTheFeaturesThatBothEndsHave(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		expectEvents(t, s.greet(&wirepb.Hello{Features: []string{"telepathy", wire.FeatureApproach}}).welcome.GetFeatures(), "approach")
		expectEvents(t, s.greet(new(wirepb.Hello)).welcome.GetFeatures())
	})
}
