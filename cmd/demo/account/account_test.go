package account_test

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/demotest"
	"github.com/tactus-go/tactus/cmd/demo/pb"
)

func TestANameBelongsToOneBrowserHoweverItIsTyped(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		const name = "Zoë Weiß"
		d.Login(name).Close()
		for _, typed := range []string{name, "ZOË WEISS", "  zoë \t weiß\r\n", "Zoe\u0308 Weiß", "\ufeffZo\u200bë Weiß", "Ｚoë\u00a0Weiß"} {
			_, err := d.Connect(client.Config{Name: typed, GuestKey: demotest.Key("another")})
			demotest.Refused(t, err, "taken")
			own, err := d.Connect(client.Config{Name: typed, GuestKey: demotest.Key(name)})
			if err != nil || own.Identity().Name != name {
				t.Fatalf("%q from its own browser: %v", typed, err)
			}
			own.Close()
		}
	})
}

func TestTryingANameInUseLeavesItsPlayerAlone(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann := d.Enter("Ann")
		_, err := d.Connect(client.Config{Name: "ann"})
		demotest.Refused(t, err, "taken")
		d.Settle()
		if ann.Err() != nil || ann.Body() == nil {
			t.Errorf("Ann is out: %v", ann.Err())
		}
	})
}

func TestBadNamesAreRefusedWithTheCause(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		for typed, want := range map[string]string{
			"": "empty", " \t": "empty", "\u200b": "empty", "\u2800\u3164": "empty",
			strings.Repeat("ü", 21): "the limit is 20", strings.Repeat("\ufdfa", 20): "too long",
			"Ann\x00": "control", "\u202ennA": "control",
		} {
			_, err := d.Connect(client.Config{Name: typed})
			demotest.Refused(t, err, want)
		}
	})
}

func TestAnyScriptAndMarkupMakeAName(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		for _, name := range []string{"さくら", "مريم", "👩‍🚀", `<b>"x'</b>`, "../a/b", strings.Repeat("ü", 20)} {
			if got := d.Enter(name).Body().Name; got != name {
				t.Errorf("%q became %q", name, got)
			}
		}
	})
}

func TestAnAccountSurvivesACrash(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		options := &pb.Options{
			Bindings: []*pb.Binding{{Action: "up", Keys: []string{"KeyI", "Numpad8"}}},
			Ignored:  []string{"Bob"}, Switches: map[string]bool{"names": false},
		}
		ann := d.Login("Ann")
		d.Login("Bob").Close()
		demotest.Must[*pb.Account](ann, &pb.SaveOptions{Options: options})
		demotest.Must[*pb.Done](ann, &pb.SendMail{To: "Bob", Subject: "Rent", Body: "Here.", Gold: 5})
		ann.Close()
		d.Restart()

		_, err := d.Connect(client.Config{Name: "Ann"})
		demotest.Refused(t, err, "taken")
		want := &pb.Account{Name: "Ann", Gold: 15, Options: options}
		if got := demotest.Must[*pb.Account](d.Login("Ann"), &pb.GetAccount{}); !proto.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestOptionsPastTheLimitAreRefusedAndTheOldOnesKept(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann := d.Login("Ann")
		demotest.Must[*pb.Account](ann, &pb.SaveOptions{Options: &pb.Options{Ignored: []string{"Bob"}}})
		ann.Refused(&pb.SaveOptions{Options: &pb.Options{Ignored: []string{strings.Repeat("x", 17<<10)}}}, "too large")
		if got := demotest.Must[*pb.Account](ann, &pb.GetAccount{}).Options.Ignored; len(got) != 1 || got[0] != "Bob" {
			t.Errorf("the ignore list is %.20q", got)
		}
	})
}

func TestAClientCannotSendWhatOnlyTheServerMay(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann := d.Enter("Ann")
		for _, forged := range []proto.Message{&pb.Credit{Gold: 1000}, &pb.Deliver{Mail: &pb.Mail{Gold: 1000}}} {
			if err := ann.Send(forged); err != nil {
				t.Fatal(err)
			}
		}
		d.Advance(time.Second)
		if gold := ann.Gold(); gold >= 1000 {
			t.Errorf("Ann has %d gold", gold)
		}
	})
}
