package loadtest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/loadtest"
)

func TestTheReportShowsWhatTheLinkAndTheWorldGive(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		var progress strings.Builder
		config := loadtest.Config{Bots: 3, Loops: 2, Progress: &progress, ProgressInterval: time.Second}
		r := f.measure(config, time.Second, 2*time.Second, f.walk)
		for name, figure := range map[string][3]float64{ // got, least, most
			"playing": {float64(r.Playing), 3, 3}, "seconds": {r.Seconds, 2, 2},
			"ticks": {r.TickHz, 59, 61}, "snapshots": {r.SnapshotHz, 19, 21}, "inputs": {r.InputHz, 59, 61},
			"bytes in": {r.BytesInPerSec, 100, 5000}, "bytes out": {r.BytesOutPerSec, 100, 5000},
			"rtt": {r.RTT.P50, 39, 42}, "gap": {r.SnapshotGap.P50, 49, 51}, "longest gap": {r.SnapshotGap.Max, 49, 51},
			"gaps": {float64(r.SnapshotGap.Count), 117, 123}, "acknowledged": {float64(r.InputDelay.Count), 350, 370},
			"input delay": {r.InputDelay.P50, 50, 125}, "frame lag": {r.FrameLag.Max, 0, 0},
			"connect": {r.Timings["connect"].P50, 80, 250}, "join": {r.Timings["join"].P50, 40, 110},
		} {
			if figure[0] < figure[1] || figure[0] > figure[2] {
				t.Errorf("%s is %v, want %v to %v", name, figure[0], figure[1], figure[2])
			}
		}
		if want := "2s: bots 3 of 3, each: ping 40."; !strings.Contains(progress.String(), want) {
			t.Errorf("the progress has no %q:\n%s", want, &progress)
		}
		f.Until("the clients are closed", func() bool { return f.Stats().Sessions == 0 })
	})
}

func TestAFaultEndsOnlyItsOwnBot(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		var log strings.Builder
		config := loadtest.Config{Bots: 8, Loops: 1, Log: slog.New(slog.NewTextHandler(&log, nil))}
		r := f.measure(config, 0, time.Second, func(ctx context.Context, bot *loadtest.Bot) error {
			switch bot.Number() {
			case 0, 1:
				panic("at the start")
			case 2:
				return fmt.Errorf("join: %w", f.enter(ctx, bot, "Banned"))
			case 3:
				return bot.Play(ctx, nil)
			case 4:
				return errors.Join(f.enter(ctx, bot, "Bot"), bot.Play(ctx, func() error { panic("in a frame") }))
			case 5:
				return nil
			default:
				bot.Fail(errors.New("no harm"))
				bot.Fail(nil)
				return errors.Join(f.walk(ctx, bot), ctx.Err())
			}
		})
		want := map[string]int{"panic: at the start": 2, "panic: in a frame": 1, "the bot has no client: call Bot.Connect first": 1, "no harm": 2}
		if r.Playing != 2 || !maps.Equal(r.Errors, want) || !maps.Equal(r.CloseReasons, map[string]int{"Not you": 1}) {
			t.Errorf("got:\n%v", r)
		}
		if text := log.String(); strings.Count(text, "a bot panicked") != 2 || !strings.Contains(text, "loadtest_test.go") {
			t.Errorf("want one stack for each distinct panic, got:\n%s", text)
		}
	})
}

func TestTimeOutOfAWorldIsAGapUnlessTheBotLeft(t *testing.T) {
	for _, told := range []bool{true, false} {
		run(t, func(t *testing.T, f fixture) {
			r := f.measure(loadtest.Config{}, 0, 3*time.Second, func(ctx context.Context, bot *loadtest.Bot) error {
				c, err := f.dial(ctx, bot, "Bot")
				if err != nil {
					return err
				}
				leave := c.Leave
				if told {
					leave = bot.Leave
				}
				pause := func(d time.Duration) error {
					ctx, cancel := context.WithTimeout(ctx, d)
					defer cancel()
					return bot.Play(ctx, nil)
				}
				return errors.Join(bot.Join(ctx, yard), pause(time.Second/2), leave(ctx), pause(time.Second), bot.Join(ctx, yard), bot.Play(ctx, nil))
			})
			if r.Playing != 1 || (r.SnapshotGap.Max < 1000) != told {
				t.Errorf("with Bot.Leave %v, got:\n%v", told, r)
			}
		})
	}
}

// finish runs bots that need no server until all have returned.
func finish(t *testing.T, config loadtest.Config, bot func(*loadtest.Bot)) (report loadtest.Report) {
	synctest.Test(t, func(t *testing.T) {
		test, err := loadtest.Start(t.Context(), config, func(_ context.Context, b *loadtest.Bot) error {
			bot(b)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		<-test.Done()
		report = test.Stop()
	})
	return report
}

func TestBotsStartEvenlyOverTheRamp(t *testing.T) {
	starts := make([]int, 4)
	finish(t, loadtest.Config{Bots: 4, Ramp: 8 * time.Second}, func(b *loadtest.Bot) { starts[b.Number()] = time.Now().Second() })
	if !slices.Equal(starts, []int{0, 2, 4, 6}) {
		t.Errorf("they started at %v s", starts)
	}
}

func TestEndlessNamesAndErrorsTakeBoundedSpace(t *testing.T) {
	r := finish(t, loadtest.Config{}, func(b *loadtest.Bot) {
		for i := range 1000 {
			b.Record(fmt.Sprint(i), time.Second)
			b.Fail(fmt.Errorf("%d %s", i, strings.Repeat("é", 1000)))
		}
	})
	if len(r.Timings) != 65 || len(r.Errors) != 65 || r.Errors["(other)"] != 1000-64 || len(r.String()) > 30_000 {
		t.Errorf("got %d timings and %d errors in %d bytes", len(r.Timings), len(r.Errors), len(r.String()))
	}
}

func TestAReportIsATableAndJSON(t *testing.T) {
	r := finish(t, loadtest.Config{}, func(b *loadtest.Bot) {
		b.Record("buy", 1500*time.Microsecond)
		b.Fail(errors.New("two\nlines \x1b[2J"))
	})
	if table := strings.Join(strings.Fields(r.String()), " "); !strings.HasSuffix(table, `buy 1 1.50 1.50 1.50 1.50 1 failed: "two\nlines \x1b[2J"`) {
		t.Errorf("got:\n%v", r)
	}
	var read loadtest.Report
	text, err := json.Marshal(r)
	if err != nil || json.Unmarshal(text, &read) != nil || !reflect.DeepEqual(read, r) || !strings.Contains(string(text), `"buy":{"count":1,"p50Ms":1.5,`) {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for field, config := range map[string]loadtest.Config{
		"Bots": {Bots: -1}, "Ramp": {Ramp: -1}, "MaxConnecting": {MaxConnecting: -1}, "FrameRate": {FrameRate: 1001},
		"Loops": {Loops: -1}, "ProgressInterval": {ProgressInterval: -1},
	} {
		if _, err := loadtest.Start(t.Context(), config, nil); err == nil || !strings.Contains(err.Error(), "Config."+field) {
			t.Errorf("got %v, want %s named", err, field)
		}
	}
}
