package tactus

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/typed"
)

// ParseFlags adds the standard flags of a server to a set, and parses args into c, whose
// values are the defaults. docs/deployment.md lists them. A word that is not a flag is an error.
//
// A flag that is not given is read from its environment variable, unless that is blank: -admin-token
// from TACTUS_ADMIN_TOKEN, and so on. That goes for the program's own flags in the set too.
// The help never shows a variable's value.
//
// Afterwards c.Log is not nil. Pass it to [slog.SetDefault] for the program's other logs to follow the flags.
func (c *Config) ParseFlags(flags *flag.FlagSet, args []string) error {
	c.addFlags(flags)
	logger := addLogFlags(flags)
	flags.VisitAll(func(f *flag.Flag) { f.Usage += " [$" + variableOf(f) + "]" })
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 { // package flag would ignore all that follows it
		return fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	if err := parseEnvironment(flags); err != nil {
		return err
	}
	c.Log = cmp.Or(logger(), c.Log, slog.Default())
	return nil
}

func (c *Config) addFlags(flags *flag.FlagSet) {
	define(flags, c, "addr", "the `host:port` to listen on, for UDP and TCP", readAddr,
		func(c *Config) *string { return &c.Addr })
	flags.BoolFunc("no-lane", "keep every client's unreliable messages on its connection", func(text string) (err error) {
		c.NoLane, err = typed.Bool(text)
		return err
	})
	define(flags, c, "lane-addr", "the `host:port` at which clients reach the UDP socket, if their connections go elsewhere", readText,
		func(c *Config) *string { return &c.LaneAddr })
	define(flags, c, "cert", "the certificate's PEM `file`; without one the server makes its own", readText,
		func(c *Config) *string { return &c.CertFile })
	define(flags, c, "key", "the private key's PEM `file`, unless it is in the certificate's", readText,
		func(c *Config) *string { return &c.KeyFile })
	define(flags, c, "origins", "a `list` of the other sites whose pages may connect", readList(transport.CheckOrigins),
		func(c *Config) *[]string { return &c.Origins })
	define(flags, c, "trusted-proxies", "a `list` of the addresses and networks whose X-Forwarded-For is believed", readList(transport.CheckProxies),
		func(c *Config) *[]string { return &c.TrustedProxies })
	flags.BoolFunc("insecure-plain-http", "serve HTTP and WebSocket without TLS, to loopback and -trusted-proxies, or without those to anyone", func(text string) (err error) {
		c.InsecurePlainHTTP, err = typed.Bool(text)
		return err
	})

	define(flags, c, "admin", "the `host:port` for health, metrics and the inspector, or off", readAddrOrOff,
		func(c *Config) *string { return &c.Admin.Addr })
	// It shows no default and refuses nothing, since package flag would print the secret.
	flags.Func("admin-token", "the admin port's `secret`; prefer the variable, since other users can see a flag", func(text string) error {
		c.Admin.Token = typed.Trim(text)
		return nil
	})
	define(flags, c, "shutdown-timeout", "the `time` that the worlds have to stop, and then the services", typed.NotZero(typed.Duration),
		func(c *Config) *time.Duration { return &c.ShutdownTimeout })

	flags.BoolFunc("no-shedding", "admit players and send every snapshot even when the server cannot keep up", func(text string) (err error) {
		c.NoShedding, err = typed.Bool(text)
		return err
	})
	define(flags, c, "max-connections", "the `number` of connections in all", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.MaxConnections })
	define(flags, c, "max-connections-per-address", "the `number` of connections from one address", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.MaxConnectionsPerAddress })
	define(flags, c, "connection-rate", "the `number` of connections that one address may open in a second", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.ConnectionRate })
	define(flags, c, "max-handshakes", "the `number` of connections on their way to a login", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.MaxHandshakes })
	define(flags, c, "max-packet", "the largest packet from a client, in `bytes`", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.MaxPacket })
	define(flags, c, "max-expansion", "how many `times` its size a client's packet may take in memory once decoded", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.MaxExpansion })
	define(flags, c, "packet-rate", "the `number` of packets that a client may send in a second", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.PacketRate })
	define(flags, c, "byte-rate", "the `bytes` that a client may send in a second", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.ByteRate })
	define(flags, c, "record-rate", "the `number` of service records that one player may create in a minute", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.RecordRate })
	define(flags, c, "record-rate-per-address", "the `number` of service records that one address may create in a minute", typed.NotZero(readInt),
		func(c *Config) *int { return &c.Limits.RecordRatePerAddress })
	define(flags, c, "resume-timeout", "the `time` for which a lost player keeps its seat, or 0 for none", readDurationOrNone,
		func(c *Config) *time.Duration { return &c.Limits.ResumeTimeout })
}

// define adds the flag for a field. It checks a value by itself at once, so that the error can name the flag.
func define[T any](flags *flag.FlagSet, c *Config, name, help string, read func(string) (T, error), field func(*Config) *T) {
	flags.Func(name, help, func(text string) (err error) {
		var alone Config
		if *field(&alone), err = read(typed.Trim(text)); err != nil {
			return err
		}
		*field(c) = *field(&alone)
		return alone.withDefaults().check()
	})
	defaults := c.withDefaults()
	var zero T
	if preset := fmt.Sprint(*field(&defaults)); preset != fmt.Sprint(zero) {
		flags.Lookup(name).DefValue = preset
	}
}

// addLogFlags returns a function that gives the logger they ask for, or nil if neither was set.
func addLogFlags(flags *flag.FlagSet) func() *slog.Logger {
	var format string
	var options slog.HandlerOptions
	flags.Func("log-format", "the `format` of the log on standard error: text or json", func(text string) error {
		if format = strings.ToLower(typed.Trim(text)); format != "text" && format != "json" {
			return errors.New("it must be text or json")
		}
		return nil
	})
	flags.Func("log-level", "the lowest `level` to log: debug, info, warn or error", func(text string) error {
		var level slog.Level
		if level.UnmarshalText([]byte(strings.Replace(strings.ToLower(typed.Trim(text)), "warning", "warn", 1))) != nil {
			return errors.New("it must be debug, info, warn or error")
		}
		options.Level = level
		return nil
	})
	return func() *slog.Logger {
		switch {
		case format == "json":
			return slog.New(slog.NewJSONHandler(os.Stderr, &options))
		case format == "text" || options.Level != nil:
			return slog.New(slog.NewTextHandler(os.Stderr, &options))
		}
		return nil
	}
}

func variableOf(f *flag.Flag) string {
	return "TACTUS_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(f.Name))
}

func parseEnvironment(flags *flag.FlagSet) (err error) {
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	flags.VisitAll(func(f *flag.Flag) {
		text := typed.Trim(os.Getenv(variableOf(f)))
		if given[f.Name] || text == "" {
			return
		}
		if cause := flags.Set(f.Name, text); cause != nil { // the value may be a secret
			err = errors.Join(err, fmt.Errorf("invalid value in %s: %w", variableOf(f), cause))
		}
	})
	return err
}

func readText(text string) (string, error) { return text, nil }

func readAddr(text string) (string, error) {
	_, _, err := transport.HostPort(text)
	return text, err
}

func readAddrOrOff(text string) (string, error) {
	if text == "" || strings.EqualFold(text, "off") {
		return "", nil
	}
	return readAddr(text)
}

func readList(check func([]string) error) func(string) ([]string, error) {
	return func(text string) ([]string, error) {
		entries := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		return entries, check(entries)
	}
}

func readInt(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, errors.New("it must be a whole number")
	}
	return n, nil
}

// readDurationOrNone turns zero into what a Config takes for none.
func readDurationOrNone(text string) (time.Duration, error) {
	d, err := typed.Duration(text)
	return cmp.Or(d, -1), err
}
