package client

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// State returns a copy of everything that the client holds of its world now, by
// table and id, without waiting for Update. It is for tools and tests, and fails
// if a table's type is not linked into the program.
func (c *Client) State() (map[string]map[ID]proto.Message, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := map[string]map[ID]proto.Message{}
	if c.view == nil {
		return state, nil
	}
	for _, t := range c.view.Tables {
		messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(t.Type))
		if err != nil {
			return nil, fmt.Errorf("table %q holds %s: %w", t.Name, t.Type, err)
		}
		state[t.Name] = make(map[ID]proto.Message, len(t.Entities))
		for _, e := range t.Entities {
			m := messageType.New().Interface()
			if err := e.Read(m); err != nil {
				return nil, err
			}
			state[t.Name][e.ID] = m
		}
	}
	return state, nil
}
