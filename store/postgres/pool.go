package postgres

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const closeGrace = 2 * time.Second

// pool is the connections to one run of one server.
type pool struct {
	candidate
	conns *pgxpool.Pool
	// cut closes every socket, and so ends the calls that wait on one. Left to
	// pgx, each connection to a silent server would take 15 s to close.
	cut func()
}

func newPool(server candidate) (*pool, error) {
	life, cut := context.WithCancel(context.Background())
	config := server.host.Copy()
	dial := config.ConnConfig.DialFunc
	config.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(life, cancel)()
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return socket{conn, context.AfterFunc(life, func() { conn.Close() })}, nil
	}
	// The server may come back as a standby, whose reads are stale.
	config.ConnConfig.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		row, err := ask(ctx, conn, startedQuery)
		if err == nil && row[0] != server.started {
			return errors.New("the server has been restarted or replaced")
		}
		return err
	}
	conns, err := pgxpool.NewWithConfig(life, config)
	if err != nil {
		cut()
		return nil, err
	}
	return &pool{candidate: server, conns: conns, cut: cut}, nil
}

type socket struct {
	net.Conn
	forget func() bool
}

func (s socket) Close() error {
	s.forget()
	return s.Conn.Close()
}

// call runs work on a connection. gone says that it failed because the server is away or read-only.
func (p *pool) call(ctx context.Context, work func(*pgx.Conn) error) (gone bool, err error) {
	conn, err := p.conns.Acquire(ctx)
	if err != nil {
		return true, err
	}
	defer conn.Release()
	err = work(conn.Conn())
	gone = err != nil && (conn.Conn().IsClosed() || sqlState(err) == readOnlyTransaction)
	if gone && ctx.Err() == nil {
		p.conns.Reset() // or each of the others would fail a call too
	}
	return gone, err
}

// connect returns a connection for the caller to keep. It is cut with the others.
func (p *pool) connect(ctx context.Context) (*pgx.Conn, error) {
	return pgx.ConnectConfig(ctx, p.conns.Config().ConnConfig)
}

func (p *pool) close() {
	defer p.cut()
	defer time.AfterFunc(closeGrace, p.cut).Stop()
	p.conns.Close()
}

// PostgreSQL's error codes.
const (
	readOnlyTransaction   = "25006"
	insufficientPrivilege = "42501"
	lockNotAvailable      = "55P03"
	dataCorrupted         = "XX001"
)

func sqlState(err error) string {
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cause.Code
	}
	return ""
}
