package tactus

import (
	"net"

	"github.com/tactus-go/tactus/internal/lane"
	"github.com/tactus-go/tactus/internal/transport"
)

func (s *Server) listen(accept func(transport.Conn)) (_ *transport.Server, err error) {
	c := &s.config
	exclusive := c.UDP == nil
	if exclusive {
		if c.UDP, c.TCP, err = transport.Bind(c.Addr); err != nil {
			return nil, err
		}
	}
	udp := c.UDP
	if !c.NoLane {
		s.lanes, udp = lane.NewPort(c.UDP, s.counters)
	}
	return transport.Serve(transport.ServerConfig{
		UDP: udp, TCP: c.TCP, Exclusive: exclusive,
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

// laneAddr returns where a client is to send its lane's packets, or "" for where its connection goes.
func (s *Server) laneAddr(over transport.Kind, nodeURL string) string {
	switch c := &s.config; {
	case c.LaneAddr != "":
		return c.LaneAddr
	case c.Cluster != nil: // a load balancer might give a new flow to another node
		return nodeURL
	case over == transport.WebSocket && (c.InsecurePlainHTTP || len(c.TrustedProxies) > 0): // the connection's port is a proxy's
		_, port, _ := net.SplitHostPort(c.UDP.LocalAddr().String())
		return ":" + port
	default:
		return ""
	}
}
