package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"syscall"

	"github.com/quic-go/quic-go"
)

// advice says what to check after a failure to connect, as a suffix for its message.
func advice(kind Kind, err error) string {
	var (
		dnsErr *net.DNSError
		netErr net.Error
		answer *statusError
	)
	timedOut := errors.As(err, &netErr) && netErr.Timeout()
	switch {
	case errors.Is(err, context.Canceled):
		return ""
	case errors.Is(err, errWrongCertificate):
		return " (a development certificate changes at each start, and weekly)"
	case isUntrusted(err):
		return " (check the server's certificate; for a development server, set CertificateHash)"
	case errors.As(err, &dnsErr):
		return " (check the host name)"
	case IsTurnedAway(err):
		return " (the server is shutting down or overloaded, or this address has too many connections)"
	case errors.As(err, &answer) && answer.status < http.StatusInternalServerError:
		return " (check that a Tactus server is at this address; if a proxy serves it under a path, give that path and then /tactus," +
			" as in https://game.example/games/one/tactus: any other path is ignored)"
	case kind == WebSocket && (timedOut || errors.Is(err, syscall.ECONNREFUSED)):
		return " (check that the server is running, and that its TCP port is open)"
	case timedOut:
		return " (check that the server is running, and that no firewall blocks its UDP port)"
	default:
		return " (check that a Tactus server is at this address)"
	}
}

// IsTurnedAway reports whether a dial failed because a running server refused it.
func IsTurnedAway(err error) bool {
	refusal, ok := errors.AsType[*quic.TransportError](err)
	return ok && refusal.ErrorCode == quic.ConnectionRefused
}

func isUntrusted(err error) bool {
	var verification *tls.CertificateVerificationError
	return errors.As(err, &verification) || errors.Is(err, errWrongCertificate)
}
