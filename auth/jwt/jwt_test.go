package jwt

import (
	"errors"
	"maps"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-go/tactus/session"
)

var (
	secret = []byte("a secret of just thirty-two byte")
	guest  = session.Identity{ID: "guest-abc", Name: "Visitor"}
)

// newToken returns a valid token with the given changes. A nil value removes a claim.
func newToken(method jwt.SigningMethod, changes jwt.MapClaims) *jwt.Token {
	claims := jwt.MapClaims{"sub": "account-42", "iss": "accounts", "aud": "arena", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	return jwt.NewWithClaims(method, claims)
}

func sign(t *testing.T, token *jwt.Token, key any) string {
	t.Helper()
	signed, err := token.SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

func signed(t *testing.T, changes jwt.MapClaims) string {
	t.Helper()
	return sign(t, newToken(jwt.SigningMethodHS256, changes), secret)
}

func logIn(t *testing.T, config Config, token string) (session.Identity, error) {
	t.Helper()
	authenticate, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return authenticate(t.Context(), session.Login{Token: token, Guest: guest})
}

func wantIdentity(t *testing.T, config Config, token string, want session.Identity) {
	t.Helper()
	if got, err := logIn(t, config, token); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func wantAccepted(t *testing.T, config Config, token string) {
	t.Helper()
	wantIdentity(t, config, token, session.Identity{ID: "account-42", Name: guest.Name})
}

// wantRefused takes the whole reason, which shows that none of the token is in it.
func wantRefused(t *testing.T, config Config, token string, want session.Error) {
	t.Helper()
	identity, err := logIn(t, config, token)
	got, ok := errors.AsType[*session.Error](err)
	if !ok || *got != want || err.Error() != want.Reason || identity.ID != "" {
		t.Errorf("got %+v, %#v; want %#v", identity, err, want)
	}
}

func TestClaimsBecomeTheIdentity(t *testing.T) {
	token := signed(t, jwt.MapClaims{
		"name": " Red Knight ", "nick": "紅", "email": "not copied",
		"role": "moderator", "steam": uint64(76561197960287931), "paid": true, "groups": []string{"a", "b"},
	})
	wantIdentity(t, Config{Secret: secret}, token, session.Identity{ID: "account-42", Name: "Red Knight"})
	config := Config{Secret: secret, NameClaim: "nick", Attributes: []string{"role", "steam", "paid", "groups", "absent"}}
	wantIdentity(t, config, token, session.Identity{ID: "account-42", Name: "紅", Attributes: map[string]string{
		"role": "moderator", "steam": "76561197960287931", "paid": "true", "groups": `["a","b"]`,
	}})
}

func TestUntidyTokenIsAccepted(t *testing.T) {
	token := signed(t, jwt.MapClaims{"aud": []string{"shop", "arena"}})
	for _, form := range []string{"%", " % ", "%\r\n", "\ufeff%", "Bearer %", " bearer   %\n", "BEARER\t%"} {
		wantAccepted(t, Config{Secret: secret, Issuer: "accounts", Audience: "arena"}, strings.Replace(form, "%", token, 1))
	}
}

func TestNoTokenIsAGuestOnlyIfAllowed(t *testing.T) {
	for _, token := range []string{"", " \n", "Bearer "} {
		wantRefused(t, Config{Secret: secret}, token, *badToken("Sign in first: this server needs a token"))
		wantIdentity(t, Config{Secret: secret, AllowGuests: true}, token, guest)
	}
}

func TestBadTokenIsRefusedWithItsCause(t *testing.T) {
	with := func(claim string, value any) string { return signed(t, jwt.MapClaims{claim: value}) }
	withHeader := func(name string, value any) string {
		token := newToken(jwt.SigningMethodHS256, nil)
		token.Header[name] = value
		return sign(t, token, secret)
	}
	forged := func(changes jwt.MapClaims) string {
		return sign(t, newToken(jwt.SigningMethodHS256, changes), []byte("another secret"))
	}
	expired := jwt.MapClaims{"exp": 1}
	for reason, tokens := range map[string][]string{
		"The token is not a JWT":                  {"hunter2", "a.b.c", "..", "undefined", signed(t, nil) + ".x", `"` + signed(t, nil) + `"`},
		"The token is too long":                   {with("padding", strings.Repeat("x", maxTokenSize))},
		"The token's signature is wrong":          {forged(nil), forged(expired)},
		"The token is from another issuer":        {with("iss", "Accounts"), signed(t, jwt.MapClaims{"iss": "other", "exp": 1})},
		"The token is meant for another audience": {with("aud", "shop")},
		"The token has no expiry":                 {with("exp", nil)},
		"The token is not valid yet":              {with("nbf", time.Now().Add(time.Hour).Unix())},
		"The token has a claim of the wrong type": {with("exp", "tomorrow"), with("iss", 7)},
		"The token has no subject":                {with("sub", nil), with("sub", " ")},
		"The token's subject is not a string":     {with("sub", 42)},
		"The token's subject is too long":         {with("sub", strings.Repeat("x", 257))},

		"The token's subject is reserved for guests":                  {with("sub", guest.ID), with("sub", " Guest-abc")},
		"The token does not name its issuer or its audience":          {with("iss", nil), with("aud", nil)},
		"The token needs an extension that this server does not have": {withHeader("crit", []string{"b64"})},
		wrongAlgorithm: {
			withHeader("alg", "made-up"), withHeader("alg", nil),
			sign(t, newToken(jwt.SigningMethodNone, nil), jwt.UnsafeAllowNoneSignatureType),
		},
	} {
		t.Run(reason, func(t *testing.T) {
			for _, token := range tokens {
				wantRefused(t, Config{Secret: secret, Issuer: "accounts", Audience: "arena", AllowGuests: true}, token, *badToken(reason))
			}
		})
	}
}

func TestTokenExpiresAfterTheLeeway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expired := session.Error{Code: session.ExpiredToken, Reason: "The token has expired: sign in again"}
		strict, lenient := Config{Secret: secret}, Config{Secret: secret, Leeway: time.Minute}
		token := signed(t, nil)
		time.Sleep(time.Hour - time.Second)
		wantAccepted(t, strict, token)
		time.Sleep(time.Second)
		wantRefused(t, strict, token, expired)
		wantAccepted(t, lenient, token)
		time.Sleep(time.Minute)
		wantRefused(t, lenient, token, expired)
	})
}
