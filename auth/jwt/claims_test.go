package jwt

import (
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-go/tactus/session"
)

func TestAnAddressIsNoNameUnlessItIsAskedFor(t *testing.T) {
	for name, want := range map[string]string{
		"ann@mail.example":            guest.Name, // as Auth0 names a user who signed up with a password
		" Ann.Lee+game@Mail.Example ": guest.Name,
		"Ann <ann@почта.рф>":          guest.Name,
		"+15555550100":                guest.Name,
		"@nn the M@d":                 "@nn the M@d",
		"+1 sword":                    "+1 sword",
		strings.Repeat("鶴", 1000):     strings.Repeat("鶴", 64),
	} {
		token := signed(t, jwt.MapClaims{"sub": "auth0|123456", "name": name, "username": name, "email": "ann@mail.example"})
		for claim, want := range map[string]string{"": want, "username": want, "email": "ann@mail.example"} {
			wantIdentity(t, Config{Secret: secret, NameClaim: claim}, token, session.Identity{ID: "auth0|123456", Name: want})
		}
	}
}

func TestATokenWithoutAnAudienceIsJudgedByItsClient(t *testing.T) {
	access := func(client string, audience any) string { // as Cognito's
		return signed(t, jwt.MapClaims{"aud": audience, "client_id": client, "token_use": "access", "scope": "openid"})
	}
	config, another := Config{Secret: secret, Audience: " arena\r\n"}, *badToken("The token is meant for another audience")
	wantAccepted(t, config, access("arena", nil))
	wantRefused(t, config, access("shop", nil), another)
	wantRefused(t, config, access("arena", "billing"), another)
}

func TestNestedClaimsAreReachedByTheirPaths(t *testing.T) {
	token := signed(t, jwt.MapClaims{ // as Supabase's, with Auth0's kind of custom claim
		"aud": "authenticated", "email": "ann@mail.example",
		"user_metadata": map[string]any{"full_name": "Ann Lee"}, "app_metadata": map[string]any{"plan": map[string]any{"seats": 2}},
		"https://game.example/role": "moderator", "https://game.example/guild": map[string]any{"tag": "RED"},
	})
	config := Config{Secret: secret, Audience: "authenticated", NameClaim: "user_metadata.full_name", Attributes: []string{
		"app_metadata.plan.seats", "https://game.example/role", "https://game.example/guild.tag", "email.domain", "user_metadata.absent",
	}}
	wantIdentity(t, config, token, session.Identity{ID: "account-42", Name: "Ann Lee", Attributes: map[string]string{
		"app_metadata.plan.seats": "2", "https://game.example/role": "moderator", "https://game.example/guild.tag": "RED",
	}})
}

func TestACheckJudgesOnlyTokensThatAreOtherwiseGood(t *testing.T) {
	unverified, checked := session.Error{Code: session.Refused, Reason: "Confirm your address first"}, 0
	config := Config{Secret: secret, Check: func(claims map[string]any) error {
		if checked++; claims["email_verified"] != true {
			return &unverified
		}
		return nil
	}}
	wantAccepted(t, config, signed(t, jwt.MapClaims{"email_verified": true}))
	wantRefused(t, config, signed(t, nil), unverified)
	wantRefused(t, config, sign(t, newToken(jwt.SigningMethodHS256, nil), []byte("another")), *badToken("The token's signature is wrong"))
	if checked != 2 {
		t.Errorf("%d tokens were checked", checked)
	}
}
