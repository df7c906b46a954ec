// Package safefile reads and replaces files that people and other programs also
// edit. A read never hangs on a pipe or device. A write is locked across
// processes, atomic and durable, keeps links, mode and owner, and gives way to a
// save by a program that takes no lock.
package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Contents is a file as it was read.
type Contents struct {
	Data []byte
	Info fs.FileInfo // nil if there was no file
}

// errNotRegular is the cause of refusing a folder, pipe or device.
var errNotRegular = errors.New("not a regular file")

// IsMissing reports whether an error means that there is nothing at the path.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Cause is an error's text without the path, for messages that name it already.
func Cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return err.Error()
}

// Open opens a regular file for reading.
func Open(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "read", Path: path, Err: errNotRegular}
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// Read returns a regular file of at most limit bytes. A missing file is no error.
func Read(path string, limit int64) (Contents, error) {
	file, info, err := Open(path)
	if IsMissing(err) {
		return Contents{}, nil
	}
	if err != nil {
		return Contents{}, err
	}
	defer file.Close()
	var data bytes.Buffer
	if info.Size() <= limit {
		data.Grow(int(info.Size()) + bytes.MinRead)
		_, err = data.ReadFrom(io.LimitReader(file, limit+1))
	}
	if max(info.Size(), int64(data.Len())) > limit {
		err = &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("larger than the limit of %d KiB", limit>>10)}
	}
	if err != nil {
		return Contents{}, err
	}
	return Contents{data.Bytes(), info}, nil
}

// maxLinks is the length of a chain of links at which Linux gives up.
const maxLinks = 40

// Resolve follows every link in an absolute path. Unlike filepath.EvalSymlinks,
// it also answers where a missing file would be. If visit is not nil, it is told
// each name on which the answer depends: the links, the folders that they lead
// through, and the last name reached.
func Resolve(path string, visit func(dir, name string)) (string, error) {
	if visit == nil {
		visit = func(string, string) {}
	}
	resolved, rest := splitRoot(path)
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, string(filepath.Separator))
		next := filepath.Join(resolved, name)
		info, err := os.Lstat(next)
		if err != nil {
			visit(resolved, name)
			// It may have appeared before the visitor began to look out for it.
			if info, err = os.Lstat(next); err != nil {
				return filepath.Join(next, rest), nil //nolint:nilerr // a missing name resolves to itself
			}
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			if links > 0 && !strings.HasPrefix(path, next+string(filepath.Separator)) {
				visit(resolved, name) // a link often leads into a checkout that is replaced whole
			}
			resolved = next
			continue
		}
		visit(resolved, name)
		target, err := os.Readlink(next)
		if links++; links > maxLinks {
			err = &fs.PathError{Op: "resolve", Path: path, Err: syscall.ELOOP}
		}
		if err != nil {
			return "", err
		}
		if filepath.IsAbs(target) {
			resolved, target = splitRoot(target)
		}
		rest = filepath.FromSlash(target) + string(filepath.Separator) + rest
	}
	visit(filepath.Dir(resolved), filepath.Base(resolved))
	return resolved, nil
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), path[len(volume):]
}

// Real is Resolve for callers that only compare paths: one that cannot be
// resolved stands for itself.
func Real(path string) string {
	if resolved, err := Resolve(path, nil); err == nil {
		return resolved
	}
	return path
}
