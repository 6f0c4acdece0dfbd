package motion

import (
	"encoding/json"
	"math"
	"os"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tactus-go/tactus/cmd/demo/pb"
)

// vectors is testdata/steps.json, which the page's tests read too. Its messages are in protobuf's JSON.
type vectors struct {
	Layout    json.RawMessage
	InputRate int
	Cases     []struct {
		Name                    string
		Before, Controls, After json.RawMessage
		Inputs                  int
	}
}

func decode[T proto.Message](t *testing.T, text []byte, message T) T {
	t.Helper()
	if err := protojson.Unmarshal(text, message); err != nil {
		t.Fatal(err)
	}
	return message
}

func TestStepPassesTheSharedVectorsExactly(t *testing.T) {
	var v vectors
	text, err := os.ReadFile("testdata/steps.json")
	if err == nil {
		err = json.Unmarshal(text, &v)
	}
	if err != nil || len(v.Cases) == 0 {
		t.Fatalf("read %d cases: %v", len(v.Cases), err)
	}
	layout := decode(t, v.Layout, &pb.Layout{})
	for _, c := range v.Cases {
		t.Run(c.Name, func(t *testing.T) {
			body, controls := decode(t, c.Before, &pb.Body{}), decode(t, c.Controls, &pb.Controls{})
			for range c.Inputs {
				Step(layout, body, controls, time.Second/time.Duration(v.InputRate))
			}
			if want := decode(t, c.After, &pb.Body{}); !proto.Equal(body, want) {
				t.Errorf("got  %v\nwant %v", body, want)
			}
		})
	}
}

func TestNoInputTakesABodyTooFarOrOffTheFloor(t *testing.T) {
	layout := &pb.Layout{Size: Size, Pillars: []*pb.Pillar{{X: 100, Y: 100, Radius: 40}, {X: 1000, Y: 1000, Radius: 90}, {X: 1200, Y: 1000, Radius: 62}}}
	wild := rapid.OneOf(rapid.Float32(), rapid.SampledFrom([]float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}))
	const period, slack = time.Second / 60, 1e-9

	rapid.Check(t, func(t *rapid.T) {
		spot := rapid.Float64Range(0, Size)
		body := &pb.Body{X: spot.Draw(t, "x"), Y: spot.Draw(t, "y"), Health: 1}
		collide(layout, body)
		if body.X == body.Y && (body.X == 100 || body.X == 1000) || body.X == 1200 && body.Y == 1000 {
			t.Skip("the very middle of a pillar has no way out that is nearer than another")
		}
		controls := &pb.Controls{Dx: wild.Draw(t, "dx"), Dy: wild.Draw(t, "dy"), Aim: wild.Draw(t, "aim")}
		for range 100 {
			x, y := body.X, body.Y
			Step(layout, body, controls, period)
			// Sliding round a pillar can add a hair to the stride.
			near := length(body.X-x, body.Y-y) <= 1.01*speed*period.Seconds()
			inside := min(body.X, body.Y, Size-body.X, Size-body.Y) >= Radius
			if sane := near && inside && math.Abs(body.Aim) <= 2*math.Pi; !sane {
				t.Fatalf("went from %v, %v to %v", x, y, body)
			}
			for _, p := range layout.Pillars {
				if length(body.X-p.X, body.Y-p.Y) < p.Radius+Radius-slack {
					t.Fatalf("%v is inside %v", body, p)
				}
			}
		}
	})
}
