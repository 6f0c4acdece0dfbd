package localdb

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
)

const pgBouncerConfig = `
[databases]
* = host=%s port=%s user=%s password=%s

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
`

// PgBouncer starts a PgBouncer in transaction mode, in front of a PostgreSQL. It gives each transaction
// another connection if it can. It needs pgbouncer on PATH, or where Debian puts it.
func PgBouncer(ctx context.Context, database *Server) (*Server, error) {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		return nil, fmt.Errorf("localdb: PgBouncer is %w: on Debian, install the package pgbouncer", ErrUnavailable)
	}
	return launch(ctx, "pgbouncer", func(s *Server) error {
		target, err := url.Parse(database.URL)
		if err != nil {
			return err
		}
		port, err := s.listenAsPostgres(target)
		if err != nil {
			return err
		}
		password, _ := target.User.Password()
		file := filepath.Join(s.dir, "pgbouncer.ini")
		config := fmt.Appendf(nil, pgBouncerConfig, target.Hostname(), target.Port(), target.User.Username(), password, port)
		if err := os.WriteFile(file, config, 0o600); err != nil {
			return err
		}
		command, err := unprivileged(s.dir, file)
		s.command = func() *exec.Cmd { return command(program, file) }
		return err
	})
}
