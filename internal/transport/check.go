package transport

// CheckOrigins returns the error that [Serve] would for these Origins.
func CheckOrigins(entries []string) error {
	_, err := newOriginPolicy(entries, false)
	return err
}

// CheckProxies returns the error that [Serve] would for these TrustedProxies.
func CheckProxies(entries []string) error {
	_, err := parseNetworks(entries)
	return err
}
