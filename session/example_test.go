package session_test

import (
	"errors"
	"fmt"

	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// A program acts on an error's code, and shows the player its reason.
func ExampleError() {
	err := fmt.Errorf("join the arena: %w", world.Refuse("The match has begun"))
	if cause, ok := errors.AsType[*session.Error](err); ok && cause.Code == session.Refused {
		fmt.Println(cause.Reason)
	}
	// Output: The match has begun
}
