package serve

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	folderPrefix = "packsearch-server-"
	lockName     = "lock"
	packSuffix   = ".pack"
	// claim is written to the lock file once it is locked, and marks the folder as a server's.
	claim = "A Packsearch server made this folder. The next one deletes it, unless this file is locked.\n"
)

// A folder holds one server's files. The system releases its lock however the server ends.
type folder struct {
	path  string
	lock  *os.File
	files int
}

// claimFolder makes a folder in dir, and deletes those that dead servers left there.
func claimFolder(dir string) (_ *folder, err error) {
	dir = cmp.Or(dir, os.TempDir())
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("making the server's folder: %w", err)
	}
	entries, _ := os.ReadDir(dir) // A folder may be writable and not readable.
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), folderPrefix) {
			removeIfAbandoned(filepath.Join(dir, entry.Name()))
		}
	}
	f := &folder{}
	if f.path, err = os.MkdirTemp(dir, folderPrefix); err != nil {
		return nil, fmt.Errorf("making the server's folder: %w", err)
	}
	if f.lock, err = os.Create(filepath.Join(f.path, lockName)); err != nil {
		return nil, errors.Join(err, os.Remove(f.path))
	}
	if lock(f.lock) == nil { // Where there are no locks, the folder is never taken for abandoned.
		if _, err := f.lock.WriteString(claim); err != nil {
			return nil, errors.Join(err, f.remove())
		}
	}
	return f, nil
}

func removeIfAbandoned(path string) {
	name := filepath.Join(path, lockName)
	if content, _ := os.ReadFile(name); string(content) != claim {
		return
	}
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return
	}
	if lock(file) != nil {
		_ = file.Close()
		return
	}
	_ = (&folder{path: path, lock: file}).remove() // What stays is not a server's.
}

func (f *folder) newPath() string {
	f.files++
	return filepath.Join(f.path, fmt.Sprint(f.files, packSuffix))
}

// remove deletes what a server puts in the folder, and the folder if that is all. It may be nil.
func (f *folder) remove() (err error) {
	if f == nil {
		return nil
	}
	entries, _ := os.ReadDir(f.path)
	for _, entry := range entries {
		if number, ok := strings.CutSuffix(entry.Name(), packSuffix); ok && strings.Trim(number, "0123456789") == "" {
			err = errors.Join(err, os.Remove(filepath.Join(f.path, entry.Name())))
		}
	}
	err = errors.Join(err, f.lock.Close(), ignoreMissing(os.Remove(f.lock.Name())))
	_ = os.Remove(f.path)
	return err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
