package ingest

import (
	"os"

	"github.com/goccy/go-json"
)

// A spool keeps documents in a temporary file, so that memory does not grow with a site's text.
type spool struct {
	file *os.File
	size int64
}

// spooled is a document's place in the spool.
type spooled struct{ offset, size int64 }

func (s *spool) write(doc *document) (at spooled, err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "packsearch-spool-"); err != nil {
			return at, err
		}
		_ = os.Remove(s.file.Name()) // Where an open file can be removed, a kill leaves nothing behind.
	}
	data, err := json.MarshalWithOption(doc, json.DisableHTMLEscape())
	if err != nil {
		return at, err
	}
	at = spooled{s.size, int64(len(data))}
	s.size += at.size
	_, err = s.file.WriteAt(data, at.offset)
	return at, err
}

func (s *spool) read(at spooled) (*document, error) {
	data, doc := make([]byte, at.size), &document{}
	if _, err := s.file.ReadAt(data, at.offset); err != nil {
		return nil, err
	}
	return doc, json.Unmarshal(data, doc)
}

func (s *spool) close() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name())
	}
}

func (r *run) hold(doc *document) spooled {
	at, err := r.spool.write(doc)
	r.check(err)
	return at
}

// recall returns a held document. If it cannot, the run has failed.
func (r *run) recall(at spooled) (*document, bool) {
	doc, err := r.spool.read(at)
	r.check(err)
	return doc, err == nil
}
