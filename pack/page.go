package pack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	fastjson "github.com/goccy/go-json"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/store"
)

// encode returns a page's object, which is the same for the same page.
func encode(url string, page packsearch.Page) ([]byte, error) {
	page.URL = url
	refuse := func(format string, a ...any) ([]byte, error) {
		return nil, invalid.Errorf("%.200s %s", url, fmt.Sprintf(format, a...))
	}
	const tooLarge = "has %d bytes, and the limit for a page is %d (32 MiB)"
	size := 0
	for name, text := range texts(&page) {
		if size += len(text); size <= packsearch.MaxPageBytes && !utf8.ValidString(text) {
			return refuse("has bytes that are not UTF-8 in its %s", name)
		}
	}
	if size > packsearch.MaxPageBytes {
		return refuse(tooLarge, size, packsearch.MaxPageBytes)
	}
	for _, date := range [...]time.Time{page.Created, page.Changed} {
		if _, err := date.MarshalJSON(); err != nil {
			return refuse("has the date %s, which RFC 3339 cannot hold", date)
		}
	}
	object := bytes.NewBuffer(make([]byte, 0, size+size/16+256))
	encoder := json.NewEncoder(object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(page); err != nil {
		return refuse("cannot be encoded: %v", err)
	}
	if object.Len() > maxObjectBytes {
		return refuse(tooLarge, object.Len()-1, packsearch.MaxPageBytes)
	}
	return object.Bytes(), nil
}

// maxObjectBytes allows for the newline.
const maxObjectBytes = packsearch.MaxPageBytes + 1

// texts yields each string of a page, with the name of its field.
func texts(p *packsearch.Page) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		more := true
		all := func(name string, texts ...string) {
			for _, text := range texts {
				more = more && yield(name, text)
			}
		}
		all("title", p.Title)
		all("description", p.Description)
		all("content", p.Content)
		all("language", p.Language)
		all("type", p.Type)
		all("image", p.Image)
		all("tags", p.Tags...)
		for _, s := range p.Sections {
			all("sections", s.Heading, s.Anchor, s.Content)
		}
		for name, values := range p.Fields {
			all("fields", name)
			all("fields", values...)
		}
	}
}

var errMalformed = errors.New("malformed page")

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// read fills page from one of a host's objects.
func (p *Packer) read(ctx context.Context, host string, o store.Object, page *packsearch.Page) (err error) {
	if o.Size > maxObjectBytes {
		return fmt.Errorf("%w: it has %d bytes, and the limit is %d", errMalformed, o.Size, packsearch.MaxPageBytes)
	}
	buffer := new([]byte)
	if o.Size < 1<<20 { // The pool would keep a large one alive.
		buffer = buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
	}
	if *buffer, err = p.store.ReadInto(ctx, o.Key, *buffer); err != nil {
		return err
	}
	if !utf8.Valid(*buffer) {
		return fmt.Errorf("%w: it is not UTF-8", errMalformed)
	}
	if err := fastjson.Unmarshal(*buffer, page); err != nil {
		return fmt.Errorf("%w: %w", errMalformed, err)
	}
	// Under another key, a page could be in a pack twice, or in another host's, and never be deleted.
	if _, rest, _ := strings.Cut(page.URL, "://"); !strings.HasPrefix(rest, host+"/") || store.PageKey(host, page.URL) != o.Key {
		return fmt.Errorf("%w: its URL %.200q does not belong at this key", errMalformed, page.URL)
	}
	return nil
}

// URLs lists the canonical URLs of a host's stored pages, in order. It reads every page.
func (p *Packer) URLs(ctx context.Context, host string) ([]string, error) {
	host, err := address.Host(host)
	if err != nil {
		return nil, err
	}
	objects, _, err := p.store.Pages(ctx, host)
	if err != nil {
		return nil, err
	}
	urls := make([]string, len(objects))
	err = each(ctx, len(objects), store.Readers, func(ctx context.Context, i int) error {
		var page packsearch.Page
		err := p.read(ctx, host, objects[i], &page)
		if err == nil {
			urls[i] = page.URL
		} else if store.IsNotFound(err) || errors.Is(err, errMalformed) {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(urls)
	return slices.DeleteFunc(urls, func(url string) bool { return url == "" }), nil
}
