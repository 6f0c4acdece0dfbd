package certs

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 1 << 20
	blockStart  = "-----BEGIN "
)

// loadKeyPair is tls.LoadX509KeyPair for files as people save them, with errors that name the cause.
func loadKeyPair(certFile, keyFile string) (*tls.Certificate, error) {
	chain, err := readChain(certFile)
	if err != nil {
		return nil, err
	}
	key, err := readKey(keyFile)
	if err != nil {
		return nil, err
	}
	cert, err := tls.X509KeyPair(chain, key)
	switch {
	case err == nil:
		return &cert, nil
	case strings.Contains(err.Error(), "does not match"): // crypto/tls has no error value for this
		return nil, fmt.Errorf("the key in %s does not match the first certificate in %s, which must be the server's own", keyFile, certFile)
	default:
		return nil, fmt.Errorf("cannot use the key in %s: %w", keyFile, err)
	}
}

func readChain(file string) ([]byte, error) {
	blocks, err := readBlocks(file, "CERTIFICATE")
	if err != nil {
		return nil, err
	}
	var chain []byte
	for i, block := range blocks {
		cert, err := x509.ParseCertificate(block.Bytes)
		switch {
		case err != nil:
			return nil, fmt.Errorf("certificate %d in %s is damaged: %w", i+1, file, err)
		case i > 0: // clients may find their own way round an expired intermediate
		case time.Now().After(cert.NotAfter):
			return nil, fmt.Errorf("the certificate in %s expired on %s", file, cert.NotAfter.Format(time.RFC3339))
		case time.Now().Before(cert.NotBefore):
			return nil, fmt.Errorf("the certificate in %s is not valid until %s: check this machine's clock", file, cert.NotBefore.Format(time.RFC3339))
		}
		chain = append(chain, pem.EncodeToMemory(block)...)
	}
	return chain, nil
}

func readKey(file string) ([]byte, error) {
	blocks, err := readBlocks(file, "PRIVATE KEY")
	if err != nil {
		return nil, err
	}
	key := blocks[0]
	if strings.Contains(key.Type+key.Headers["Proc-Type"], "ENCRYPTED") {
		return nil, fmt.Errorf("the key in %s is encrypted: remove its passphrase with `openssl pkey`", file)
	}
	return pem.EncodeToMemory(key), nil
}

// readBlocks returns the file's blocks whose type ends in kind, of which there is at least one.
func readBlocks(file, kind string) ([]*pem.Block, error) {
	data, err := readSmallFile(file)
	if err != nil {
		return nil, fmt.Errorf("read the %s: %w", strings.ToLower(kind), err)
	}
	text, err := decodeText(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", file, err)
	}
	text = cleanPEM(text)
	var blocks []*pem.Block
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	// pem.Decode skips a damaged block, which would silently shorten a chain.
	if len(blocks) != strings.Count(text, blockStart) {
		return nil, fmt.Errorf("%s has a PEM block that is damaged or cut short", file)
	}
	blocks = slices.DeleteFunc(blocks, func(b *pem.Block) bool { return !strings.HasSuffix(b.Type, kind) })
	if len(blocks) == 0 {
		return nil, fmt.Errorf("%s holds no %s in PEM form (-----BEGIN %s-----): check CertFile and KeyFile", file, strings.ToLower(kind), kind)
	}
	return blocks, nil
}

func readSmallFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is over 1 MiB, too large for a PEM file", name)
	}
	return data, err
}

// decodeText reads UTF-8, or the UTF-16 that a byte order mark announces. Its error goes on from the file's name.
func decodeText(data []byte) (string, error) {
	text, _, err := transform.String(encodings.BOMOverride(transform.Nop), string(data))
	// A block in another encoding would pass for a comment, and silently shorten a chain.
	if err != nil || strings.Count(text, blockStart) != strings.Count(strings.ReplaceAll(string(data), "\x00", ""), blockStart) {
		return "", errors.New("mixes text encodings, as >> in Windows PowerShell does, or has an unusual one: save all of it as UTF-8")
	}
	return text, nil
}

// cleanPEM undoes what editors, shells and cat do to PEM text.
func cleanPEM(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // invisible, such as the byte order mark of an appended file
			return -1
		}
		return r
	}, text)
	var clean strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			clean.WriteString(line + "\n")
		}
	}
	return strings.ReplaceAll(clean.String(), "----------BEGIN ", "-----\n-----BEGIN ")
}
