package bots

import (
	"math/rand/v2"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/cmd/demo/mission"
	"github.com/tactus-go/tactus/cmd/demo/pb"
)

const (
	// Of every squad bots, the first recruits the next mates for its missions. The last stays free for people to invite.
	squad, mates = 4, 2
	recruitTime  = 4 * time.Second
	// talkInterval is the average time between two lines from the whole crowd, whatever its size.
	talkInterval = 12 * time.Second
)

// send does not wait for an answer: a change to the party comes as a packet too, and a refusal changes no plan.
func (b *bot) send(request proto.Message) { _ = b.client.Send(request) }

func (b *bot) isBot(name string) bool { return strings.HasPrefix(name, b.config.Name+" ") }

func (b *bot) follows() bool {
	return len(b.party.GetMembers()) > 0 && b.party.Members[0].Id != b.client.Identity().ID
}

func (b *bot) rest() { b.recruiting, b.setOutAt = false, within(10*time.Second, 40*time.Second) }

// organize accepts any invitation. A bot's own party lasts for one mission.
func (b *bot) organize() {
	members, invitations := b.party.GetMembers(), b.party.GetInvitations()
	switch {
	case len(members) == 0 && len(invitations) > 0:
		b.send(&pb.Respond{FromId: invitations[0].FromId, Accept: true})
		if !b.isBot(invitations[0].From) {
			b.say(pb.Channel_CHANNEL_PARTY, "Count me in.", "Lead the way!", "Ready when you are.")
		}
	case b.follows():
		b.rest()
	case len(members) > 0 && !b.recruiting:
		b.send(&pb.LeaveParty{})
	case b.number%squad != 1 || time.Now().Before(b.setOutAt):
	case !b.recruiting:
		b.recruiting, b.setOutAt = true, time.Now().Add(recruitTime)
		for mate := b.number + 1; mate <= min(b.number+mates, b.config.Count); mate++ {
			b.send(&pb.Invite{Name: b.config.nameOf(mate)})
		}
	default:
		missions := mission.Catalogue() // the larger the party, the harder it dares
		b.send(&pb.StartMission{Id: missions[rand.IntN(min(max(len(members), 1), len(missions)))].Id})
		b.setOutAt = time.Now().Add(recruitTime)
	}
}

func (b *bot) pauseTalk() {
	b.talkAt = within(time.Second, 2*talkInterval*time.Duration(b.config.Count))
}

func (b *bot) talk() {
	if time.Now().Before(b.talkAt) {
		return
	}
	b.pauseTalk()
	if rand.IntN(4) == 0 {
		b.say(pb.Channel_CHANNEL_GLOBAL, "Good day, everyone!", "Has anyone won the siege alone?", "The drones are out in force today.",
			"こんにちは！", "Saving up for nothing in particular.", "Invite a bot: we never say no.")
		return
	}
	b.say(pb.Channel_CHANNEL_MAP, "Lovely weather for it ☀️", "Who keeps dropping these coins?", "Meet you at the fountain.",
		"I walked into that tree again.", "The baker knows more than she lets on.", "Anyone for a drone hunt?",
		"Try the corners: nobody looks there.", "¡Hola! Nice town.", "One more mission, and then a rest.", "Do these houses have doors?")
}

// hear answers a person's whisper. Two bots would never stop.
func (b *bot) hear(line *pb.Line) {
	const answer = "I am only a bot, but invite me and I will come along."
	if line.Channel == pb.Channel_CHANNEL_WHISPER && !b.isBot(line.From) {
		b.send(&pb.Say{Channel: line.Channel, To: line.From, Text: answer})
	}
}

func (b *bot) say(channel pb.Channel, choices ...string) {
	b.send(&pb.Say{Channel: channel, Text: choices[rand.IntN(len(choices))]})
}
