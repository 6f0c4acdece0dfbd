package realm

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/tactus-go/tactus/world"
)

const (
	maxNameLength = 20
	maxIDSize     = 256 // bytes, as in session.Identity
)

// Name reads a name as someone typed it. It returns the name for display, and the
// player's id, which is the same whatever the letter case, spaces and normal form.
func Name(typed string) (name, id string, err error) {
	if name, err = Line("The name", typed, maxNameLength); err != nil {
		return "", "", err
	}
	if strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
		return "", "", world.Refuse("A name cannot hold control characters")
	}
	// Without what cannot be seen, so that no name passes for another.
	id = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) || r == '\u2800' {
			return -1
		}
		return r
	}, name)
	id = strings.Join(strings.Fields(norm.NFKC.String(cases.Fold().String(norm.NFKC.String(id)))), " ")
	switch {
	case id == "":
		return "", "", world.Refuse("The name is empty")
	case len(id) > maxIDSize: // one ligature can stand for a whole phrase
		return "", "", world.Refuse("The name is too long")
	}
	return name, id, nil
}

// Line is [Text] for a single line: each run of white space becomes one space.
func Line(what, typed string, limit int) (string, error) {
	return Text(what, strings.Join(strings.Fields(typed), " "), limit)
}

// Text tidies what a player wrote, and refuses it if it is empty or too long. What names it for the player.
func Text(what, typed string, limit int) (string, error) {
	text := strings.TrimSpace(norm.NFC.String(strings.NewReplacer("\r\n", "\n", "\ufeff", "").Replace(typed)))
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return "", world.Refuse(what + " is empty")
	case length > limit:
		return "", world.Refuse(fmt.Sprintf("%s is too long: %d characters, and the limit is %d", what, length, limit))
	}
	return text, nil
}
