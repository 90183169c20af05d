package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/packsearch/packsearch/internal/address"
)

// Path is a source in a file or a folder. With a base URL, a folder is a web site, of which
// HTML, PDF and text are read. Without one, its page records and jemison's objects are.
// Dot-files, and links that lead out of the folder, are never read.
func Path(name string) Source {
	return Source{name, func(ctx context.Context, r *run) error {
		info, err := os.Stat(name)
		if err != nil {
			return errors.Unwrap(err) // The notice names the file.
		}
		if info.IsDir() {
			return r.readFolder(ctx, folder{FS: os.DirFS(name), name: name, dir: name})
		}
		return r.feed(ctx, name, func(f *feed) error {
			f.total.Store(info.Size())
			parent, e := folder{FS: os.DirFS(filepath.Dir(name)), name: filepath.Dir(name)}, entry{info.Name(), info.Size()}
			if kindOf(name) == "html" || kindOf(name) == "pdf" || kindOf(name) == "txt" && f.BaseURL != "" {
				return f.readWebFile(parent, e)
			}
			return f.readRecordFile(parent, e)
		})
	}}
}

// Folder is [Path] for any file system, such as a *blob.Bucket. The name is for messages.
func Folder(name string, files fs.FS) Source {
	return Source{name, func(ctx context.Context, r *run) error { return r.readFolder(ctx, folder{FS: files, name: name}) }}
}

type folder struct {
	fs.FS
	// dir is set if the folder is on disk, where links can be followed.
	name, dir string
}

type entry struct {
	path string
	size int64
}

func (d folder) where(name string) string {
	if d.name == "." {
		return name
	}
	return strings.TrimSuffix(d.name, "/") + "/" + name
}

var fileKinds = map[string]string{".html": "html", ".htm": "html", ".xhtml": "html", ".shtml": "html", ".pdf": "pdf", ".txt": "txt"}

func kindOf(name string) string { return fileKinds[strings.ToLower(path.Ext(name))] }

var errNoBaseURL = errors.New("web pages need the address that they are published at: give --base-url")

func (r *run) readFolder(ctx context.Context, d folder) error {
	if r.Prune && r.BaseURL != "" {
		r.pruneUnder(r.BaseURL)
	}
	return r.feed(ctx, d.name, func(f *feed) error {
		entries, err := f.list(d, ".", false)
		if err != nil {
			return err
		}
		read, wanted := f.readWebFile, func(e entry) bool { return f.readable(kindOf(e.path)) }
		if f.BaseURL == "" {
			read, wanted = f.readRecordFile, func(e entry) bool { return formatOf(e.path) != "" }
		}
		records := slices.ContainsFunc(entries, func(e entry) bool { return formatOf(e.path) == "lines" })
		if f.BaseURL == "" && !records && slices.ContainsFunc(entries, func(e entry) bool { return kindOf(e.path) == "html" || kindOf(e.path) == "pdf" }) {
			return errNoBaseURL
		}
		if !slices.ContainsFunc(entries, wanted) {
			return errors.New("the folder has nothing to read: HTML, PDF and text are read with --base-url, and page records without")
		}
		for _, e := range entries {
			if wanted(e) {
				f.total.Add(e.size)
			}
		}
		for _, e := range entries {
			if !wanted(e) {
				err = f.skip(Notice{Where: d.where(e.path), Reason: otherType})
			} else if err = read(d, e); err != nil {
				err = f.skip(faulty(d.where(e.path), err))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// list returns the files under a folder. Inside a linked folder it follows no further link to one, so it always ends.
func (f *feed) list(d folder, dir string, linked bool) (entries []entry, err error) {
	children, err := fs.ReadDir(d.FS, dir)
	if err != nil {
		return nil, err
	}
	// A bucket may lie among the files that filled it, as after "packsearch up .". Its pages are the old ones.
	if strings.HasSuffix(path.Dir(dir), "/pages") && slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == "sentinel" && !c.IsDir() }) {
		return nil, f.skip(Notice{Where: d.where(dir), Reason: inBucket})
	}
	for _, child := range children {
		if strings.HasPrefix(child.Name(), ".") {
			continue
		}
		name, isLink := path.Join(dir, child.Name()), child.Type()&fs.ModeSymlink != 0
		info, err := child.Info()
		if isLink {
			info = d.follow(name)
		}
		switch {
		case err != nil:
		case info == nil || isLink && linked && info.IsDir():
			err = f.skip(Notice{Where: d.where(name), Reason: outsideLink})
		case info.IsDir():
			var inner []entry
			inner, err = f.list(d, name, linked || isLink)
			entries = append(entries, inner...)
		case info.Mode().Type()&^fs.ModeIrregular == 0: // A bucket calls its objects irregular.
			entries = append(entries, entry{name, info.Size()})
		}
		if err != nil {
			if err := f.skip(faulty(d.where(name), err)); err != nil {
				return nil, err
			}
		}
	}
	return entries, nil
}

// follow returns what a link leads to, or nil if that is missing, outside the folder, hidden, or holds the link.
func (d folder) follow(link string) fs.FileInfo {
	resolved := func(name string) string {
		name, _ = filepath.Abs(filepath.Join(d.dir, name))
		name, _ = filepath.EvalSymlinks(name)
		return filepath.ToSlash(name) + "/"
	}
	target := resolved(link)
	inner, inside := strings.CutPrefix(target, resolved("."))
	if d.dir == "" || !inside || strings.Contains("/"+inner, "/.") || strings.HasPrefix(resolved(path.Dir(link)), target) {
		return nil
	}
	info, _ := fs.Stat(d.FS, link)
	return info
}

func (f *feed) readRecordFile(d folder, e entry) error {
	records, err := d.Open(e.path)
	if err != nil {
		return err
	}
	defer records.Close()
	return f.readRecords(d.where(e.path), records)
}

// furniture is what a site has at its top that is no page.
var furniture = []string{"robots.txt", "ads.txt", "llms.txt", "llms-full.txt", "404.html"}

func (f *feed) readWebFile(d folder, e entry) error {
	if f.BaseURL == "" {
		return errNoBaseURL
	}
	where, kind := d.where(e.path), kindOf(e.path)
	if !f.readable(kind) {
		return f.skip(Notice{Where: where, Reason: otherType})
	} else if slices.Contains(furniture, e.path) {
		return f.skip(Notice{Where: where, Reason: notAPage})
	}
	published, _, err := address.URL(f.BaseURL + escapePath.Replace(e.path))
	if err != nil {
		return err
	}
	return f.submit(where, e.size, func() item {
		defer f.done.Add(e.size)
		data, err := d.read(e)
		if err != nil {
			return item{Notice: faulty(where, err)}
		}
		it, _ := f.extract(f.ctx, file{where: where, url: withoutIndex(published), kind: kind, data: data, origin: fromFolder})
		return it
	})
}

// escapePath escapes what a file's name may have and a URL's path may not. The rest is escaped as in any link.
var escapePath = strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F")

func (d folder) read(e entry) ([]byte, error) {
	body, err := d.Open(e.path)
	if err != nil {
		return nil, fmt.Errorf("it cannot be opened: %w", err)
	}
	defer body.Close()
	return readPage(body, e.size)
}
