package client

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/step"
	"github.com/tactus-go/tactus/predict"
)

// Predict makes each entity that the player owns in a table answer its inputs at once, as
// drawn by [Table.AllSmooth]. Step must do to the entity what the server does with
// one input. When the server disagrees, the difference is faded out.
func Predict[T, Input proto.Message](t *Table[T], step func(entity T, input Input, period time.Duration)) {
	t.client.predictor.use(t.stage.of)
	t.client.predictor.set(t.name, typed(func(s *predict.Step, input Input) {
		for _, entity := range predict.Owned[T](t.name).All(s) {
			step(entity, input, s.Period())
		}
	}))
}

// PredictStep is [Predict] for a step that works on all that the player owns, and may spawn and despawn.
// It is the function that the world runs for each input. Declare each table that it uses with [NewTable].
func PredictStep[Input proto.Message](c *Client, step func(s *predict.Step, input Input)) {
	c.predictor.set("", typed(step))
}

func typed[Input proto.Message](run func(*predict.Step, Input)) func(*step.Step, proto.Message) {
	return func(s *step.Step, m proto.Message) {
		if input, ok := m.(Input); ok {
			run((*predict.Step)(s), input)
		}
	}
}

// rule is one of the game's steps.
type rule struct {
	table string // empty for PredictStep's
	run   func(*step.Step, proto.Message)
}

func (p *predictor) set(table string, run func(*step.Step, proto.Message)) {
	p.rules = append(slices.DeleteFunc(p.rules, func(r rule) bool { return r.table == table }), rule{table, run})
}
