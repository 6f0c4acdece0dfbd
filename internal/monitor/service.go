package monitor

import (
	"log/slog"
	"time"

	"github.com/tactus-go/tactus/internal/post"
)

// Service watches one service's deliveries. Only Stack may be called from another goroutine.
type Service struct {
	monitor *Monitor
	address post.Address
	backlog func() int
	dog     watchdog
}

// WatchService allows for the time that a handler may take. Any goroutine may call the functions, which must not block. Close must follow.
func (m *Monitor) WatchService(address post.Address, log *slog.Logger, timeout time.Duration, backlog func() int, onStuck func(bool)) *Service {
	s := &Service{monitor: m, address: address, backlog: backlog}
	s.dog.init(&m.stacks, log, serviceLabel, address, timeout)
	s.dog.onStuck = onStuck
	m.services.Store(s, nil)
	return s
}

// Begin names the delivery that begins. End must follow.
func (s *Service) Begin(in string) {
	s.dog.label()
	s.dog.watch(in)
}

// Renew gives the delivery under way its time afresh, for another handler.
func (s *Service) Renew() {
	s.dog.release()
	s.dog.watch(s.dog.in) // only this goroutine writes it
}

// End follows a delivery.
func (s *Service) End() { s.dog.release() }

// Handled notes how long a player's packet took.
func (s *Service) Handled(packet string, took time.Duration) {
	s.monitor.timeHandler(s.address.Kind, packet, took)
}

// Stack returns where the delivery under way is, or "".
func (s *Service) Stack() string { return s.dog.stack() }

// Close follows the service's last delivery.
func (s *Service) Close() {
	s.monitor.services.Delete(s)
	s.dog.stop()
}
