// Package jwt authenticates players by signed JSON Web Tokens.
//
// A token must have an expiry, and a subject, which becomes the player's id.
// No error from this package quotes a token.
package jwt

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-go/tactus/internal/typed"
	"github.com/tactus-go/tactus/session"
)

const (
	maxTokenSize   = 16 << 10
	maxSubjectSize = 256
)

// Config says which tokens to accept. Set exactly one of Secret, JWKS, PublicKey and KeyFunc.
// The key decides which algorithms are allowed. Any but a Secret may sign for other
// applications too, and so needs an Audience or a Check.
type Config struct {
	// Secret is shared with the issuer. It needs 32 bytes for HS256, 48 for HS384 and 64 for HS512.
	Secret []byte
	// JWKS is the URL of the issuer's keys, which is https unless it is on loopback. They are
	// fetched at the first login, and again when they are 10 minutes old or a token names
	// another, at most once in 10 s on average. While that fails they are kept, for a day.
	JWKS string
	// PublicKey is an *rsa.PublicKey of 2,048 bits or more (RS256 to RS512, PS256 to PS512),
	// an *ecdsa.PublicKey (ES256, ES384 or ES512, by its curve) or an ed25519.PublicKey (EdDSA).
	PublicKey crypto.PublicKey
	// KeyFunc returns the PublicKey for a token's "kid" header, or [ErrUnknownKey].
	// Any other error counts as the server's fault. It is called concurrently, before the
	// signature is checked: anyone can choose keyID. For keys that must be fetched, use JWKS.
	KeyFunc func(ctx context.Context, keyID string) (crypto.PublicKey, error)

	// Issuer, if set, must equal the "iss" claim.
	Issuer string
	// Audience, if set, must be in the "aud" claim or, in a token without one, be the "client_id".
	Audience string
	// Check, if set, judges the claims of a token that is otherwise good, where numbers are a json.Number.
	// It is called concurrently. Its error refuses the login, as that of a [session.Authenticator] does.
	Check func(claims map[string]any) error
	// Leeway allows for the issuer's clock differing from the server's. The default is none.
	Leeway time.Duration

	// NameClaim holds the player's display name. The default is "name", and a nested claim is
	// written like "user_metadata.full_name". If a token lacks it, or has an email address or a phone
	// number there, the player has the name that the client asked for. Only "email" gives an address.
	NameClaim string
	// Attributes lists the claims, nested or not, to copy into [session.Identity.Attributes]. A
	// string is copied as it is, another value as JSON, and a missing or null claim not at all.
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
	config.Audience = typed.Trim(config.Audience)
	if len(config.Secret) == 0 && config.Audience == "" && config.Check == nil {
		return nil, errors.New("jwt: these keys may sign other applications' tokens too: " +
			"set Audience to this game's client id or audience, or set Check to tell its tokens by their claims")
	}
	options := []jwt.ParserOption{
		jwt.WithExpirationRequired(),
		jwt.WithIssuer(typed.Trim(config.Issuer)),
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
		check:       config.Check,
		nameClaim:   cmp.Or(typed.Trim(config.NameClaim), "name"),
		attributes:  slices.Clone(config.Attributes),
		allowGuests: config.AllowGuests,
	}
	return v.authenticate, nil
}

type verifier struct {
	parser      *jwt.Parser
	findKey     keyFinder
	check       func(map[string]any) error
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
	if err == nil && v.check != nil {
		err = v.check(claims)
	}
	if err != nil {
		return session.Identity{}, err
	}
	return v.identity(claims, login.Guest.Name)
}

func withoutBearer(token string) string {
	const scheme = "Bearer"
	token = typed.Trim(token)
	if hasPrefixFold(token, scheme) { // a JWT never starts like this
		return strings.TrimSpace(token[len(scheme):])
	}
	return token
}

func (v *verifier) verify(ctx context.Context, token string) (jwt.MapClaims, error) {
	claims := jwt.MapClaims{}
	var keyErr error
	_, err := v.parser.ParseWithClaims(token, claims, func(unverified *jwt.Token) (key any, _ error) {
		// This runs between the parsing of the claims and their validation.
		if client := claims["client_id"]; client != nil && claims["aud"] == nil {
			claims["aud"] = client
		}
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
	return session.Identity{
		ID:         subject,
		Name:       cmp.Or(publicName(claims, v.nameClaim), requestedName),
		Attributes: attributes(claims, v.attributes),
	}, nil
}

func badToken(reason string) *session.Error {
	return &session.Error{Code: session.BadToken, Reason: reason}
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
