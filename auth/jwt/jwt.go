// Package jwt authenticates players by signed JSON Web Tokens.
//
// A token must have an expiry, and a subject, which becomes the player's id.
// No error from this package quotes a token.
package jwt

import (
	"cmp"
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-go/tactus/session"
)

const (
	maxTokenSize   = 16 << 10
	maxSubjectSize = 256
)

// Config says which tokens to accept. Set exactly one of Secret, PublicKey and KeyFunc.
// The key decides which algorithms are allowed.
type Config struct {
	// Secret is shared with the issuer. It needs 32 bytes for HS256, 48 for HS384 and 64 for HS512.
	Secret []byte
	// PublicKey is an *rsa.PublicKey of 2,048 bits or more (RS256 to RS512, PS256 to PS512),
	// an *ecdsa.PublicKey (ES256, ES384 or ES512, by its curve) or an ed25519.PublicKey (EdDSA).
	PublicKey crypto.PublicKey
	// KeyFunc returns the PublicKey for a token's "kid" header, as from a JWKS, or [ErrUnknownKey].
	// Any other error counts as the server's fault. It is called concurrently, before the
	// signature is checked: anyone can choose keyID, so do not fetch keys for each unknown one.
	KeyFunc func(ctx context.Context, keyID string) (crypto.PublicKey, error)

	// Issuer, if set, must equal the "iss" claim.
	Issuer string
	// Audience, if set, must be in the "aud" claim. Set it if the key
	// also signs tokens for other applications, or those will be accepted.
	Audience string
	// Leeway allows for the issuer's clock differing from the server's. The default is none.
	Leeway time.Duration

	// NameClaim holds the player's display name. The default is "name".
	// If a token lacks it, the player has the name that the client asked for.
	NameClaim string
	// Attributes lists the claims to copy into [session.Identity.Attributes]. A string
	// is copied as it is, another value as JSON, and a missing or null claim not at all.
	Attributes []string
	// AllowGuests admits a client with no token as a guest. A bad token is still refused.
	AllowGuests bool
}

// New returns an authenticator. It refuses an expired token with [session.ExpiredToken],
// and one that is missing or wrong in any other way with [session.BadToken].
func New(config Config) (session.Authenticator, error) {
	if config.Leeway < 0 {
		return nil, fmt.Errorf("jwt: Leeway is negative: %v", config.Leeway)
	}
	findKey, err := newKeyFinder(config)
	if err != nil {
		return nil, fmt.Errorf("jwt: %w", err)
	}
	options := []jwt.ParserOption{
		jwt.WithExpirationRequired(),
		jwt.WithIssuer(config.Issuer),
		jwt.WithLeeway(config.Leeway),
		jwt.WithStrictDecoding(),
		jwt.WithJSONNumber(), // keeps 64-bit ids exact
	}
	if config.Audience != "" {
		options = append(options, jwt.WithAudience(config.Audience))
	}
	v := &verifier{
		parser:      jwt.NewParser(options...),
		findKey:     findKey,
		nameClaim:   cmp.Or(config.NameClaim, "name"),
		attributes:  slices.Clone(config.Attributes),
		allowGuests: config.AllowGuests,
	}
	return v.authenticate, nil
}

type verifier struct {
	parser      *jwt.Parser
	findKey     keyFinder
	nameClaim   string
	attributes  []string
	allowGuests bool
}

func (v *verifier) authenticate(ctx context.Context, login session.Login) (session.Identity, error) {
	token := withoutBearer(login.Token)
	switch {
	case token == "" && v.allowGuests:
		return login.Guest, nil
	case token == "":
		return session.Identity{}, badToken("Sign in first: this server needs a token")
	case len(token) > maxTokenSize:
		return session.Identity{}, badToken("The token is too long")
	}
	claims, err := v.verify(ctx, token)
	if err != nil {
		return session.Identity{}, err
	}
	return v.identity(claims, login.Guest.Name)
}

func withoutBearer(token string) string {
	const scheme = "Bearer"
	token = strings.TrimSpace(strings.TrimPrefix(token, "\ufeff"))
	if hasPrefixFold(token, scheme) { // a JWT never starts like this
		return strings.TrimSpace(token[len(scheme):])
	}
	return token
}

func (v *verifier) verify(ctx context.Context, token string) (jwt.MapClaims, error) {
	claims := jwt.MapClaims{}
	var keyErr error
	_, err := v.parser.ParseWithClaims(token, claims, func(unverified *jwt.Token) (key any, _ error) {
		key, keyErr = v.findKey.keyFor(ctx, unverified)
		return key, keyErr
	})
	switch {
	case keyErr != nil:
		return nil, keyErr
	case err != nil:
		return nil, refusal(err, claims)
	}
	return claims, nil
}

// refusal replaces the library's errors, which can quote the token. Expiry
// comes last, so that a client is told to renew its token only if that would help.
func refusal(err error, claims jwt.MapClaims) *session.Error {
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return badToken("The token is not a JWT")
	case errors.Is(err, jwt.ErrTokenUnverifiable):
		return badToken(wrongAlgorithm)
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return badToken("The token's signature is wrong")
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return badToken("The token is from another issuer")
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return badToken("The token is meant for another audience")
	case claims["exp"] == nil:
		return badToken("The token has no expiry")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return badToken("The token does not name its issuer or its audience")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return badToken("The token is not valid yet")
	case errors.Is(err, jwt.ErrTokenExpired) && !errors.Is(err, jwt.ErrInvalidType):
		return &session.Error{Code: session.ExpiredToken, Reason: "The token has expired: sign in again"}
	default:
		return badToken("The token has a claim of the wrong type")
	}
}

func (v *verifier) identity(claims jwt.MapClaims, requestedName string) (session.Identity, error) {
	subject, err := claims.GetSubject()
	switch {
	case err != nil:
		return session.Identity{}, badToken("The token's subject is not a string")
	case strings.TrimSpace(subject) == "":
		return session.Identity{}, badToken("The token has no subject")
	case len(subject) > maxSubjectSize:
		return session.Identity{}, badToken("The token's subject is too long")
	case hasPrefixFold(strings.TrimSpace(subject), session.GuestPrefix):
		return session.Identity{}, badToken("The token's subject is reserved for guests")
	}
	name, _ := claims[v.nameClaim].(string)
	return session.Identity{
		ID:         subject,
		Name:       cmp.Or(strings.TrimSpace(name), requestedName),
		Attributes: attributes(claims, v.attributes),
	}, nil
}

func attributes(claims jwt.MapClaims, names []string) map[string]string {
	if len(names) == 0 {
		return nil
	}
	copied := make(map[string]string, len(names))
	for _, name := range names {
		switch value := claims[name].(type) {
		case nil:
		case string:
			copied[name] = value
		default:
			text, _ := json.Marshal(value) // it came from JSON
			copied[name] = string(text)
		}
	}
	return copied
}

func badToken(reason string) *session.Error {
	return &session.Error{Code: session.BadToken, Reason: reason}
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
