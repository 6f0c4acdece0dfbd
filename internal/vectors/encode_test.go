package vectors

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/testpb"
)

var update = flag.Bool("update", false, "rewrite testdata/encoded.json")

func TestTheEncoderWritesTheBytes(t *testing.T) {
	var stories []story
	for _, script := range []struct {
		name string
		tell func(*recorder)
	}{
		{"the document's example", tellExample},
		{"every kind of field", tellEveryField},
		{"a change of owner", tellOwners},
		{"loss, reordering and skips", tellLoss},
		{"idle spells, teleports and angles", tellHolds},
		{"patches", tellPatches},
		{"options in nested messages, and groups", tellNested},
		{"runs of neighbours", tellRuns},
		{"numbers past 32 bits, without datagrams", tellBigNumbers},
	} {
		r := &recorder{t: t, source: replica.NewSource(64 << 10), now: time.Unix(1, 0), story: story{Name: script.name}}
		script.tell(r)
		stories = append(stories, r.story)
	}
	data, err := json.MarshalIndent(stories, "", "  ")
	check(t, err)
	if data = append(data, '\n'); *update {
		check(t, os.WriteFile("testdata/encoded.json", data, 0o644))
	}
	if string(data) != readFile(t, "testdata/encoded.json") {
		t.Error("the encoder no longer writes testdata/encoded.json: run this test with -update, and read the diff")
	}
}

func tellExample(r *recorder) {
	bodies := r.table("bodies", new(testpb.Body))
	r.join(true)
	ann, bob := &testpb.Body{X: 1.5, Hp: 100, Name: "Ann", Hand: "A"}, &testpb.Body{X: 1000, Y: 2000, Hp: 90, Name: "Bob", Hand: "K"}
	r.viewer.SetAvatar(bodies.Spawn(ann))
	other := bodies.Spawn(bob)
	r.tick(100, "two bodies enter")
	bob.X = 1010
	r.tick(101, "the other one moves")
	other.Despawn()
	r.tick(102, "it leaves")
}

func everything() *testpb.Everything {
	return &testpb.Everything{
		X: 33.3, Y: -77.7, Heading: 4, ExactFloat: 0.1, ExactDouble: 0.1,
		Signed: math.MinInt32, Zigzag: math.MinInt64, Big: math.MaxUint64, Narrow: math.MaxUint32, Wide: -1<<53 - 1,
		Flag: true, Color: testpb.Color_COLOR_BLUE, Text: "žluť 🎲", Blob: []byte{0, 255},
		Maybe: proto.Int32(0), Item: &testpb.Item{Name: "axe", Weight: 1<<53 + 1},
		Numbers: []int32{1, -1}, Items: []*testpb.Item{{}, {Name: "rope"}},
		Bag:    map[string]*testpb.Item{"a": {Weight: 1}, "b": {}},
		Choice: &testpb.Everything_Count{}, Hand: "ace", Cards: []string{"", "king"}, Plan: "secret",
	}
}

func tellEveryField(r *recorder) {
	things := r.table("things", new(testpb.Everything))
	r.join(true)
	thing := everything()
	things.Spawn(thing)
	r.tick(1, "it enters, quantized and without its hidden fields")

	thing.X, thing.Y, thing.ExactFloat, thing.ExactDouble = -500, 500, float32(math.Inf(-1)), math.NaN()
	thing.Item, thing.Numbers, thing.Bag = &testpb.Item{Weight: 2}, []int32{3}, map[string]*testpb.Item{"c": {}}
	thing.Choice = &testpb.Everything_Thing{Thing: &testpb.Item{}}
	r.tick(2, "ranges clamp; messages, lists and maps are replaced, not merged")

	thing.Choice = &testpb.Everything_Label{Label: "earlier"}
	r.tick(3, "a oneof moves to an earlier member")
	proto.Reset(thing)
	r.tick(4, "everything returns to zero")
}

func tellOwners(r *recorder) {
	things := r.table("things", new(testpb.Everything))
	r.join(true)
	e := things.Spawn(everything())
	r.viewer.SetAvatar(e)
	r.tick(1, "an avatar is exact, and has its owner's fields")
	r.viewer.Input = 7
	r.tick(2, "an applied input gives an avatar an entry without values")
	e.SetOwner(nil)
	things.Spawn(&testpb.Everything{X: 0.3}).SetOwner(&r.viewer)
	things.Spawn(&testpb.Everything{X: 0.3}).SetOwner(&r.viewer)
	r.tick(3, "it is replaced whole when given away; of two more, one is the avatar")
}

func tellLoss(r *recorder) {
	scores := r.table("scores", new(testpb.Score))
	r.join(true)
	first, second := &testpb.Score{Points: 1}, &testpb.Score{Points: 10}
	scores.Spawn(first)
	r.tick(1, "one enters")

	scores.Spawn(second)
	entering := r.capture(2)
	first.Points, second.Points = 2, 20
	r.deliver("a datagram overtakes the stream: one entry is skipped, so it is not acknowledged", r.capture(3)...)
	r.deliver("the stream catches up", entering...)

	first.Points = 3
	late := r.capture(4)
	first.Points = 1
	r.tick(5, "a datagram is missing, and the next one covers it")
	r.deliver("it comes late: acknowledged, but not applied", late...)
}

func tellHolds(r *recorder) {
	bodies := r.table("bodies", new(testpb.Body))
	r.join(true)
	body := &testpb.Body{X: 10, Heading: 3}
	e := bodies.Spawn(body)
	r.viewer.SetAvatar(e)
	r.tick(10, "it enters")

	body.X, body.Heading = 30, -3
	r.tick(12, "it moves, and turns through pi")
	r.draws(0, 10, 0, 3)
	r.draws(11, 20, 0, math.Pi)
	r.draws(13, 30, 0, -3)

	r.capture(38)
	body.X = 40
	r.tick(40, "it moves again after resting until tick 38")
	r.draws(37, 30, 0, -3)
	r.draws(39, 35, 0, -3)

	body.X = 1900
	e.Teleport()
	r.tick(42, "it teleports")
	r.draws(41.99, 40, 0, -3)
	r.draws(42, 1900, 0, -3)
}

func tellRuns(r *recorder) {
	table := r.table("scores", new(testpb.Score))
	r.join(true)
	scores := make([]testpb.Score, 20)
	for i := range scores {
		table.Spawn(&scores[i])
	}
	r.tick(1, "twenty enter: one with a head of its own, the longest run, and the shortest")
	for _, i := range []int{0, 1, 3, 4, 5, 6} {
		scores[i].Points = uint32(i + 1)
	}
	r.tick(2, "one neighbour is no run, and a gap in the ids ends one")
}

func tellBigNumbers(r *recorder) {
	scores, notes := r.table("scores", new(testpb.Score)), r.table("notes", new(testpb.Note))
	r.join(false)
	note, score := &testpb.Note{Number: 1}, &testpb.Score{Points: math.MaxUint32}
	notes.Spawn(note)
	scores.Spawn(score)
	r.viewer.Input = 1<<53 - 1
	r.tick(1<<32-1, "the second entry's id is lower, so its head takes 36 bits")
	note.Number, score.Points = 2, 0
	r.tick(1<<44, "an age takes 44 bits")
}
