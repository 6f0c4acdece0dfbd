package predict_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/predict"
	"github.com/tactus-go/tactus/tactustest"
)

const (
	runners = predict.Owned[*pb.Piece]("runners")
	rockets = predict.Owned[*pb.Piece]("rockets")
)

func step(s *predict.Step, in *pb.Controls) {
	me, seconds := runners.Mine(s), s.Period().Seconds()
	walk(me, in, seconds)
	for id, rocket := range rockets.All(s) {
		if !fly(rocket, seconds) {
			rockets.Despawn(s, id)
		}
	}
	if in.Fire {
		rockets.Spawn(s, &pb.Piece{X: me.X})
	}
}

func walk(me *pb.Piece, in *pb.Controls, seconds float64) { me.X += in.Dx * float32(60*seconds) }

func fly(rocket *pb.Piece, seconds float64) (flying bool) {
	rocket.X += float32(600 * seconds)
	return rocket.X < 20
}

func TestAStepSpawnsAndDespawns(t *testing.T) {
	t.Chdir(t.TempDir())
	tactustest.WriteVectors(t, "testdata/step.json", step, tactustest.Trial[*pb.Controls]{
		Owned:  map[string][]proto.Message{"runners": {&pb.Piece{X: 5}}},
		Inputs: []*pb.Controls{{Dx: 1}, {Fire: true}, {}, {}},
	})
	text, err := os.ReadFile("testdata/step.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors struct {
		Trials []struct {
			Steps []struct{ After []json.RawMessage }
		}
	}
	if err := json.Unmarshal(text, &vectors); err != nil {
		t.Fatal(err)
	}
	var owned []int
	for _, s := range vectors.Trials[0].Steps {
		owned = append(owned, len(s.After))
	}
	if want := []int{1, 2, 2, 1}; !slices.Equal(owned, want) {
		t.Errorf("after each input the player owns %v entities, want %v", owned, want)
	}
}
