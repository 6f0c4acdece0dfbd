package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/typed"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// guard decides who is answered. It sets no cookie, so a browser has nothing to send on another site's behalf.
type guard struct{ token string }

// againstOtherSites refuses what a page of another site makes a browser ask.
func (g guard) againstOtherSites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		switch {
		case g.token == "" && !transport.NamesLoopback(r.Host): // another site's name may resolve to this machine
			http.Error(w, "Without a token, the admin port answers only to localhost or a loopback address.", http.StatusForbidden)
		case fromOtherSite(r) && (r.Method != http.MethodGet || r.URL.Path != "/"): // a link to the page is harmless
			http.Error(w, "Other sites may not use the admin port.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func fromOtherSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	origin := r.Header.Get("Origin")
	u, err := url.Parse(origin)
	return origin != "" && (err != nil || !strings.EqualFold(u.Host, r.Host))
}

// private lets through only requests that have the token.
func (g guard) private(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case g.trusts(r):
			next.ServeHTTP(w, r)
		case g.token == "":
			http.Error(w, "Behind a proxy, the admin port needs a token: set Config.Admin.Token (TACTUS_ADMIN_TOKEN).", http.StatusForbidden)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, `This needs the admin token, as "Authorization: Bearer TOKEN".`, http.StatusUnauthorized)
		}
	})
}

// trusts also takes the token as a password, which is the only way that "go tool pprof" can send it.
func (g guard) trusts(r *http.Request) bool {
	if g.token == "" {
		return !cameByProxy(r)
	}
	_, given, _ := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = rest
	}
	// Hashing keeps the token's length out of the timing too.
	have, want := sha256.Sum256([]byte(typed.Trim(given))), sha256.Sum256([]byte(g.token))
	return subtle.ConstantTimeCompare(have[:], want[:]) == 1
}

// cameByProxy reports whether a request may be a stranger's, though its peer is on loopback.
// nginx adds no header unless it is told to, but then speaks HTTP/1.0.
func cameByProxy(r *http.Request) bool {
	signs := []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}
	return !r.ProtoAtLeast(1, 1) || slices.ContainsFunc(signs, func(name string) bool { return r.Header.Get(name) != "" })
}
