package mail_test

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/cmd/demo/demotest"
	"github.com/tactus-go/tactus/cmd/demo/mail"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
)

// The players stay out of town, where a coin could change their 20 gold.

func letter(to string, gold int64) *pb.SendMail {
	return &pb.SendMail{To: to, Subject: "Hello", Body: "A line.", Gold: gold}
}

func letters(p *demotest.Player) []*pb.Mail {
	return demotest.Must[*pb.Mailbox](p, &pb.ListMail{}).Letters
}

func fill(d demotest.Demo, from *demotest.Player, to string, count int) {
	for range count {
		demotest.Must[*pb.Done](from, letter(to, 0))
		d.Advance(2 * time.Second) // the rate limit
	}
	d.Settle()
}

func TestALetterWaitsForAnOfflinePlayerThroughACrash(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		d.Login("Zoë").Close()
		const subject, body = `<b>"Hi"</b> 🎁`, "Привет,\r\n\r\n\t'; DROP TABLE x; \x1b\x00 世界"
		ann := d.Login("Ann")
		demotest.Must[*pb.Done](ann, &pb.SendMail{To: " ZOE\u0308 ", Subject: subject, Body: body, Gold: 20})
		want := &pb.Mail{Id: 1, From: "Ann", Subject: subject, Body: strings.ReplaceAll(body, "\r", ""), Gold: 20, SentAt: time.Now().Unix()}
		d.Restart(ann)

		zoe := d.Login("Zoë")
		if got := letters(zoe); len(got) != 1 || !proto.Equal(got[0], want) {
			t.Errorf("got %v, want %v", got, want)
		}
		if ann.Gold() != 0 || zoe.Gold() != 40 {
			t.Errorf("Ann has %d gold, and Zoë %d", ann.Gold(), zoe.Gold())
		}
	})
}

func TestOnlyTheRecipientIsToldOfALetterAndCanReadOrDeleteIt(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob, cy := d.Login("Ann"), d.Login("Bob"), d.Login("Cy")
		fill(d, ann, "Bob", 2)
		for _, other := range []*demotest.Player{ann, cy} {
			seen := len(demotest.Must[*pb.Mailbox](other, &pb.ReadMail{Id: 2}).Letters) + len(tactustest.Received[*pb.Mail](other.Player))
			if demotest.Must[*pb.Mailbox](other, &pb.DeleteMail{Id: 1}); seen > 0 {
				t.Errorf("%s saw %d letters", other.Identity().Name, seen)
			}
		}
		if notices := tactustest.Received[*pb.Mail](bob.Player); len(notices) != 2 {
			t.Errorf("Bob was told of %v", notices)
		}
		if got := demotest.Must[*pb.Mailbox](bob, &pb.ReadMail{Id: 1}).Letters; len(got) != 2 || !got[0].Read || got[1].Read {
			t.Errorf("after reading the first: %v", got)
		}
		if got := demotest.Must[*pb.Mailbox](bob, &pb.DeleteMail{Id: 1}).Letters; len(got) != 1 || got[0].Id != 2 {
			t.Errorf("after deleting the first: %v", got)
		}
	})
}

func TestBadLettersAreRefusedAndCostNothing(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Login("Ann"), d.Login("Bob")
		for draft, want := range map[*pb.SendMail]string{
			letter("Zed", 1): "Nobody has that name", letter(" ", 1): "name is empty",
			letter("Bob", 21): "only 20 gold", letter("Bob", math.MaxInt64): "only 20 gold",
			letter("Bob", -1): "negative", letter("Bob", math.MinInt64): "negative",
			{To: "Bob", Body: "x", Gold: 1}:                            "subject is empty",
			{To: "Bob", Subject: "x", Body: "\r\n"}:                    "letter is empty",
			{To: "Bob", Subject: strings.Repeat("é", 61), Body: "x"}:   "the limit is 60",
			{To: "Bob", Subject: "x", Body: strings.Repeat("🙂", 2001)}: "the limit is 2000",
		} {
			ann.Refused(draft, want)
		}
		if d.Settle(); ann.Gold() != 20 || bob.Gold() != 20 || len(letters(bob)) != 0 {
			t.Errorf("Ann has %d gold, and Bob %d and %v", ann.Gold(), bob.Gold(), letters(bob))
		}
	})
}

func TestAFullMailboxRefusesUntilALetterIsDeleted(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Login("Ann"), d.Login("Bob")
		fill(d, ann, "Bob", mail.Capacity)
		ann.Refused(letter("bob", 5), "Bob’s mailbox is full")
		demotest.Must[*pb.Mailbox](bob, &pb.DeleteMail{Id: 1})
		demotest.Must[*pb.Done](ann, letter("Bob", 3))
		if d.Settle(); ann.Gold() != 17 || bob.Gold() != 23 {
			t.Errorf("Ann has %d gold, and Bob %d", ann.Gold(), bob.Gold())
		}
	})
}

// slowStore takes its time over each save, which leaves room for a race or a crash.
type slowStore struct{ store.Store }

const saveTime = 10 * time.Millisecond

func (s slowStore) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	defer time.Sleep(saveTime)
	return s.Store.Save(ctx, name, epoch, record)
}

func withSlowStore(t *testing.T, test func(*testing.T, demotest.Demo)) {
	t.Helper()
	config := demotest.Config()
	config.Server.Store = slowStore{config.Server.Store}
	demotest.RunWith(t, config, test)
}

func TestALetterThatLosesTheRaceForTheLastPlaceBringsItsGoldBack(t *testing.T) {
	withSlowStore(t, func(t *testing.T, d demotest.Demo) {
		ann, bob, cy := d.Login("Ann"), d.Login("Bob"), d.Login("Cy")
		fill(d, ann, "Cy", mail.Capacity-1)
		d.Advance(time.Second)
		_, _ = ann.Send(letter("Cy", 5)), bob.Send(letter("Cy", 5))
		d.Advance(time.Second)

		winner, loser := ann, bob
		if letters(cy)[mail.Capacity-1].From == "Bob" {
			winner, loser = bob, ann
		}
		loser.UntilNotice("came back. Cy’s mailbox is full")
		if winner.Gold() != 15 || loser.Gold() != 20 || cy.Gold() != 25 {
			t.Errorf("the senders have %d and %d gold, and Cy %d", winner.Gold(), loser.Gold(), cy.Gold())
		}
	})
}

func TestACrashAtAnyStepOfALetterNeitherLosesNorMakesGold(t *testing.T) {
	withSlowStore(t, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Login("Ann"), d.Login("Bob")
		for step := range 8 {
			_ = ann.Send(letter("Bob", 1))
			d.Advance(time.Duration(step) * saveTime * 3 / 4)
			d.Restart(ann, bob)
			d.Advance(time.Second)
			if arrived := int64(len(letters(bob))); ann.Gold() != 20-arrived || bob.Gold() != 20+arrived || arrived < int64(step) {
				t.Fatalf("at step %d, with %d letters, Ann has %d gold and Bob %d", step, arrived, ann.Gold(), bob.Gold())
			}
		}
	})
}

func TestANewPlayersMailboxIsOpenFromTheFirstInstant(t *testing.T) {
	withSlowStore(t, func(t *testing.T, d demotest.Demo) {
		ann := d.Login("Ann")
		demotest.Must[*pb.Done](ann, letter("Ann", 20))
		if d.Advance(time.Second); ann.Gold() != 20 || len(letters(ann)) != 1 {
			t.Errorf("Ann has %d gold, and %v", ann.Gold(), letters(ann))
		}
	})
}

func TestAFloodOfLettersIsRefused(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann := d.Login("Ann")
		for range 10 {
			demotest.Must[*pb.Done](ann, letter("Ann", 0))
		}
		_, err := tactustest.Request[*pb.Done](ann.Player, letter("Ann", 0))
		demotest.Refused(t, err, "too fast")
	})
}
