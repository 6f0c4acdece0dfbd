package actors

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"unicode/utf8"

	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	maxNameLength     = 64
	maxIDSize         = 256
	minGuestKeyLength = 16
	// minTokenSize is the shortest token that is a secret. To hide a shorter one would only garble messages.
	minTokenSize = 4
)

var (
	errNoHello      = wire.Malformed("handshake", errors.New("the first frame must be a hello"))
	errSecondHello  = wire.Malformed("handshake", errors.New("the client said hello twice"))
	errLongName     = &session.Error{Code: session.OverLimit, Reason: fmt.Sprintf("Name too long: the limit is %d characters", maxNameLength)}
	errWeakGuestKey = &session.Error{Code: session.BadToken, Reason: fmt.Sprintf("A guest key needs at least %d characters", minGuestKeyLength)}
	errSlowLogin    = &session.Error{Code: session.Timeout, Reason: "Logging in took too long"}
)

// greet checks a hello, and waits until a session has taken the connection, or it is closing.
func (c *connection) greet(hello *wirepb.Hello) error {
	c.handshake.Stop()
	c.place.Heard()
	a := &attach{connection: c, identity: session.Identity{ID: hello.GetResume().GetPlayerId()}, resume: hello.GetResume()}
	switch {
	case hello == nil:
		return errNoHello
	case hello.GetVersion() != wire.Version:
		return wire.WrongVersion(hello.GetVersion(), wire.Version)
	}
	ticket, err := c.node.checkTicket(hello.GetTicket())
	switch {
	case err != nil || a.resume != nil:
	case ticket.GetLogin() != nil:
		a.identity = post.IdentityOf(ticket.GetLogin())
	default:
		a.identity, err = c.login(hello)
	}
	if err != nil {
		return err
	}
	c.node.send(c.node.directory, a)
	select {
	case <-c.bound:
	case <-c.Closing():
	}
	return nil
}

func (c *connection) login(hello *wirepb.Hello) (session.Identity, error) {
	name, key := trim(hello.GetName()), cmp.Or(trim(hello.GetGuestKey()), rand.Text())
	if utf8.RuneCountInString(name) > maxNameLength {
		return session.Identity{}, errLongName
	}
	if len(key) < minGuestKeyLength {
		return session.Identity{}, errWeakGuestKey
	}
	// Others see the id, and cannot work out the key from it.
	hash := sha256.Sum256([]byte(key))
	guest := session.Identity{ID: session.GuestPrefix + hex.EncodeToString(hash[:16]), Name: name}
	if c.node.config.Authenticate == nil {
		return checkIdentity(guest)
	}

	if hello.GetTakesWait() {
		wait := &wirepb.Wait{Milliseconds: uint64(c.node.config.Limits.LoginTimeout.Milliseconds())}
		c.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Wait{Wait: wait}}))
	}
	login := session.Login{Token: hello.GetToken(), Guest: guest, Addr: c.addr}
	identity, err := c.authenticate(login)
	if refusal := fault.Refusal(err); refusal != nil {
		return session.Identity{}, &session.Error{Code: refusal.Code, Reason: hide(login.Token, refusal.Reason)} // it is logged too
	}
	if err == nil {
		identity, err = checkIdentity(identity)
	}
	if err != nil {
		c.node.report(slog.LevelError, "the authenticator failed", "", withoutToken(err, login.Token))
		return session.Identity{}, fault.ErrInternal
	}
	return identity, nil
}

// trim removes what a saved or pasted text picks up.
func trim(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")) }

// authenticate calls the hook, and gives up at its deadline whether or not the hook does.
func (c *connection) authenticate(login session.Login) (session.Identity, error) {
	ctx, cancel := context.WithTimeout(context.Background(), c.node.config.Limits.LoginTimeout)
	defer cancel()
	var identity session.Identity
	done := make(chan error, 1)
	go func() {
		done <- fault.Try(func() (err error) {
			identity, err = c.node.config.Authenticate(ctx, login)
			return err
		})
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return identity, err
		}
	case <-ctx.Done():
	case <-c.Closing():
		return session.Identity{}, c.Cause()
	}
	c.node.report(slog.LevelWarn, "the authenticator missed its deadline", "", nil, "timeout", c.node.config.Limits.LoginTimeout)
	return session.Identity{}, errSlowLogin
}

// checkIdentity returns a copy of an identity that is fit to be saved.
func checkIdentity(given session.Identity) (session.Identity, error) {
	if given.ID == "" || len(given.ID) > maxIDSize || !utf8.ValidString(given.ID) || strings.ContainsRune(given.ID, 0) {
		return session.Identity{}, fmt.Errorf("an identity's ID must be 1 to %d bytes of text", maxIDSize)
	}
	identity := session.Identity{ID: given.ID, Name: cmp.Or(wire.Text(given.Name), "Guest")}
	if len(given.Attributes) > 0 {
		identity.Attributes = map[string]string{}
	}
	for name, value := range given.Attributes {
		identity.Attributes[wire.Text(name)] = wire.Text(value)
	}
	return identity, nil
}

// withoutToken keeps a token out of the log, even if the authenticator put it in its error.
func withoutToken(err error, token string) error {
	if p, ok := errors.AsType[*fault.PanicError](err); ok {
		return &fault.PanicError{Value: hide(token, fmt.Sprint(p.Value)), Stack: p.Stack}
	}
	return errors.New(hide(token, fmt.Sprint(err))) // unlike Error, Sprint survives a nil pointer
}

// hide replaces a token in a text, also where it has been trimmed or has lost a prefix such as "Bearer".
func hide(token, text string) string {
	token = trim(token)
	for _, form := range []string{token, token[strings.LastIndexByte(token, ' ')+1:]} {
		if len(form) >= minTokenSize {
			text = strings.ReplaceAll(text, form, "[token]")
		}
	}
	return text
}
