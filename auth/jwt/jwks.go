package jwt

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"golang.org/x/time/rate"

	"github.com/tactus-go/tactus/internal/typed"
)

const (
	// Keys are fetched again after keysFresh, so that a withdrawn one stops working. If that fails, they do until keysExpire.
	keysFresh  = 10 * time.Minute
	keysExpire = 24 * time.Hour
	// Anyone can name an unknown key, so fetches have a rate.
	fetchInterval = 10 * time.Second
	fetchBurst    = 3
	// fetchTimeout leaves a login the time to go on with the keys that there are.
	fetchTimeout = 3 * time.Second
	maxRedirects = 5
)

// keySet follows a JWKS. Logins do its fetching, so it has no goroutine that would have to be stopped.
type keySet struct {
	url     string
	client  *http.Client
	now     func() time.Time
	fetches *rate.Limiter
	turn    chan struct{} // is full during a fetch
	latest  atomic.Pointer[fetched]
}

// fetched is the keys as of the last fetch that succeeded, and the error of any since.
type fetched struct {
	keys map[string]key
	at   time.Time
	err  error
}

func newKeySet(location string) (*keySet, error) {
	s := &keySet{
		url: location, now: time.Now, turn: make(chan struct{}, 1), fetches: rate.NewLimiter(rate.Every(fetchInterval), fetchBurst),
		client: &http.Client{
			Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
			CheckRedirect: checkRedirect,
		},
	}
	s.latest.Store(new(fetched))
	return s, checkURL(location)
}

func checkURL(location string) error {
	u, err := url.Parse(location)
	if err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && typed.IsLoopback(u.Hostname())) {
		return nil
	}
	return fmt.Errorf("%q must be an https URL, since whoever can change those keys can log in as any player", location)
}

func checkRedirect(next *http.Request, before []*http.Request) error {
	if len(before) > maxRedirects {
		return errors.New("too many redirects")
	}
	return checkURL(next.URL.String())
}

func (s *keySet) find(ctx context.Context, keyID string) (key, error) {
	set := s.latest.Load()
	_, known := set.keys[keyID]
	if !known || s.now().Sub(set.at) >= keysFresh {
		set = s.refresh(ctx, set)
	}
	switch k, known := set.keys[keyID]; {
	case known && s.now().Sub(set.at) < keysExpire:
		return k, nil
	case set.err != nil:
		return key{}, fmt.Errorf("jwt: JWKS: %w", set.err)
	case ctx.Err() != nil:
		return key{}, ctx.Err()
	default:
		return key{}, badToken(unknownKey)
	}
}

// refresh returns what follows an outdated set, if the rate allows. Logins that come during a fetch share it.
func (s *keySet) refresh(ctx context.Context, outdated *fetched) *fetched {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return outdated
	}
	if s.latest.Load() == outdated && s.fetches.AllowN(s.now(), 1) {
		keys, err := s.fetch(context.WithoutCancel(ctx))
		if err == nil {
			s.latest.Store(&fetched{keys: keys, at: s.now()})
		} else {
			s.latest.Store(&fetched{keys: outdated.keys, at: outdated.at, err: err})
		}
	}
	return s.latest.Load()
}

// fetch returns the keys that can check a signature, by their ids.
func (s *keySet) fetch(ctx context.Context) (map[string]key, error) {
	ctx, cancel := context.WithCancel(ctx) // ends the library's own refreshing
	defer cancel()
	set, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{s.url}, keyfunc.Override{
		Client: s.client, HTTPTimeout: fetchTimeout, NoErrorReturnFirstHTTPReq: new(false),
		ValidationSkipAll: true, // or one odd thumbprint would fail the whole set; publicKey checks what is used
	})
	if err != nil {
		return nil, err
	}
	published, err := set.Storage().KeyReadAll(ctx)
	if err != nil {
		return nil, err
	}
	keys := map[string]key{}
	for _, jwk := range published {
		about := jwk.Marshal()
		k, err := publicKey(jwk.Key())
		if about.ALG != "" {
			k.algorithms = slices.DeleteFunc(k.algorithms, func(name string) bool { return name != about.ALG.String() })
		}
		if err == nil && about.USE != "enc" {
			keys[about.KID] = k
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s has no public key for signatures: give the issuer's jwks_uri, or its Secret if it signs with one", s.url)
	}
	return keys, nil
}
