package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tactus-go/tactus/store/internal/driver"
)

const (
	lockTimeout  = 10 * time.Second // how long to wait for another process
	smallestPage = 512
	maxReaders   = 4
)

// Open opens the database at path. If need be it creates the file and its folder, for the
// current user only. It reads the whole file once: one that is damaged, belongs to another
// program or has a newer format is refused, and left as it is. An older format is read as it is,
// and migrated by the first change.
func Open(path string) (*Store, error) {
	if path == "" {
		return nil, errors.New("sqlite: the path is empty")
	}
	s, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("sqlite: open %s: %w", path, explain(err))
	}
	return s, nil
}

func open(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := ensureFile(path); err != nil {
		return nil, err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil { // the -wal file is beside a link's target
		return nil, err
	}
	version, err := inspect(path)
	if err != nil {
		return nil, err
	}
	db, err := connect(path, "rw")
	if err != nil {
		return nil, err
	}
	readers, err := connect(path, "rw")
	if err != nil {
		db.Close()
		return nil, err
	}
	readers.SetMaxOpenConns(maxReaders)
	s := &Store{path: path, db: db, readers: readers, life: driver.NewLife()}
	s.writer = driver.Writer{Engine: "sqlite", Commit: s.commit}
	s.keepConnections(version != 1) // or another server's Hold would take this one for an older Tactus
	defer s.keepConnections(true)
	err = enableWAL(db)
	if err == nil && version == 0 {
		err = migrate(db, migrations())
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// ensureFile creates a private file, whose permissions SQLite copies to its -wal and -shm files.
// It never opens an existing file: closing that would drop this process's POSIX locks on it.
func ensureFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		return file.Close()
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("the path must name a file, such as data/game.db")
	case info.Size() > 0 && info.Size() < smallestPage: // SQLite would overwrite a file of one byte
		return errors.New("not a SQLite database: the file is too short")
	}
	return nil
}

// inspect checks the file without changing it, and returns its format version.
func inspect(path string) (int, error) {
	// On closing, a writer would merge a -wal file into the database,
	// while a reader would leave an empty one where there was none.
	mode := "rw"
	if _, err := os.Stat(path + "-wal"); err == nil {
		mode = "ro"
	}
	db, err := connect(path, mode)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	version, err := formatVersion(db.QueryRow(versionQuery), newestFormat)
	if err != nil {
		return 0, err
	}
	var verdict string
	if err := db.QueryRow(`PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return 0, err
	}
	if verdict != "ok" {
		return 0, fmt.Errorf("the database is damaged: %s", strings.ReplaceAll(verdict, "\n", " "))
	}
	return version, nil
}

func connect(path, mode string) (*sql.DB, error) {
	options := url.Values{
		"mode":    {mode},
		"_txlock": {"immediate"},
		"_pragma": {
			busyTimeout(lockTimeout),
			"synchronous(FULL)",
			"fullfsync(ON)", // on macOS, a plain fsync stops at the drive's cache
		},
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and waiting in the pool is cheaper than polling its lock
	return db, nil
}

func busyTimeout(d time.Duration) string { return fmt.Sprintf("busy_timeout(%d)", d.Milliseconds()) }

// keepConnections says whether idle connections stay open.
func (s *Store) keepConnections(keep bool) {
	idle := 0
	if keep {
		idle = maxReaders
	}
	s.db.SetMaxIdleConns(idle)
	s.readers.SetMaxIdleConns(idle)
}

// enableWAL retries, because SQLite skips the busy timeout when two processes make the switch at once.
func enableWAL(db *sql.DB) error {
	deadline := time.Now().Add(lockTimeout)
	for {
		_, err := db.Exec(`PRAGMA journal_mode = WAL`)
		if resultCode(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func explain(err error) error {
	switch resultCode(err) {
	case sqlite3.SQLITE_NOTADB:
		return fmt.Errorf("not a SQLite database: %w", err)
	case sqlite3.SQLITE_CORRUPT:
		return fmt.Errorf("the database is damaged: %w", err)
	}
	return err
}

// resultCode returns SQLite's primary result code, or 0 if err is not from SQLite.
func resultCode(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return 0
}
