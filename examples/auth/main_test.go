package main

import (
	"errors"
	"testing"
	"time"

	gojwt "github.com/golang-jwt/jwt/v5"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
)

const secret = "a secret of at least thirty-two bytes"

// signIn does what the account service would.
func signIn(t *testing.T, life time.Duration) string {
	token, err := gojwt.NewWithClaims(gojwt.SigningMethodHS256, gojwt.MapClaims{
		"sub": "account-7", "aud": "clubhouse", "exp": time.Now().Add(life).Unix(), "name": "Ann", "role": "member",
	}).SignedString([]byte(secret))
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// visit returns a player's greeting in a room, or the code of its refusal.
func visit(s *tactustest.Server, config client.Config, room string) string {
	p, err := s.Connect(config)
	if err == nil {
		err = p.Join(session.Target{Kind: room})
	}
	if refusal, ok := errors.AsType[*session.Error](err); ok {
		return string(refusal.Code)
	}
	if err != nil {
		return err.Error()
	}
	return tactustest.Received[*wrapperspb.StringValue](p)[0].GetValue()
}

func TestOnlyAMembersTokenOpensTheLounge(t *testing.T) {
	setup := func(server *tactus.Server) {
		if err := setUp(server, secret); err != nil {
			t.Error(err)
		}
	}
	tactustest.Run(t, tactustest.Config{Setup: setup}, func(t *testing.T, s *tactustest.Server) {
		for want, got := range map[string]string{
			"Welcome, Ann":  visit(s, client.Config{Token: signIn(t, time.Hour)}, "lounge"),
			"Welcome, Bob":  visit(s, client.Config{Name: "Bob"}, "lobby"),
			"refused":       visit(s, client.Config{Name: "Bob"}, "lounge"),
			"expired_token": visit(s, client.Config{Token: signIn(t, -time.Hour)}, "lobby"),
			"bad_token":     visit(s, client.Config{Token: "forged"}, "lobby"),
		} {
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}
