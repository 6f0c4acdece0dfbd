package jwt

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-go/tactus/internal/typed"
)

// ErrUnknownKey is what a [Config.KeyFunc] returns for a key id that it does not know.
var ErrUnknownKey = errors.New("jwt: unknown key")

const (
	minRSABits     = 2048
	unknownKey     = "The token is signed with a key that this server does not know"
	wrongAlgorithm = "The token is signed with an algorithm that this server does not accept"
)

type key struct {
	value      any
	algorithms []string
}

type keyFinder func(ctx context.Context, keyID string) (key, error)

func newKeyFinder(config Config) (keyFinder, error) {
	location := typed.Trim(config.JWKS)
	given := []bool{len(config.Secret) > 0, location != "", config.PublicKey != nil, config.KeyFunc != nil}
	switch {
	case len(slices.DeleteFunc(given, func(set bool) bool { return !set })) != 1:
		return nil, errors.New("set exactly one of Secret, JWKS, PublicKey and KeyFunc")
	case location != "":
		keys, err := newKeySet(location)
		if err != nil {
			return nil, fmt.Errorf("JWKS: %w", err)
		}
		return keys.find, nil
	case config.PublicKey != nil:
		k, err := publicKey(config.PublicKey)
		if err != nil {
			return nil, fmt.Errorf("PublicKey: %w", err)
		}
		return k.always, nil
	case config.KeyFunc != nil:
		return lookUpWith(config.KeyFunc), nil
	default:
		k, err := secretKey(config.Secret)
		return k.always, err
	}
}

func (k key) always(context.Context, string) (key, error) { return k, nil }

func lookUpWith(keyFunc func(context.Context, string) (crypto.PublicKey, error)) keyFinder {
	return func(ctx context.Context, keyID string) (key, error) {
		public, err := keyFunc(ctx, keyID)
		if errors.Is(err, ErrUnknownKey) {
			return key{}, badToken(unknownKey)
		}
		if err != nil {
			cause := err.Error()
			if keyID != "" { // the error is logged, and the id is part of the token
				cause = strings.ReplaceAll(cause, keyID, "[key id]")
			}
			return key{}, fmt.Errorf("jwt: KeyFunc: %s", cause)
		}
		k, err := publicKey(public)
		if err != nil {
			return key{}, fmt.Errorf("jwt: KeyFunc: %w", err)
		}
		return k, nil
	}
}

// keyFor returns the key to check a token with, if that key allows the token's algorithm.
func (find keyFinder) keyFor(ctx context.Context, token *jwt.Token) (any, error) {
	if _, ok := token.Header["crit"]; ok {
		return nil, badToken("The token needs an extension that this server does not have")
	}
	keyID, _ := token.Header["kid"].(string)
	k, err := find(ctx, keyID)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(k.algorithms, token.Method.Alg()) {
		return nil, badToken(wrongAlgorithm)
	}
	return k.value, nil
}

// secretKey allows each algorithm whose hash is no longer than the secret.
func secretKey(secret []byte) (key, error) {
	if bytes.Contains(secret, []byte("-----BEGIN ")) {
		return key{}, errors.New("the Secret is a PEM key, with which anyone could sign: parse it, and set PublicKey")
	}
	k := key{value: bytes.Clone(secret)}
	for _, method := range []*jwt.SigningMethodHMAC{jwt.SigningMethodHS256, jwt.SigningMethodHS384, jwt.SigningMethodHS512} {
		if len(secret) >= method.Hash.Size() {
			k.algorithms = append(k.algorithms, method.Alg())
		}
	}
	if k.algorithms == nil {
		return key{}, fmt.Errorf("the Secret has %d bytes, and needs at least %d", len(secret), crypto.SHA256.Size())
	}
	return k, nil
}

func publicKey(public crypto.PublicKey) (key, error) {
	switch public := public.(type) {
	case *rsa.PublicKey:
		if public == nil || public.N == nil || public.N.BitLen() < minRSABits {
			return key{}, fmt.Errorf("an RSA key needs at least %d bits", minRSABits)
		}
		return key{public, []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}}, nil
	case *ecdsa.PublicKey:
		byCurve := map[elliptic.Curve]string{elliptic.P256(): "ES256", elliptic.P384(): "ES384", elliptic.P521(): "ES512"}
		if public == nil || byCurve[public.Curve] == "" {
			return key{}, errors.New("an ECDSA key must be on P-256, P-384 or P-521")
		}
		return key{public, []string{byCurve[public.Curve]}}, nil
	case ed25519.PublicKey:
		if len(public) != ed25519.PublicKeySize {
			return key{}, fmt.Errorf("an Ed25519 key must have %d bytes", ed25519.PublicKeySize)
		}
		return key{public, []string{"EdDSA"}}, nil
	}
	return key{}, fmt.Errorf("got %T; want *rsa.PublicKey, *ecdsa.PublicKey or ed25519.PublicKey, as from x509.ParsePKIXPublicKey", public)
}
