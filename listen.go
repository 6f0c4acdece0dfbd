package tactus

import "github.com/tactus-go/tactus/internal/transport"

func (s *Server) listen(accept func(transport.Conn)) (_ *transport.Server, err error) {
	c := &s.config
	exclusive := c.UDP == nil
	if exclusive {
		if c.UDP, c.TCP, err = transport.Bind(c.Addr); err != nil {
			return nil, err
		}
	}
	return transport.Serve(transport.ServerConfig{
		UDP: c.UDP, TCP: c.TCP, Exclusive: exclusive,
		TLS: c.TLS, CertFile: c.CertFile, KeyFile: c.KeyFile,
		Origins: c.Origins, InsecurePlainHTTP: c.InsecurePlainHTTP, Handler: s.plan.Handler,
		HandshakeTimeout: c.Limits.HandshakeTimeout,
		Limits:           c.Limits,
		TrustedProxies:   c.TrustedProxies,
		Counters:         s.counters,
		Log:              c.Log,
		Accept:           accept,
	})
}
