package tactus

import (
	"net/http"

	"github.com/tactus-go/tactus/internal/admin"
)

// AdminHandler returns the admin port's routes without its socket, for tests on virtual time.
func AdminHandler(s *Server) http.Handler { return admin.Handler(s.adminConfig()) }
