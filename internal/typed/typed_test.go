package typed_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/typed"
)

func TestADurationIsReadAsPeopleTypeIt(t *testing.T) {
	for _, text := range []string{"90", "90.0", "90s", "1.5 M", "1m 30s", "\ufeff 90\r\n"} {
		if got, err := typed.Duration(text); got != 90*time.Second || err != nil {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "soon", "1 30", "1,5", "NaN", "inf", "1e99"} {
		if got, err := typed.Duration(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestLoopbackIsWhatDNSCannotSendElsewhere(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LocalHost": true, "127.0.0.1": true, "127.9.9.9": true, "::1": true, "::1%lo": true, "::ffff:127.0.0.1": true,
		"localhost.": false, "db.localhost": false, "localhost.example": false, "127.0.0.1.example": false,
		"": false, "0.0.0.0": false, "192.0.2.1": false,
	} {
		if got := typed.IsLoopback(host); got != want {
			t.Errorf("%q gave %t", host, got)
		}
	}
}

func TestEveryInterfaceInAllItsForms(t *testing.T) {
	for host, want := range map[string]bool{"": true, "0.0.0.0": true, "::": true, "::ffff:0.0.0.0": true, "127.0.0.1": false, "game.example": false} {
		if got := typed.IsEveryInterface(host); got != want {
			t.Errorf("%q gave %t", host, got)
		}
	}
}
