package transport_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/transport"
)

func TestAReferralNeverWeakensTLS(t *testing.T) {
	const refused = ""
	for _, c := range []struct{ from, named, want string }{
		{"game.example:443", "https://b.example", "b.example:443"},
		{"game.example:443", "http://b.example:80", "b.example:80"},
		{"game.example:443", "https://127.0.0.1:1", refused},
		{"game.example:443", "http://a.LOCALHOST.:1", refused},
		{"game.example:443", "https://[::ffff:127.0.0.1]:1", refused},
		{"game.example:443", "https://0.0.0.0:1", refused},
		{"game.example:443", ":1", refused},
		{"game.example:443", "1", refused},
		{"localhost:1", "http://127.0.0.1:2", "127.0.0.1:2"},
		{"http://localhost:1", "http://[::1]:2", "http://[::1]:2"},
		{":1", "https://[fe80::1%25eth0]:2", "[fe80::1%25eth0]:2"},
	} {
		from, err := transport.ParseNodes(c.from)
		if err != nil {
			t.Fatal(err)
		}
		if to, err := from[0].Refer(c.named); (err != nil) != (c.want == refused) || err == nil && to.String() != c.want {
			t.Errorf("from %s to %s: got %v, %v", c.from, c.named, to, err)
		}
	}
}
