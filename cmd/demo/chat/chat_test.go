package chat_test

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/cmd/demo/demotest"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/tactustest"
)

const (
	onMap   = pb.Channel_CHANNEL_MAP
	party   = pb.Channel_CHANNEL_PARTY
	global  = pb.Channel_CHANNEL_GLOBAL
	whisper = pb.Channel_CHANNEL_WHISPER
)

func heard(p *demotest.Player) string {
	var texts []string
	for _, line := range tactustest.Received[*pb.Line](p.Player) {
		texts = append(texts, line.Text)
	}
	return strings.Join(texts, "|")
}

func say(d demotest.Demo, p *demotest.Player, line *pb.Say) {
	demotest.Must[*pb.Done](p, line)
	d.Advance(60 * time.Millisecond)
}

func TestEachChannelReachesItsListenersAndNobodyElse(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob, cy, dee := d.Enter("Ann"), d.Enter("Bob"), d.Enter("Cy"), d.Login("Dee")
		dee.Go(d.Open(realm.Town, nil))
		d.Party(ann, bob)
		d.Party(d.Enter("Eve"), d.Enter("Fay"))
		say(d, ann, &pb.Say{Channel: onMap, Text: "map"})
		say(d, ann, &pb.Say{Channel: party, Text: "party", To: "Cy"})
		say(d, ann, &pb.Say{Channel: global, Text: "global"})
		say(d, ann, &pb.Say{Channel: whisper, Text: "whisper", To: " DEE "})
		for p, want := range map[*demotest.Player]string{
			ann: "map|party|global|whisper", bob: "map|party|global", cy: "map|global", dee: "global|whisper",
		} {
			if got := heard(p); got != want {
				t.Fatalf("%s heard %q, want %q", p.Identity().Name, got, want)
			}
		}
		want := &pb.Line{Channel: whisper, Text: "whisper", FromId: "ann", From: "Ann", To: "Dee"}
		if got := tactustest.Received[*pb.Line](dee.Player)[1]; !proto.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestPartyChatIsClosedToTheInvitedTheKickedAndOtherParties(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob, kicked, invited, rival := d.Enter("Ann"), d.Enter("Bob"), d.Enter("Cy"), d.Enter("Dee"), d.Enter("Eve")
		d.Party(ann, bob, kicked)
		d.Party(rival, d.Enter("Fay"))
		demotest.Must[*pb.Party](ann, &pb.KickMember{Id: "cy"})
		demotest.Must[*pb.Party](ann, &pb.Invite{Name: "Dee"})
		say(d, bob, &pb.Say{Channel: party, Text: "secret"})
		kicked.Refused(&pb.Say{Channel: party, Text: "hey"}, "not in a party")
		if others := heard(kicked) + heard(invited) + heard(rival); heard(ann) != "secret" || others != "" {
			t.Errorf("Ann heard %q, and the others %q", heard(ann), others)
		}
	})
}

func TestChatFollowsAPlayerIntoAMissionAndThroughACrash(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Enter("Ann"), d.Enter("Bob")
		demotest.Must[*pb.Party](ann, &pb.StartMission{Id: "survey"})
		d.UntilIn(realm.Mission, ann)
		say(d, ann, &pb.Say{Channel: onMap, Text: "alone"})
		d.Advance(6 * time.Second) // past a checkpoint
		d.Restart(ann, bob)
		say(d, bob, &pb.Say{Channel: global, Text: "back"})
		if heard(ann) != "alone|back" || heard(bob) != "back" {
			t.Errorf("Ann heard %q, and Bob %q", heard(ann), heard(bob))
		}
	})
}

func TestTextStaysText(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, longest := d.Enter("Ann"), strings.Repeat("🙂", 300)
		for _, text := range []string{"<img src=x> \"'`%s\x1b[2J\x00", "مرحبا 你好 👨‍👩‍👧", longest, " two\r\nlines "} {
			say(d, ann, &pb.Say{Channel: onMap, Text: text})
		}
		d.Settle()
		if got, want := heard(ann), "<img src=x> \"'`%s\x1b[2J\x00|مرحبا 你好 👨‍👩‍👧|"+longest+"|two lines"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestBadLinesAreRefusedWithTheCause(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann := d.Enter("Ann")
		d.Enter("Bob").Close()
		for line, want := range map[*pb.Say]string{
			{Channel: onMap, Text: " \n"}:                    "empty",
			{Channel: onMap, Text: strings.Repeat("x", 301)}: "the limit is 300",
			{Text: "hi"}:                              "no such channel",
			{Channel: whisper, Text: "hi"}:            "name is empty",
			{Channel: whisper, Text: "hi", To: "Zed"}: "Nobody called Zed is online",
			{Channel: whisper, Text: "hi", To: "Bob"}: "Nobody called Bob is online",
			{Channel: whisper, Text: "hi", To: "aNN"}: "yourself",
		} {
			ann.Refused(line, want)
		}
		d.Login("Cy").Refused(&pb.Say{Channel: onMap, Text: "hi"}, "no map")
		if d.Settle(); heard(ann) != "" {
			t.Errorf("Ann heard %q", heard(ann))
		}
	})
}

func TestAFloodIsCutToOneLineASecond(t *testing.T) {
	demotest.Run(t, func(t *testing.T, d demotest.Demo) {
		ann, bob := d.Enter("Ann"), d.Enter("Bob")
		line := &pb.Say{Channel: global, Text: "a"}
		for range 5 {
			say(d, ann, line)
		}
		ann.Refused(&pb.Say{Channel: onMap, Text: "x"}, "too fast")
		say(d, bob, &pb.Say{Channel: global, Text: "b"})
		d.Advance(time.Second)
		say(d, ann, line)
		ann.Refused(line, "too fast")
		d.Settle()
		if got := heard(bob); got != "a|a|a|a|a|b|a" {
			t.Errorf("Bob heard %q", got)
		}
	})
}
