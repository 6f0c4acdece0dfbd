package sqlite

import (
	"bytes"
	"database/sql"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// golden was written by format version 1. Never write it again.
const golden = "testdata/v1.db"

func copyOfGolden(t *testing.T) string {
	path := tempPath(t)
	check(t, os.WriteFile(path, readFile(t, golden), 0o600))
	return path
}

// execute returns a database that is still open.
func execute(t *testing.T, path, statements string) *sql.DB {
	t.Helper()
	db, err := connect(path, "rwc")
	check(t, err)
	_, err = db.Exec(statements)
	check(t, err)
	return db
}

func TestFormatVersion1Opens(t *testing.T) {
	s := mustOpen(t, copyOfGolden(t))
	active, err := s.Active(t.Context())
	check(t, err)
	if want := []string{"arena/1", "世界"}; !slices.Equal(active, want) {
		t.Errorf("the active records are %q; want %q", active, want)
	}
	if epoch := wantClaim(t, s, "deleted", ""); epoch != 6 {
		t.Errorf("the next epoch is %d; want 6", epoch)
	}
	wantClaim(t, s, "arena/1", "\x00\x01\xfe\xff")
	wantClaim(t, s, "世界", strings.Repeat("large", 2000))
	wantClaim(t, s, "resting", "not active")
	wantClaim(t, s, "never saved", "")
}

func TestOddPathsMakePrivateFiles(t *testing.T) {
	for _, name := range []string{"my game.db", "a?mode=memory", "a#b.db", "100%41.db", ":memory:", "file:x", "世界.db"} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" {
				t.Skip("Windows has other rules for names and permissions")
			}
			t.Chdir(t.TempDir())
			path := filepath.Join(name, "data", name)
			s := mustOpen(t, path)
			put(t, s, "arena", "saved")
			for _, created := range []string{name, filepath.Dir(path), path, path + "-wal", path + "-shm"} {
				info, err := os.Stat(created)
				check(t, err)
				if info.Mode().Perm()&0o077 != 0 {
					t.Errorf("%s has mode %v", created, info.Mode())
				}
			}
			check(t, s.Close())
			wantClaim(t, mustOpen(t, path), "arena", "saved")
		})
	}
}

func TestCommitsAreSynced(t *testing.T) {
	var mode string
	var synchronous int
	row := mustOpen(t, tempPath(t)).db.QueryRow(`SELECT * FROM pragma_journal_mode, pragma_synchronous`)
	check(t, row.Scan(&mode, &synchronous))
	if mode != "wal" || synchronous != 2 {
		t.Errorf("journal_mode is %s and synchronous %d; want wal and 2 (FULL)", mode, synchronous)
	}
}

func TestPathThatIsNoFileIsRefused(t *testing.T) {
	_, err := Open("")
	wantError(t, err, "the path is empty")
	_, err = Open(t.TempDir())
	wantError(t, err, "must name a file")
}

func TestUnusableFileIsRefusedAndUntouched(t *testing.T) {
	const page = 4096
	good := readFile(t, golden)
	changed := func(path, statements string) []byte {
		check(t, execute(t, path, statements).Close())
		return readFile(t, path)
	}
	for _, test := range []struct {
		name, want string
		content    []byte
	}{
		{"one byte", "not a SQLite database", []byte("\n")},
		{"text", "not a SQLite database", bytes.Repeat([]byte("name,score\r\n"), 100)},
		{"zeros", "not a SQLite database", make([]byte, page)},
		{"foreign", "another program", changed(tempPath(t), `CREATE TABLE records (x)`)},
		{"foreign in WAL mode", "another program", changed(tempPath(t), `PRAGMA journal_mode = WAL; PRAGMA application_id = 7`)},
		{"newer", "format version 3, and this build reads up to 2", changed(copyOfGolden(t), `PRAGMA user_version = 3`)},
		{"negative version", "damaged", changed(copyOfGolden(t), `PRAGMA user_version = -1`)},
		{"truncated", "damaged", good[:2*page]},
		{"page zeroed", "damaged", slices.Concat(good[:2*page], make([]byte, page), good[3*page:])},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := tempPath(t)
			check(t, os.WriteFile(path, test.content, 0o600))
			_, err := Open(path)
			wantError(t, err, test.want)
			wantError(t, err, path)
			if !bytes.Equal(readFile(t, path), test.content) {
				t.Error("the file changed")
			}
			if entries, err := os.ReadDir(filepath.Dir(path)); err != nil || len(entries) != 1 {
				t.Errorf("the folder holds %v, %v", entries, err)
			}
		})
	}
}

func TestFileOfACrashedNewerBuildIsUntouched(t *testing.T) {
	live, crashed := copyOfGolden(t), tempPath(t)
	defer execute(t, live, `PRAGMA user_version = 3`).Close()
	both := func(path string) map[string][]byte {
		return map[string][]byte{"": readFile(t, path), "-wal": readFile(t, path+"-wal")}
	}
	before := both(live)
	for suffix, content := range before {
		check(t, os.WriteFile(crashed+suffix, content, 0o600))
	}
	_, err := Open(crashed)
	wantError(t, err, "format version 3")
	if !maps.EqualFunc(before, both(crashed), bytes.Equal) {
		t.Error("the files changed")
	}
}

func TestMigrationTakesAllItsStepsOrNone(t *testing.T) {
	s := mustOpen(t, copyOfGolden(t))
	wantClaim(t, s, "resting", "not active")
	steps := append(migrations(), `ALTER TABLE records ADD COLUMN note TEXT`)
	wantError(t, migrate(s.db, append(steps, `DROP TABLE missing`)), "migrate from format version")
	// Adding the column twice would fail.
	check(t, migrate(s.db, steps))
	check(t, migrate(s.db, steps))
	_, err := s.db.Exec(`UPDATE records SET note = 'migrated'`)
	check(t, err)
	wantClaim(t, s, "resting", "not active")
}

func TestServersMayCreateOneFileAtOnce(t *testing.T) {
	for range 10 {
		path := tempPath(t)
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				s, err := Open(path)
				if err == nil {
					_, _, err = s.Claim(t.Context(), "arena")
					s.Close()
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if epoch := wantClaim(t, mustOpen(t, path), "arena", ""); epoch != 5 {
			t.Fatalf("the fifth claim has epoch %d", epoch)
		}
	}
}
