package server_test

import (
	"flag"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestAPortInUseIsAnErrorThatNamesIt(t *testing.T) {
	var listen net.ListenConfig
	tcp, err := listen.Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer tcp.Close()
	udp, err := listen.ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	must(t, err)
	defer udp.Close()

	for _, addr := range []string{tcp.Addr().String(), udp.LocalAddr().String()} {
		expectError(t, startUp(t, tactus.Config{Addr: addr}, nil), addr, "in use", "choose another")
	}
}

func TestAnInvalidServerSettingIsAnErrorThatNamesIt(t *testing.T) {
	udp, tcp, err := netsim.New(1).Listen(tactustest.Addr)
	must(t, err)
	missing := filepath.Join(t.TempDir(), "missing.pem")
	for want, config := range map[string]tactus.Config{
		"Config.Limits.HandshakeTimeout is -1ns, and must be positive": {Limits: session.Limits{HandshakeTimeout: -1}},
		"Config.Limits.MaxPacket is -1, and must be from 1 to":         {Limits: session.Limits{MaxPacket: -1}},
		"Config.Limits.MaxPacket is 1073741824, and must be from":      {Limits: session.Limits{MaxPacket: 1 << 30}},
		"Config.Limits.MaxQueuedBytes is 10, and must be from 262144":  {Limits: session.Limits{MaxQueuedBytes: 10}},
		"Config.ShutdownTimeout is -1ns, and must be positive":         {ShutdownTimeout: -1},
		"Config.Addr and Config.UDP are both set: choose one":          {Addr: "127.0.0.1:0", UDP: udp},
		"Config.TCP needs Config.UDP":                                  {TCP: tcp},
		"Config.Origins":                                               {Origins: []string{"https://"}},
		"Config.CertFile":                                              {KeyFile: missing},
		"127.0.0.1:99999":                                              {Addr: "127.0.0.1:99999"},
		"missing.pem":                                                  {CertFile: missing},
	} {
		t.Run(want, func(t *testing.T) { expectError(t, startUp(t, config, nil), want) })
	}
}

func TestAResumeTimeoutOfZeroKeepsNoSeat(t *testing.T) {
	var sc script
	must(t, sc.kit.Server.ParseFlags(flag.NewFlagSet("game", flag.ContinueOnError), []string{"-resume-timeout", "0"}))
	sc.kit.Server.Log = nil
	play(t, sc, func(t *testing.T, s *stage) {
		s.cut(s.Join("arena", "Ann"), 9*time.Second)
		expectEvents(t, s.seen("leave"), "leave Ann: lost")
	})
}

func addKinds(config world.Config, names ...string) func(*tactus.Server) {
	return func(s *tactus.Server) {
		for _, name := range names {
			s.AddWorld(name, script{}.constructor(new(record)), config)
		}
	}
}

func TestAnInvalidWorldSettingIsAnErrorThatNamesIt(t *testing.T) {
	for want, config := range map[string]world.Config{
		"TickRate is -1, and must be from 1 to 1000":   {TickRate: -1},
		"TickRate is 1001, and must be from 1 to 1000": {TickRate: 1001},
		"SnapshotRate is 30, and must be from 1 to 20": {TickRate: 20, SnapshotRate: 30},
		"Bandwidth is 100, and must be from 1920":      {Bandwidth: 100},
		"Capacity is -1, and must be positive":         {Capacity: -1},
		"MaxWorlds is -1, and must be positive":        {MaxWorlds: -1},
		"Standing is -1, and must be from 0":           {Standing: -1},
		"Standing is 3, and must be from 0 to 2":       {Standing: 3, MaxWorlds: 2},
		"EmptyTimeout is -1ns, and must be positive":   {EmptyTimeout: -1},
	} {
		expectError(t, startUp(t, tactus.Config{}, addKinds(config, "arena")), `world kind "arena"`, want)
	}
}

func TestAKindNeedsAPlainNameOfItsOwn(t *testing.T) {
	for want, names := range map[string][]string{
		`"": its name must be 1 to 64 letters`:    {""},
		`"a/b": its name must be 1 to 64 letters`: {"a/b"},
		`"Arena": its name is taken`:              {"arena", "Arena"},
		`"actor": its name is`:                    {"actor"},
	} {
		expectError(t, startUp(t, tactus.Config{}, addKinds(world.Config{}, names...)), want)
	}
}

func TestAKindNeedsAConstructor(t *testing.T) {
	err := startUp(t, tactus.Config{}, func(s *tactus.Server) { s.AddWorld("arena", nil, world.Config{}) })
	expectError(t, err, `world kind "arena"`, "constructor", "is nil")
}

func TestAFailedStartClosesItsSockets(t *testing.T) {
	network := netsim.New(1)
	for range 2 {
		udp, tcp, err := network.Listen(tactustest.Addr)
		must(t, err)
		expectError(t, startUp(t, tactus.Config{UDP: udp, TCP: tcp, ShutdownTimeout: -1}, nil), "ShutdownTimeout")
	}
}
