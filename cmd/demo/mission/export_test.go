package mission

type Game = game

const (
	MaxRewind, RespawnDelay, ShieldTime = maxRewind, respawnDelay, shieldTime
	PlayerDamage, DroneDamage, Bounty   = playerDamage, droneDamage, bounty
)

func (g *game) Over() bool { return g.over() }
