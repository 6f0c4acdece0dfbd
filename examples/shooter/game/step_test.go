package game

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/examples/shooter/pb"
	"github.com/tactus-go/tactus/predict"
	"github.com/tactus-go/tactus/tactustest"
)

var update = flag.Bool("update", false, "rewrite the vectors that web/test holds the TypeScript step to")

// trial plays at random, with the stick held for long enough to run along walls.
func trial(seed uint64, x, y float32, driving bool) tactustest.Trial[*pb.Input] {
	random := rand.New(rand.NewPCG(seed, 0))
	inventory := []*pb.Stack{{Item: pb.Item_ITEM_ROCKET, Count: 2}, {Item: pb.Item_ITEM_MEDKIT, Count: 1}}
	owned := map[string][]proto.Message{"soldiers": {&pb.Soldier{At: &pb.Vec{X: x, Y: y}, Alive: true, Health: 50, Inventory: inventory}}}
	if driving {
		owned["buggies"] = []proto.Message{&pb.Buggy{At: &pb.Vec{X: x, Y: y}}}
	}
	var inputs []*pb.Input
	for range 4 {
		dx, dy := float32(random.IntN(3)-1), random.Float32()*2-1
		for range 35 {
			inputs = append(inputs, &pb.Input{
				MoveX: dx, MoveY: dy, Aim: random.Float32()*6 - 3,
				Fire: dx > 0, Dash: random.IntN(20) == 0, Rocket: random.IntN(20) == 0, Heal: random.IntN(50) == 0,
			})
		}
	}
	return tactustest.Trial[*pb.Input]{Owned: owned, Inputs: inputs}
}

func TestTheVectorsAreOfThisStep(t *testing.T) {
	folder, balance := t.TempDir(), DefaultBalance()
	if *update {
		folder = "testdata"
	}
	tactustest.WriteVectors(t, filepath.Join(folder, "step.json"), func(s *predict.Step, in *pb.Input) { Step(balance, s, in) },
		trial(1, 250, 460, false), trial(2, 880, 540, false), trial(3, 120, 140, false), trial(4, 400, 592, true), trial(5, 860, 576, true))
	text, _ := json.Marshal(balance)
	if err := os.WriteFile(filepath.Join(folder, "balance.json"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"step.json", "balance.json"} {
		written, _ := os.ReadFile(filepath.Join(folder, name))
		if kept, _ := os.ReadFile(filepath.Join("testdata", name)); !bytes.Equal(written, kept) {
			t.Errorf("testdata/%s is out of date: run this test with -update, and change web/src/step.ts to match", name)
		}
	}
}
