package transport

// HostPort cleans an address as people type it, for listening, and reports whether it is on loopback.
func HostPort(typed string) (hostPort string, loopback bool, err error) {
	a, err := parseAddress(typed)
	return a.literal().String(), isLoopback(a.host), err
}

// NamesLoopback reports whether a Host header names this machine in a way that no resolver can change.
func NamesLoopback(header string) bool {
	host, _ := splitHost(header)
	return isLoopback(host)
}
