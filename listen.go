package tactus

import "github.com/tactus-go/tactus/internal/transport"

func (s *Server) listen(accept func(transport.Conn)) (_ *transport.Server, err error) {
	c := &s.config
	if c.UDP == nil {
		if c.UDP, c.TCP, err = transport.Bind(c.Addr); err != nil {
			return nil, err
		}
	}
	return transport.Serve(transport.ServerConfig{
		UDP: c.UDP, TCP: c.TCP,
		TLS: c.TLS, CertFile: c.CertFile, KeyFile: c.KeyFile,
		Origins: c.Origins, InsecurePlainHTTP: c.InsecurePlainHTTP, Handler: s.plan.Handler,
		HandshakeTimeout: c.Limits.HandshakeTimeout,
		Log:              c.Log,
		Accept:           accept,
	})
}
