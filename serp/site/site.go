// Package site stores a site's settings: how its results page looks, and what
// narrows or decorates its results. Servers apply them within seconds, with no repack.
//
// The settings are one YAML file, which docs/settings.md describes.
package site

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/settings"
	"github.com/packsearch/packsearch/internal/store"
)

// Options say what to add to the settings as they are saved. The zero value adds nothing.
type Options struct {
	// ReadFile reads the file that the settings name as their logo, which is stored inside them.
	ReadFile func(name string) ([]byte, error)
	// BestBets is Search.gov's CSV. Each row replaces any best bet with its URL.
	BestBets io.Reader
}

// Save checks a site's settings and stores them in place of any that it has. An empty
// file removes them. After an error, nothing has changed. The options may be nil.
func Save(ctx context.Context, bucket *blob.Bucket, name string, file []byte, options *Options) error {
	name, err := address.Host(name)
	if err != nil {
		return err
	}
	if file, err = complete(file, cmp.Or(options, &Options{})); err != nil {
		return err
	}
	if _, err := settings.Parse(file); err != nil {
		return err
	}
	return settings.Save(ctx, store.New(bucket), name, file)
}

// Load returns a site's settings as they are stored, which is empty if it has none.
func Load(ctx context.Context, bucket *blob.Bucket, name string) ([]byte, error) {
	name, err := address.Host(name)
	if err != nil {
		return nil, err
	}
	return settings.Read(ctx, store.New(bucket), name)
}

// complete puts the logo and the best bets into a file, and keeps its comments.
func complete(file []byte, options *Options) ([]byte, error) {
	if err := settings.CheckDraft(file); err != nil { // Now, while its lines are the author's.
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(file, &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	root := document.Content[0]
	logo := valueOf(root, "logo")
	namesFile := logo != nil && logo.ShortTag() == "!!str" && !strings.HasPrefix(logo.Value, "data:")
	if namesFile {
		if err := embed(logo, options.ReadFile); err != nil {
			return nil, invalid.Errorf("line %d: the logo: %v", logo.Line, err)
		}
	}
	if options.BestBets != nil {
		if err := importBestBets(root, options.BestBets); err != nil {
			return nil, fmt.Errorf("the best bets: %w", err)
		}
	} else if !namesFile {
		return file, nil
	}
	var completed bytes.Buffer
	encoder := yaml.NewEncoder(&completed)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&document), encoder.Close())
	return completed.Bytes(), err
}

// valueOf returns a key's value in a mapping, or nil.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func embed(logo *yaml.Node, readFile func(string) ([]byte, error)) error {
	if strings.Contains(logo.Value, "://") {
		return errors.New("the page loads nothing from another origin: download the image, and name its file")
	}
	if readFile == nil {
		return errors.New("there is no way to read its file")
	}
	image, err := readFile(logo.Value)
	if err != nil {
		return err
	}
	logo.Value = "data:" + mime.TypeByExtension(path.Ext(logo.Value)) + ";base64," + base64.StdEncoding.EncodeToString(image)
	return settings.CheckLogo(logo.Value)
}
