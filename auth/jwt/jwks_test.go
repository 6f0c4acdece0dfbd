package jwt

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.uber.org/goleak"

	"github.com/tactus-go/tactus/session"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// issuer publishes keys on loopback, for a key set whose clock the test moves.
type issuer struct {
	*testing.T
	url     string
	set     *keySet
	now     time.Time
	page    atomic.Pointer[string] // nil while it is down
	fetches atomic.Int32
}

func newIssuer(t *testing.T, keys ...string) *issuer {
	i := &issuer{T: t, now: time.Now()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		i.fetches.Add(1)
		if page := i.page.Load(); page != nil {
			_, _ = io.WriteString(w, *page)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	i.url, i.set = server.URL, must(newKeySet(server.URL))
	i.set.now = func() time.Time { return i.now }
	i.publish(keys...)
	return i
}

func (i *issuer) publish(keys ...string) {
	i.page.Store(new(`{"keys": [` + strings.Join(keys, ",") + `]}`))
}

// want checks what comes of a key's id: "known", "unknown", or an error for the log with that text.
func (i *issuer) want(keyID, want string) {
	i.Helper()
	_, err := i.set.find(i.Context(), keyID)
	got := "known"
	if _, shown := errors.AsType[*session.Error](err); shown {
		got = "unknown"
	} else if err != nil {
		got = "error: " + err.Error()
	}
	if got != want && (!strings.HasPrefix(got, "error: ") || !strings.Contains(got, want)) {
		i.Errorf("the key %q is %s, want %s", keyID, got, want)
	}
}

func (i *issuer) wantFetches(want int32) {
	i.Helper()
	if got := i.fetches.Load(); got != want {
		i.Errorf("%d fetches, want %d", got, want)
	}
}

func privateKey(keyID string) ed25519.PrivateKey {
	seed := sha256.Sum256([]byte(keyID))
	return ed25519.NewKeyFromSeed(seed[:])
}

var base64URL = base64.RawURLEncoding.EncodeToString

func published(keyID string) string {
	return fmt.Sprintf(`{"kty": "OKP", "crv": "Ed25519", "kid": %q, "x": %q}`, keyID, base64URL(privateKey(keyID).Public().(ed25519.PublicKey)))
}

func signedBy(t *testing.T, keyID string, method jwt.SigningMethod, key any) string {
	t.Helper()
	token := newToken(method, nil)
	token.Header["kid"] = keyID
	return sign(t, token, key)
}

func TestLoginsFollowARotationOfTheIssuersKeys(t *testing.T) {
	i := newIssuer(t, published("old"))
	authenticate := must(New(Config{JWKS: "\ufeff " + strings.ToUpper(i.url) + "\r\n", Audience: "arena"}))
	logIn := func(keyID, signer string) string {
		_, err := authenticate(t.Context(), session.Login{Token: signedBy(t, keyID, jwt.SigningMethodEdDSA, privateKey(signer))})
		return fmt.Sprint(err)
	}
	got := []string{logIn("old", "old"), logIn("old", "new")}
	i.publish(published("new"))
	got = append(got, logIn("new", "new"), logIn("old", "old"))
	if want := []string{"<nil>", "The token's signature is wrong", "<nil>", unknownKey}; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWithdrawnKeyStopsWorkingByItself(t *testing.T) {
	i := newIssuer(t, published("leaked"), published("sound"))
	i.want("leaked", "known")
	i.publish(published("sound"))
	i.now = i.now.Add(keysFresh - time.Second)
	i.want("leaked", "known")
	i.wantFetches(1)
	i.now = i.now.Add(time.Second)
	i.want("leaked", "unknown")
}

func TestUnknownKeysCauseFewFetches(t *testing.T) {
	i := newIssuer(t, published("current"))
	var logins sync.WaitGroup
	for range 50 {
		logins.Go(func() { i.want("current", "known") })
	}
	logins.Wait()
	i.wantFetches(1)

	for n := range 100 {
		i.want(fmt.Sprint("made up ", n), "unknown")
	}
	i.wantFetches(fetchBurst)
	i.publish(published("next"))
	i.now = i.now.Add(fetchInterval)
	i.want("next", "known")
}

func TestWhileTheIssuerIsDownItsKeysWorkForADay(t *testing.T) {
	i := newIssuer(t, published("current"))
	i.want("current", "known")
	i.page.Store(nil)
	i.now = i.now.Add(keysExpire - time.Second)
	i.want("current", "known")
	i.want("next", "503")
	i.now = i.now.Add(time.Second)
	i.want("current", "503")

	i.publish(published("current"))
	i.now = i.now.Add(fetchInterval)
	i.want("current", "known")
}

func TestOnlyPublicKeysForSignaturesAreTakenFromASet(t *testing.T) {
	private := must(rsa.GenerateKey(rand.Reader, 2048))
	withRSA := func(more string) string {
		return fmt.Sprintf(`{"kty": "RSA", "e": "AQAB", "n": %q, %s}`, base64URL(private.N.Bytes()), more)
	}
	i := newIssuer(t, withRSA(`"kid": "signing", "use": "sig", "alg": "RS256", "x5t": "b2Rk"`), withRSA(`"kid": "sealing", "use": "enc"`),
		`{"kty": "oct", "kid": "shared", "k": "`+base64URL(secret)+`"}`, `{"kty": "future", "kid": "future"}`)
	config := Config{JWKS: i.url, Audience: "arena"}
	wantAccepted(t, config, signedBy(t, "signing", jwt.SigningMethodRS256, private))
	wantRefused(t, config, signedBy(t, "signing", jwt.SigningMethodPS256, private), *badToken(wrongAlgorithm))
	wantRefused(t, config, signedBy(t, "sealing", jwt.SigningMethodRS256, private), *badToken(unknownKey))
	wantRefused(t, config, signedBy(t, "shared", jwt.SigningMethodHS256, secret), *badToken(unknownKey))

	i.page.Store(new(`{"jwks_uri": "elsewhere"}`))
	i.want("signing", "give the issuer's jwks_uri")
}

func TestKeysComeOnlyOverVerifiedTLS(t *testing.T) {
	selfSigned := httptest.NewUnstartedServer(http.NotFoundHandler())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	(&issuer{T: t, set: must(newKeySet(selfSigned.URL))}).want("any", "unknown authority")

	plain := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://issuer.example/keys", nil)
	if err := must(newKeySet(selfSigned.URL)).client.CheckRedirect(plain, nil); err == nil {
		t.Error("a redirect to plain HTTP would be followed")
	}
}
