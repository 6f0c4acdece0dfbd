package cron_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/cron"
)

func TestASchedulesFirings(t *testing.T) {
	for _, c := range []struct{ name, spec, zone, after, want string }{
		{"weekly", "30 4 * * mon", "Europe/Berlin", "2025-01-01T00:00:00Z", "01-06 04:30+01 01-13 04:30+01"},
		{"as typed", "\ufeff 30  4 * * MON\r\n", " america/new york ", "2025-01-01T00:00:00Z", "01-06 04:30-05"},
		{"a word, in UTC", "@Daily", "", "2025-01-01T00:00:00Z", "01-02 00:00Z"},
		{"Sunday as 7", "0 0 * * 7", "utc", "2025-01-01T00:00:00Z", "01-05 00:00Z"},
		{"from Sunday to Sunday", "0 0 * * sun-sun", "UTC", "2025-01-01T00:00:00Z", "01-05 00:00Z 01-12 00:00Z"},
		{"a weekend", "0 0 * * sat-sun", "UTC", "2025-01-01T00:00:00Z", "01-04 00:00Z 01-05 00:00Z 01-11 00:00Z"},
		{"a time that is jumped over", "15,30 2 * * *", "Europe/Berlin", "2025-03-29T01:20:00Z", "03-29 02:30+01 03-30 03:00+02 03-31 02:15+02"},
		{"a time that comes twice", "30 2 * * *", "Europe/Berlin", "2025-10-25T12:00:00Z", "10-26 02:30+02 10-27 02:30+01"},
		{"from within the repeated hour", "30 2 * * *", "Europe/Berlin", "2025-10-26T01:10:00Z", "10-27 02:30+01"},
		{"hourly in autumn", "30 * * * *", "Europe/Berlin", "2025-10-26T00:00:00Z", "10-26 02:30+02 10-26 02:30+01 10-26 03:30+01"},
		{"hourly in spring", "30 * * * *", "Europe/Berlin", "2025-03-30T00:00:00Z", "03-30 01:30+01 03-30 03:30+02"},
		{"a day without a midnight", "@daily", "America/Santiago", "2025-09-06T12:00:00Z", "09-07 01:00-03 09-08 00:00-03"},
		{"the end of a far leap year", "0 12 * * *", "Europe/Berlin", "2040-12-30T12:00:00Z", "12-31 12:00+01 01-01 12:00+01"},
		{"eight years without a leap day", "0 0 29 2 *", "Europe/Berlin", "2096-03-01T00:00:00Z", "02-29 00:00+01"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, err := cron.Parse(c.spec, c.zone)
			at, badTime := time.Parse(time.RFC3339, c.after)
			if err != nil || badTime != nil {
				t.Fatal(err, badTime)
			}
			var got []string
			for range len(strings.Fields(c.want)) / 2 {
				at = s.Next(at)
				got = append(got, at.Format("01-02 15:04Z07"))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestADailyScheduleFiresOnceEachDay(t *testing.T) {
	for _, zone := range []string{"Europe/London", "America/Havana", "Australia/Lord_Howe", "Africa/Casablanca", "Asia/Kathmandu"} {
		for _, spec := range []string{"0 0 * * *", "45 1 * * *", "15 2 * * *"} {
			s, err := cron.Parse(spec, zone)
			if err != nil {
				t.Fatal(err)
			}
			at := time.Date(2024, 12, 31, 12, 0, 0, 0, s.Zone())
			for day := 1; day <= 365; day++ {
				if at = s.Next(at); at.YearDay() != day {
					t.Fatalf("%s: firing %d is at %v", s, day, at)
				}
			}
		}
	}
}

func TestABadScheduleIsRefusedByName(t *testing.T) {
	for _, spec := range []string{"", "daily", "* * * *", "0 0 0 * * *", "60 * * * *", "0 0 30 2 *", "@every 1s", "TZ=UTC", "*/0 * * * *", "0 0 * * 8", ", * * * *"} {
		if _, err := cron.Parse(spec, "UTC"); err == nil || !strings.Contains(err.Error(), "schedule \""+spec) {
			t.Errorf("%q: got %v", spec, err)
		}
	}
	for zone := range slices.Values([]string{"Mars/Olympus", "Local", "local", "+02:00", "Europe", "./Europe//Berlin"}) {
		if _, err := cron.Parse("@daily", zone); err == nil || !strings.Contains(err.Error(), zone) {
			t.Errorf("%q: got %v", zone, err)
		}
	}
}

func TestAZoneIsKeptOnceHoweverItIsTyped(t *testing.T) {
	one, err := cron.Parse("@daily", "eUrOpE/bErLiN")
	if err != nil {
		t.Fatal(err)
	}
	other, err := cron.Parse("@daily", one.Zone().String())
	if err != nil || one.Zone() != other.Zone() {
		t.Error("it was loaded twice:", err)
	}
}
