package tactus_test

import (
	"encoding/json"
	"errors"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/session"
)

// parseFlags also returns what package flag printed.
func parseFlags(config *tactus.Config, args ...string) (string, error) {
	var output strings.Builder
	flags := flag.NewFlagSet("game", flag.ContinueOnError)
	flags.SetOutput(&output)
	err := config.ParseFlags(flags, args)
	return output.String(), err
}

func variableOfFlag(name string) string {
	return "TACTUS_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

func TestEverySettingIsReadFromAFlagOrAVariableAsPeopleTypeIt(t *testing.T) {
	typed := map[string]string{
		"addr": " :443\r\n", "cert": "Chain.pem ", "key": " Key.pem", "origins": "https://a.example, https://b.example,",
		"trusted-proxies": "10.0.0.7 fd00::/8", "insecure-plain-http": " Yes", "admin": "localhost:9000",
		"admin-token": "\ufeffSecret\r\n", "shutdown-timeout": "2 M", "resume-timeout": "1.5",
		"max-connections": " 1 ", "max-connections-per-address": "2", "connection-rate": "3", "max-handshakes": "4",
		"max-packet": "5", "max-expansion": "6", "packet-rate": "60", "byte-rate": "70000",
	}
	want := tactus.Config{
		Addr: ":443", CertFile: "Chain.pem", KeyFile: "Key.pem", Origins: []string{"https://a.example", "https://b.example"},
		TrustedProxies: []string{"10.0.0.7", "fd00::/8"}, InsecurePlainHTTP: true,
		Admin: tactus.AdminConfig{Addr: "localhost:9000", Token: "Secret"}, ShutdownTimeout: 2 * time.Minute, Log: slog.Default(),
		Limits: session.Limits{
			ResumeTimeout: 1500 * time.Millisecond, MaxConnections: 1, MaxConnectionsPerAddress: 2, ConnectionRate: 3,
			MaxHandshakes: 4, MaxPacket: 5, MaxExpansion: 6, PacketRate: 60, ByteRate: 70000,
		},
	}
	expect := func(args ...string) {
		t.Helper()
		var got tactus.Config
		if _, err := parseFlags(&got, args...); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
	var args []string
	for name, text := range typed {
		args = append(args, "-"+name+"="+text)
	}
	expect(args...)
	for name, text := range typed {
		t.Setenv(variableOfFlag(name), text)
	}
	expect()
}

func TestAFlagBeatsAVariableWhichBeatsTheProgramsDefault(t *testing.T) {
	t.Setenv("TACTUS_ADDR", "not even an address")
	t.Setenv("TACTUS_ADMIN", "OFF")
	t.Setenv("TACTUS_CERT", " ")
	log := slog.New(slog.DiscardHandler)
	got := tactus.Config{Addr: ":1", Admin: tactus.AdminConfig{Addr: ":2"}, CertFile: "kept.pem", Log: log}
	_, err := parseFlags(&got, "-addr", ":3")
	if want := (tactus.Config{Addr: ":3", CertFile: "kept.pem", Log: log}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheProgramsOwnFlagsGetVariablesToo(t *testing.T) {
	t.Setenv("TACTUS_MAP_SIZE", " 12\r")
	flags := flag.NewFlagSet("game", flag.ContinueOnError)
	size := flags.Int("map-size", 1, "")
	if err := new(tactus.Config).ParseFlags(flags, nil); err != nil || *size != 12 {
		t.Errorf("got %d, %v", *size, err)
	}
}

func TestABadSettingNamesItsSourceAndItsCause(t *testing.T) {
	for _, bad := range []struct{ name, text, cause string }{
		{"addr", "localhost", "no port"},
		{"admin", "localhost:99999", "65535"},
		{"origins", "game.example", "not an origin"},
		{"trusted-proxies", "10.0.0.0/40", "not an address"},
		{"insecure-plain-http", "maybe", "true or false"},
		{"log-format", "xml", "text or json"},
		{"log-level", "loud", "debug, info"},
		{"shutdown-timeout", "NaN", "such as 30s"},
		{"shutdown-timeout", "-1s", "positive"},
		{"shutdown-timeout", "0", "must not be 0"},
		{"max-connections-per-address", "0", "must not be 0"},
		{"packet-rate", "0", "must not be 0"},
		{"record-rate", "0", "must not be 0"},
		{"record-rate-per-address", "0", "must not be 0"},
		{"max-connections", "many", "whole number"},
		{"max-packet", "999999999", "from 1 to"},
	} {
		t.Run(bad.name, func(t *testing.T) {
			expect := func(source string, args ...string) {
				_, err := parseFlags(new(tactus.Config), args...)
				if err == nil || !strings.Contains(err.Error(), source) || !strings.Contains(err.Error(), bad.cause) {
					t.Errorf("got %v; want %s and %q", err, source, bad.cause)
				}
			}
			expect("-"+bad.name, "-"+bad.name+"="+bad.text)
			t.Setenv(variableOfFlag(bad.name), bad.text)
			expect(variableOfFlag(bad.name))
		})
	}
	if _, err := parseFlags(new(tactus.Config), "-insecure-plain-http", "false"); err == nil {
		t.Error("a stray word was ignored")
	}
}

func TestTheHelpShowsDefaultsAndVariablesButNoSecret(t *testing.T) {
	t.Setenv("TACTUS_ADMIN_TOKEN", "hush")
	help, err := parseFlags(&tactus.Config{Admin: tactus.AdminConfig{Token: "hush"}}, "-admin-token", "hush", "-help")
	if !errors.Is(err, flag.ErrHelp) || strings.Contains(help, "hush") || !strings.Contains(help, "[$TACTUS_ADDR] (default 127.0.0.1:4433)") {
		t.Errorf("got %v, and:\n%s", err, help)
	}
}

func TestTheLogFlagsChooseFormatAndLevel(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var config tactus.Config
	stderr := os.Stderr
	os.Stderr = file
	_, err = parseFlags(&config, "-log-format", " JSON", "-log-level", "Warning")
	os.Stderr = stderr
	if err != nil {
		t.Fatal(err)
	}
	config.Log.Info("quiet")
	config.Log.Warn("loud")
	logged, err := os.ReadFile(file.Name())
	var line struct{ Msg string }
	if err := errors.Join(err, json.Unmarshal(logged, &line)); err != nil || line.Msg != "loud" {
		t.Errorf("the log is %q: %v", logged, err)
	}
}
