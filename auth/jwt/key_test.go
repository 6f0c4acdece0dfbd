package jwt

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-go/tactus/session"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestKeyDecidesTheAlgorithms(t *testing.T) {
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	edKey := ed25519.NewKeyFromSeed(secret)
	p256 := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	p384 := must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
	p521 := must(ecdsa.GenerateKey(elliptic.P521(), rand.Reader))
	long := bytes.Repeat(secret, 2)
	tokens := map[string]string{}
	for algorithm, key := range map[string]any{
		"none": jwt.UnsafeAllowNoneSignatureType, "HS256": long, "HS384": long, "HS512": long,
		"RS256": rsaKey, "RS384": rsaKey, "RS512": rsaKey, "PS256": rsaKey, "PS384": rsaKey, "PS512": rsaKey,
		"ES256": p256, "ES384": p384, "ES512": p521, "EdDSA": edKey,
	} {
		tokens[algorithm] = sign(t, newToken(jwt.GetSigningMethod(algorithm), nil), key)
	}
	for allowed, config := range map[string]Config{
		"HS256 HS384 HS512":                   {Secret: long},
		"RS256 RS384 RS512 PS256 PS384 PS512": {PublicKey: rsaKey.Public()},
		"ES256":                               {PublicKey: p256.Public()},
		"ES384":                               {PublicKey: p384.Public()},
		"ES512":                               {PublicKey: p521.Public()},
		"EdDSA":                               {PublicKey: edKey.Public()},
	} {
		config.Audience = "arena"
		t.Run(allowed, func(t *testing.T) {
			for algorithm, token := range tokens {
				if slices.Contains(strings.Fields(allowed), algorithm) {
					wantAccepted(t, config, token)
				} else {
					wantRefused(t, config, token, *badToken(wrongAlgorithm))
				}
			}
		})
	}
	wantRefused(t, Config{Secret: secret}, sign(t, newToken(jwt.SigningMethodHS384, nil), secret), *badToken(wrongAlgorithm))
}

func TestKeyFuncPicksTheKeyByID(t *testing.T) {
	private := ed25519.NewKeyFromSeed(secret)
	config := Config{Audience: "arena", KeyFunc: func(ctx context.Context, keyID string) (crypto.PublicKey, error) {
		if ctx != t.Context() {
			t.Error("KeyFunc did not get the login's context")
		}
		switch keyID {
		case "current":
			return private.Public(), nil
		case "raw":
			return secret, nil
		case "remote":
			return nil, fmt.Errorf("fetch %q: no route", keyID)
		}
		return nil, fmt.Errorf("%q: %w", keyID, ErrUnknownKey)
	}}
	withID := func(keyID string, method jwt.SigningMethod, key any) string {
		token := newToken(method, nil)
		token.Header["kid"] = keyID
		return sign(t, token, key)
	}
	wantAccepted(t, config, withID("current", jwt.SigningMethodEdDSA, private))
	wantRefused(t, config, withID("retired", jwt.SigningMethodEdDSA, private),
		*badToken("The token is signed with a key that this server does not know"))
	publicAsSecret := []byte(private.Public().(ed25519.PublicKey))
	wantRefused(t, config, withID("current", jwt.SigningMethodHS256, publicAsSecret), *badToken(wrongAlgorithm))

	for keyID, want := range map[string]string{"remote": `fetch "[key id]": no route`, "raw": "got []uint8"} {
		_, err := logIn(t, config, withID(keyID, jwt.SigningMethodHS256, secret))
		if _, shown := errors.AsType[*session.Error](err); shown || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %#v; want an error for the log with %q", err, want)
		}
	}
}

func TestInvalidConfigIsRefused(t *testing.T) {
	const pem = "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n"
	for _, test := range []struct {
		config Config
		want   string
	}{
		{Config{}, "exactly one"},
		{Config{Secret: []byte(""), AllowGuests: true}, "exactly one"},
		{Config{Secret: secret, PublicKey: ed25519.PublicKey(secret)}, "exactly one"},
		{Config{Secret: secret, JWKS: "https://issuer.example/keys"}, "exactly one"},
		{Config{JWKS: "https://issuer.example/keys", Issuer: "accounts"}, "set Audience"},
		{Config{PublicKey: ed25519.PublicKey(secret), Audience: " "}, "set Audience"},
		{Config{KeyFunc: func(context.Context, string) (crypto.PublicKey, error) { return nil, ErrUnknownKey }}, "or set Check"},
		{Config{JWKS: "http://issuer.example/keys", Audience: "arena"}, "must be an https URL"},
		{Config{JWKS: "http://localhost.example/keys", Audience: "arena"}, "must be an https URL"},
		{Config{JWKS: "keys.json", Audience: "arena"}, "must be an https URL"},
		{Config{Secret: secret[:31]}, "Secret has 31 bytes"},
		{Config{Secret: []byte(pem)}, "Secret is a PEM key"},
		{Config{Secret: secret, Leeway: -time.Second}, "Leeway"},
		{Config{PublicKey: pem}, "PublicKey: got string"},
		{Config{PublicKey: ed25519.NewKeyFromSeed(secret)}, "PublicKey: got ed25519.PrivateKey"},
		{Config{PublicKey: ed25519.PublicKey("short")}, "32 bytes"},
		{Config{PublicKey: must(rsa.GenerateKey(rand.Reader, 1024)).Public()}, "2048 bits"},
		{Config{PublicKey: (*rsa.PublicKey)(nil)}, "2048 bits"},
		{Config{PublicKey: must(ecdsa.GenerateKey(elliptic.P224(), rand.Reader)).Public()}, "P-256"},
	} {
		if _, err := New(test.config); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v; want an error with %q", err, test.want)
		}
	}
}
