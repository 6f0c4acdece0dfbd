package world_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// failedStart returns the error and the log of a server that must not start.
func failedStart(t *testing.T, setup func(*tactus.Server)) (failure, log string) {
	t.Helper()
	var logged strings.Builder
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Log: slog.New(slog.NewTextHandler(&logged, nil))})
	setup(server)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	server.OnReady(func(tactus.Listening) { stop() })
	err := server.Serve(ctx)
	if err == nil {
		t.Fatal("the server started")
	}
	return err.Error(), logged.String()
}

// Types that no schema in the repository should hold.
type (
	quantizedText struct{}
	noRange       struct{}
	nestedRange   struct{}
	costarring    struct{} // its name has the hash of the next one's
	liquid        struct{}
)

func (*costarring) ProtoReflect() protoreflect.Message { return describe(`name: "costarring"`) }
func (*liquid) ProtoReflect() protoreflect.Message     { return describe(`name: "liquid"`) }

func (*quantizedText) ProtoReflect() protoreflect.Message {
	return describe(`name: "Sign" field {name: "text" number: 1 type: TYPE_STRING options {[tactus.v1.field] {max: 1 bits: 8}}}`)
}

func (*noRange) ProtoReflect() protoreflect.Message {
	return describe(`name: "Dot" field {name: "x" number: 1 type: TYPE_FLOAT options {[tactus.v1.field] {bits: 8}}}`)
}

func (*nestedRange) ProtoReflect() protoreflect.Message {
	return describe(`name: "Cart" field {name: "wheel" number: 1 type: TYPE_MESSAGE type_name: ".Cart.Wheel"}
		nested_type {name: "Wheel" field {name: "wear" number: 1 type: TYPE_FLOAT options {[tactus.v1.field] {max: 1}}}}`)
}

func describe(message string) protoreflect.Message {
	var file descriptorpb.FileDescriptorProto
	text := fmt.Sprintf(`name: "mistake.proto" syntax: "proto3" dependency: "tactus/test/v1/test.proto" message_type {%s}`, message)
	if err := prototext.Unmarshal([]byte(text), &file); err != nil {
		panic(err)
	}
	descriptor, err := protodesc.NewFile(&file, protoregistry.GlobalFiles)
	if err != nil {
		panic(err)
	}
	return dynamicpb.NewMessage(descriptor.Messages().Get(0))
}

func handle[T proto.Message](g *game) {
	world.Handle(g.World, func(*world.Player, T) error { return nil })
}

func receive[T proto.Message](g *game) { world.Receive(g.World, func(T) error { return nil }) }

func tableOf[T proto.Message](g *game) { world.NewTable(g.World, "things", world.TableConfig[T]{}) }

func inputsAt(rate int) func(*game) {
	return func(g *game) { world.NewInputs[*testpb.Move](g.World, world.InputConfig{Rate: rate}) }
}

func twice(declare func(*game)) func(*game) {
	return func(g *game) {
		declare(g)
		declare(g)
	}
}

func TestAMistakeInTheDeclarationsFailsStartUpWithItsSubjectAndRemedy(t *testing.T) {
	for name, c := range map[string]struct {
		declare         func(*game)
		subject, remedy string
	}{
		"two handlers":      {twice(handle[*testpb.Note]), "tactus.test.v1.Note", "remove one of the two"},
		"two receivers":     {twice(receive[*testpb.Alarm]), "tactus.test.v1.Alarm", "remove one of the two"},
		"two inputs":        {twice(inputsAt(0)), "tactus.test.v1.Move", "in one message"},
		"two tables":        {twice(tableOf[*testpb.Item]), `"things"`, "give each table its own"},
		"two leave hooks":   {twice(func(g *game) { g.OnLeave(func(*world.Player) {}) }), "OnLeave", "in one function"},
		"two join hooks":    {twice(func(g *game) { g.OnJoin(func(*world.Player) error { return nil }) }), "OnJoin", "in one function"},
		"two forced stops":  {twice(func(g *game) { g.OnForcedStop(func() {}) }), "OnForcedStop", "in one function"},
		"one hash":          {func(g *game) { handle[*costarring](g); handle[*liquid](g) }, "liquid: its name has the same hash as costarring", "rename"},
		"an interface":      {handle[proto.Message], "not an interface", "one generated message"},
		"input rate":        {inputsAt(241), "Rate is 241", "from 1 to 240"},
		"unnamed table":     {func(g *game) { world.NewTable(g.World, "", bodyConfig{}) }, `table ""`, "not empty"},
		"owned single":      {func(g *game) { world.NewSingle[*testpb.Score](g.World, "score", world.OwnerOnly) }, "score", "use NewPerPlayer"},
		"quantized text":    {tableOf[*quantizedText], "Sign.text", "change the field's type"},
		"no range":          {tableOf[*noRange], "Dot.x", "set min below max"},
		"nested range":      {tableOf[*nestedRange], "Cart.Wheel.wear", "add bits"},
		"single of a group": {func(g *game) { world.NewSingle[*testpb.Score](g.World, "score", world.GroupOnly) }, "score", "use a table"},
		"early spawn":       {func(g *game) { g.bodies.Spawn(&testpb.Body{}) }, "spawning an entity", "into Start"},
		"early timer":       {func(g *game) { g.After(0, &testpb.Alarm{}) }, "setting a timer", "into Start"},
		"early message":     {func(g *game) { g.Send(g.Address(), &testpb.Alarm{}) }, "sending a message", "into Start"},
		"nil handler":       {func(g *game) { world.Handle[*testpb.Note](g.World, nil) }, "tactus.test.v1.Note", "is nil"},
		"nil receiver":      {func(g *game) { world.Receive[*testpb.Alarm](g.World, nil) }, "tactus.test.v1.Alarm", "is nil"},
		"nil join hook":     {func(g *game) { g.OnJoin(nil) }, "OnJoin", "is nil"},
		"nil leave hook":    {func(g *game) { g.OnLeave(nil) }, "OnLeave", "is nil"},
		"nil runner":        {func(g *game) { g.RunHandlersWith(nil) }, "RunHandlersWith", "is nil"},
	} {
		t.Run(name, func(t *testing.T) {
			failure, _ := failedStart(t, arena{declare: c.declare}.addTo)
			checkHolds(t, failure, `world kind "arena"`, c.subject, c.remedy)
		})
	}
}

func TestAnInvalidTableSettingFailsStartUpAndIsNamed(t *testing.T) {
	for want, config := range map[string]bodyConfig{
		"ViewRadius is -1, and must be finite and not negative": {ViewRadius: -1},
		"Priority is -1, and must be":                           {Priority: -1},
		"ViewRadius needs TableConfig.Position":                 {ViewRadius: 5},
		"Hysteresis needs TableConfig.ViewRadius":               {Hysteresis: 5},
		"Public and GroupOnly tables only":                      {Visibility: world.OwnerOnly, ViewRadius: 5, Position: position},
		"must be Public, GroupOnly, OwnerOnly or ServerOnly":    {Visibility: 7},
		"Rewind is 3s, and must be from 0 to 2s":                {Rewind: 3 * time.Second},
	} {
		failure, _ := failedStart(t, arena{bodies: config}.addTo)
		checkHolds(t, failure, `table "bodies"`, want)
	}
}

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	failure, _ := failedStart(t, arena{bodies: bodyConfig{Priority: -1}, declare: inputsAt(-1)}.addTo)
	checkHolds(t, failure, "Priority is -1", "Rate is -1")
}

func TestAConstructorMustReturnAGame(t *testing.T) {
	failure, _ := failedStart(t, func(s *tactus.Server) {
		s.AddWorld("arena", func(*world.World) world.Game { return nil }, world.Config{})
	})
	checkHolds(t, failure, "returned no game")
}

func TestAPanicInTheConstructorSaysWhere(t *testing.T) {
	failure, log := failedStart(t, arena{declare: func(*game) { panic("boom") }}.addTo)
	checkHolds(t, failure+log, "boom", "declarations_test.go")
}

func TestALaterMistakePanicsWithItsRemedy(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann := g.join(s, "Ann").onServer
		body := g.bodies.Spawn(&testpb.Body{})
		for remedy, mistake := range map[string]func(){
			"move it into the game's constructor": func() { handle[*testpb.Note](g) },
			"declare one with world.Receive":      func() { g.After(0, &testpb.Alarm{}) },
			"set TableConfig.Rewind":              func() { g.bodies.AsSeenBy(ann, body) },
			"the message is nil":                  func() { g.bodies.Spawn(nil) },
			"the limit is 4194304":                func() { ann.Send(&testpb.Note{Text: strings.Repeat("a", 4<<20+1)}) },
		} {
			checkHolds(t, panicOf(mistake), remedy)
		}
	})
}
