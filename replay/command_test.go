package replay

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestTheCommandReplaysAFileOrAFolder(t *testing.T) {
	path := record(t)
	dir, link := filepath.Dir(filepath.Dir(path)), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(dir, link), os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o600))
	for _, name := range []string{path, dir, link} {
		race{}.wantSuccess(t, ".tactus: ticks 0 to 250 match (25s of play in ", name)
	}
	race{}.wantSuccess(t, "-watch", "-h")

	race{}.wantFailure(t, "name a recording")
	race{}.wantFailure(t, "holds no recording", t.TempDir())
	race{}.wantFailure(t, "nowhere", filepath.Join(dir, "nowhere"))
	race{}.wantFailure(t, `and not "other" too`, path, "other")
	race{}.wantFailure(t, "it must be a whole number", "-tick", "-5", path)
	race{}.wantFailure(t, "it has ticks 0 to 250, and not 251", dir, "-tick", "251")
	race{Config: world.Config{Version: 2}}.wantFailure(t, "recorded by version 0 of the game, and this is version 2", path)
	if _, err := Open(t.Context(), tactus.New(tactus.Config{}), path); err == nil || !strings.Contains(err.Error(), `kind "race"`) {
		t.Errorf("another program opened it with %v", err)
	}
}

func TestADifferenceIsNamedByTickEntityAndField(t *testing.T) {
	path, buggy := record(t), race{bugAt: 130}
	buggy.wantFailure(t, `differs from tick 130 on; at tick 200, table "hare", entity 1, field team: 0 in the recording, 2 in the replay`, path)
	buggy.wantFailure(t, "1 of 1 recordings failed", path)
	buggy.wantSuccess(t, `"difference": "the replay differs at tick 130`, path, "-tick", "140")
}

func TestTheStateAtATickIsPrintedAsJSON(t *testing.T) {
	text, _ := race{}.command(t, "-tick", "123", record(t))
	var state struct {
		World, Difference string
		Tick              int
		Players           []struct{ ID, Name string }
		Tables            map[string][]struct {
			Owner string
			State map[string]any
		}
		Timers []struct {
			DueInSeconds float64
			Message      struct{ Name string }
		}
	}
	must(t, json.Unmarshal([]byte(text), &state))
	ann := state.Tables["runners"][0]
	if state.World != "race/1" || state.Tick != 123 || state.Difference != "" || state.Tables["hare"][0].State["hp"] != 123.0 ||
		ann.Owner != state.Players[0].ID || ann.State["hand"] != "ace" || ann.State["x"] == 0.0 || len(state.Tables["secret"]) != 1 ||
		state.Timers[0].DueInSeconds != 47.7 || state.Timers[0].Message.Name != "finish" {
		t.Errorf("got %s", text)
	}
}

func TestASeekEitherWayGivesWhatSteppingDoes(t *testing.T) {
	r, err := Open(t.Context(), race{}.server(), record(t))
	must(t, err)
	defer r.Close()
	state := func() string {
		var out strings.Builder
		must(t, r.WriteJSON(&out))
		return out.String()
	}
	var states []string
	for more := true; more; must(t, err) {
		states = append(states, state())
		more, err = r.Step()
	}
	for _, tick := range []uint64{lastTick, 0, 1, 100, 99, 99, 101, 230, 200, 7, lastTick} {
		if must(t, r.Seek(tick)); state() != states[tick] {
			t.Fatalf("a seek gives %s\nand stepping %s", state(), states[tick])
		}
	}
	must(t, r.Verify())
}

func TestARecordingCutShortReplaysUpToTheCutAndSaysSo(t *testing.T) {
	path := record(t)
	info, err := os.Stat(path)
	must(t, err, os.Truncate(path, info.Size()/2))
	race{}.wantSuccess(t, "it is cut short there", path)
	race{}.wantSuccess(t, `"tick": 50`, path, "-tick", "50")
}

func TestABadFileIsRefusedWithTheCause(t *testing.T) {
	path := record(t)
	good, err := os.ReadFile(path)
	must(t, err)
	flipped := bytes.Clone(good)
	flipped[len(good)-40] ^= 1
	newer := []byte("\x89TACTUS\n\x02\x00\x00\x00")
	newer = slices.Concat(binary.LittleEndian.AppendUint32(newer, crc32.ChecksumIEEE(newer)), good[16:])
	for cause, content := range map[string][]byte{
		"the file is empty":           nil,
		"signature is missing":        []byte("\x89PNG\r\n\x1a\n and so on"),
		"does not match its checksum": flipped,
		"before the end of its first": good[:30],
		"format version 2":            newer,
		"data after the end marker":   slices.Concat(good, good),
	} {
		must(t, os.WriteFile(path, content, 0o600))
		race{}.wantFailure(t, cause, path)
	}

	must(t, os.WriteFile(path, flipped, 0o600))
	r, err := Open(t.Context(), race{}.server(), path)
	must(t, err)
	defer r.Close()
	for try := range 2 {
		if r.Verify() == nil {
			t.Errorf("try %d went past the damage", try+1)
		}
	}
}

func TestAReplayRunsTheInitializersAndSendsAndRecordsNothing(t *testing.T) {
	path, dir := record(t), t.TempDir()
	server := race{Config: world.Config{Record: world.RecordConfig{Dir: dir}}}.server()
	initialized, heard := 0, 0
	server.OnInit(func(context.Context) error {
		initialized++
		return nil
	})
	root := server.ActorSystem().Root
	press, err := root.SpawnNamed(actor.PropsFromFunc(func(ctx actor.Context) {
		if _, ok := ctx.Message().(*testpb.Note); ok {
			heard++
		}
	}), "press")
	must(t, err)
	for range 2 {
		must(t, Main(t.Context(), server, []string{path}, new(strings.Builder)))
	}
	must(t, root.PoisonFuture(press).Wait())
	if files, _ := os.ReadDir(dir); initialized != 1 || heard != 0 || len(files) != 0 {
		t.Errorf("it initialized %d times, sent %d messages and wrote %v", initialized, heard, files)
	}
}

func TestAFailingDiskIsLoggedCountedAndRetriedWhileTicksGoOn(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "race")
	config := tactustest.Config{Setup: race{Config: world.Config{Record: world.RecordConfig{Dir: dir, MaxAge: 20 * time.Second}}}.addTo}
	tactustest.Run(t, config, func(t *testing.T, s *tactustest.Server) {
		must(t, os.RemoveAll(folder), os.WriteFile(folder, nil, 0o600)) // the next file cannot be made
		s.Advance(15 * time.Second)
		if stats := s.Stats(); stats.FailedRecordings != 1 || stats.Ticks != 150 || !strings.Contains(s.Log(), "recording failed") {
			t.Errorf("got %+v", stats)
		}
		must(t, os.Remove(folder))
		s.Advance(10 * time.Second)
	})
	race{}.wantSuccess(t, "ticks 200 to 250 match", dir)
}
