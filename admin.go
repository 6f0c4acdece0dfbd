package tactus

// AdminConfig holds the settings of the admin port.
type AdminConfig struct {
	// Addr is where it listens, on TCP. Empty turns it off.
	Addr string
	// Token must be presented by every request. An Addr that is not on loopback needs one.
	Token string
}
