package mission

import "github.com/tactus-go/tactus/cmd/demo/pb"

// Catalogue returns the missions, easiest first.
func Catalogue() []*pb.Mission {
	return []*pb.Mission{
		{
			Id: "survey", Title: "Survey", Brief: "Walk to the beacon and stand on it. The drones fight only if you start it.",
			Beacons: 1, Seconds: 120, Reward: 10, Drones: 6,
		},
		{
			Id: "hunt", Title: "Drone hunt", Brief: "Thin out the drones. They shoot on sight.",
			Kills: 8, Seconds: 150, Reward: 30, Drones: 10, Hostile: true,
		},
		{
			Id: "siege", Title: "Siege", Brief: "Take all four beacons under fire. Bring friends.",
			Beacons: 4, Kills: 16, Seconds: 240, Reward: 80, Drones: 20, Hostile: true,
		},
	}
}
