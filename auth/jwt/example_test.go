package jwt_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"time"

	gojwt "github.com/golang-jwt/jwt/v5"

	"github.com/tactus-go/tactus/auth/jwt"
	"github.com/tactus-go/tactus/session"
)

func Example() {
	// A real secret comes from your settings, and your account service has it too.
	secret := []byte(rand.Text() + rand.Text())

	authenticate, err := jwt.New(jwt.Config{Secret: secret, Audience: "arena", Attributes: []string{"role"}})
	if err != nil {
		log.Fatal(err)
	}

	// The account service signs a token when a player signs in.
	token, err := gojwt.NewWithClaims(gojwt.SigningMethodHS256, gojwt.MapClaims{
		"sub":  "account-42",
		"aud":  "arena",
		"exp":  time.Now().Add(time.Hour).Unix(),
		"name": "Red Knight",
		"role": "moderator",
	}).SignedString(secret)
	if err != nil {
		log.Fatal(err)
	}

	// The game server calls the authenticator for each client that connects.
	player, err := authenticate(context.Background(), session.Login{Token: token})
	fmt.Println(player.ID, player.Name, player.Attributes, err)
	_, err = authenticate(context.Background(), session.Login{})
	fmt.Println(err)
	// Output:
	// account-42 Red Knight map[role:moderator] <nil>
	// Sign in first: this server needs a token
}

// A service such as Supabase, Auth0 or Cognito signs the tokens, and publishes its keys.
func Example_thirdParty() {
	authenticate, err := jwt.New(jwt.Config{
		JWKS:      "https://project.supabase.example/auth/v1/.well-known/jwks.json",
		Audience:  "authenticated",
		NameClaim: "user_metadata.full_name",
	})
	fmt.Println(authenticate != nil, err)
	// Output: true <nil>
}
