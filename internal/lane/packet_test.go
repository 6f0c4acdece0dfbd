package lane

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

type octets []byte

func (o *octets) UnmarshalText(text []byte) (err error) {
	*o, err = hex.DecodeString(strings.ReplaceAll(string(text), " ", ""))
	return err
}

type vector struct {
	Name, Feature              string
	Key, Body, Plain, Sealed   octets
	ID                         uint32
	Kind                       kind
	Index                      uint64
	Stamp, Echo, Newest, Count uint16
}

// vectors were made without pion, from the description in docs/protocol.md.
func vectors(t testing.TB) (all []vector) {
	data, err := os.ReadFile("../vectors/testdata/lane.json")
	check(t, err)
	check(t, json.Unmarshal(data, &all))
	return all
}

func (v vector) direction(t testing.TB) *direction {
	c, _ := chooseCipher([]string{v.Feature})
	d, err := c.newDirection(v.Key)
	check(t, err)
	return d
}

func TestVectors(t *testing.T) {
	for _, v := range vectors(t) {
		t.Run(v.Feature+"/"+v.Name, func(t *testing.T) {
			want := packet{v.Kind, v.Index, v.ID, feedback{v.Stamp, v.Echo, v.Newest, v.Count}, v.Body}
			if plain := want.appendTo(nil); !bytes.Equal(plain, v.Plain) {
				t.Errorf("before sealing: % x", plain)
			}
			if sealed := v.direction(t).seal(nil, &want); !bytes.Equal(sealed, v.Sealed) {
				t.Errorf("sealed: % x", sealed)
			}
			got, ok := parseHeader(v.Sealed)
			if !ok || !v.direction(t).open(v.Sealed, &got) || !bytes.Equal(got.appendTo(nil), v.Plain) {
				t.Errorf("opened: %+v", got)
			}
		})
	}
}

func TestAPacketOpensAfterAnyOutageAndOnlyOnce(t *testing.T) {
	v := vectors(t)[0]
	out, in := v.direction(t), v.direction(t)
	opens := func(index uint64) bool {
		sealed := out.seal(nil, &packet{kind: kindAck, index: index, id: 1})
		p, _ := parseHeader(sealed)
		return in.open(sealed, &p)
	}
	for _, c := range []struct {
		index uint64
		want  bool
	}{
		{65534, true}, {65536, true}, {65535, true}, {65535, false}, {65536, false},
		{1 << 20, true}, {1<<20 - replayWindow + 1, true}, {1<<20 - replayWindow, false}, {65537, false},
	} {
		if got := opens(c.index); got != c.want {
			t.Errorf("packet %d opens: %v", c.index, got)
		}
	}
}

// FuzzOpen checks that only a true packet opens, and that no other keeps a true one from opening.
func FuzzOpen(f *testing.F) {
	all := vectors(f)
	for i, v := range all {
		f.Add(uint8(i), []byte(v.Sealed))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		v := all[int(which)%len(all)]
		in := v.direction(t)
		opens := func(sealed []byte) bool {
			p, ok := parseHeader(sealed)
			return ok && p.id == v.ID && in.open(bytes.Clone(sealed), &p)
		}
		if slices.ContainsFunc(all, func(v vector) bool { return bytes.Equal(v.Sealed, data) }) {
			return
		}
		if opens(data) || !opens(v.Sealed) {
			t.Errorf("% x opens, or keeps the true packet from opening", data)
		}
	})
}

// FuzzSealedByAClient gives a server's lane whatever a client that has the keys can.
func FuzzSealedByAClient(f *testing.F) {
	f.Add([]byte{byte(kindProbe), 8, 0, 1, 0, 2, 0xff, 0, 0, 1, byte(kindResponse), 8, 0, 0, 0, 0, 0, 0, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, script []byte) {
		s := newBareServer(t, FeatureGCM)
		for step := range slices.Chunk(script, 2+feedbackSize) {
			p := packet{kind: kind(step[0]), index: s.client.sent.add(0, kindAck), id: s.lane.id}
			if p.parsePayload(append(make([]byte, headerSize-2), step...)) {
				p.body = padding[:step[1]]
			}
			s.port.take(s.client.out.seal(nil, &p), elsewhere)
			s.lane.epoch = s.lane.epoch.Add(-challengeInterval)
		}
		if rate := s.lane.budget.rate; s.lane.Working() || !(rate >= minRate && rate <= maxRate) {
			t.Errorf("without the token, it works: %v, at a rate of %v", s.lane.Working(), rate)
		}
	})
}
