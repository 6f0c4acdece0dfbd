package wire

import (
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

// Control encodes a control message. Its strings must be valid UTF-8: see [Text].
func Control(c *wirepb.Control) []byte {
	message, err := proto.MarshalOptions{}.MarshalAppend([]byte{byte(KindControl)}, c)
	if err != nil {
		panic(err)
	}
	return message
}

// ParseControl decodes the body of a control message.
func ParseControl(body []byte) (*wirepb.Control, error) {
	c := new(wirepb.Control)
	_, _, err := Bounds{}.screen(c.ProtoReflect().Descriptor(), body)
	if err == nil {
		err = proto.Unmarshal(body, c)
	}
	if err != nil {
		return nil, Malformed("control message", err)
	}
	return c, nil
}

// Reply encodes the end of a request.
func Reply(request uint32, result Result) []byte {
	reply := &wirepb.Reply{Request: request, Error: Cause(result.Failure)}
	if result.Failure == nil {
		reply.Type, reply.Payload = uint32(result.Type), result.Payload
	}
	return Control(&wirepb.Control{Message: &wirepb.Control_Reply{Reply: reply}})
}

// Receipt encodes a count of the numbered frames received.
func Receipt(received uint64) []byte {
	return Control(&wirepb.Control{Message: &wirepb.Control_Receipt{Receipt: &wirepb.Receipt{Received: received}}})
}

// Cause converts an error for the wire. It keeps nil.
func Cause(e *session.Error) *wirepb.Cause {
	if e == nil {
		return nil
	}
	return &wirepb.Cause{Code: Text(string(e.Code)), Reason: Text(e.Reason)}
}

// Error is the inverse of [Cause].
func Error(c *wirepb.Cause) *session.Error {
	if c == nil {
		return nil
	}
	return &session.Error{Code: session.Code(c.GetCode()), Reason: c.GetReason()}
}
