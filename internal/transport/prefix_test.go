package transport

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

func TestOnlyAPathThatEndsInTactusCounts(t *testing.T) {
	for typed, want := range map[string]string{
		"https://game.example/games/one/":                "game.example:443",
		"https://game.example/tactus":                    "game.example:443",
		"https://game.example/cactus-or-tactus":          "game.example:443",
		"https://game.example/?next=/one/tactus":         "game.example:443",
		"https://game.example/games/one/tactus":          "game.example:443/games/one/tactus",
		" HTTPS://Game.Example/Games/No 1/Tactus/?a\r\n": "game.example:443/Games/No%201/tactus",
		"ws://localhost:8080/a%2Fb/tactus":               "http://localhost:8080/a%2Fb/tactus",
	} {
		for _, addr := range []string{typed, want} {
			if got, err := parseNode(addr); err != nil || got.String() != want {
				t.Errorf("%q: got %v, %v; want %s", addr, got, err, want)
			}
		}
	}
}

func TestAServerIsReachedUnderAProxysPath(t *testing.T) {
	f := onLoopback(t)
	routes := http.NewServeMux()
	routes.Handle("/Games/one/", http.StripPrefix("/Games/one", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: f.addr})))
	proxy := httptest.NewServer(routes)
	defer proxy.Close()

	closeAll(f.connect(proxy.URL+"/Games/one/tactus", DialConfig{}))

	_, err := f.dial(proxy.URL+"/Games/one/", DialConfig{Kind: WebSocket})
	wantError(t, err, `"404 Not Found" at /tactus/connect`, "give that path and then /tactus")
	_, err = f.dial(proxy.URL+"/Games/one/tactus", DialConfig{Kind: QUIC})
	wantError(t, err, "cannot ask for the path /Games/one", "use websocket")
}
