package lane

import (
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/pion/rtp"
	"github.com/pion/srtp/v3"
)

// The features of a hello and a welcome that stand for the lane, each with its cipher.
const (
	FeatureGCM = "lane-aes-gcm"
	FeatureCM  = "lane-aes-cm"
)

const (
	keySize = 16
	// replayWindow is by how many packets one may be overtaken.
	replayWindow = 128
)

type cipher struct {
	feature  string
	profile  srtp.ProtectionProfile
	saltSize int
}

// ciphers has the better one first.
var ciphers = [...]cipher{
	{FeatureGCM, srtp.ProtectionProfileAeadAes128Gcm, 12},
	{FeatureCM, srtp.ProtectionProfileAes128CmHmacSha1_80, 14},
}

func chooseCipher(features []string) (cipher, bool) {
	for _, c := range ciphers {
		if slices.Contains(features, c.feature) {
			return c, true
		}
	}
	return cipher{}, false
}

func (c cipher) newKey() []byte {
	key := make([]byte, keySize+c.saltSize)
	rand.Read(key)
	return key
}

// direction seals the packets that go one way, or opens them. It is not safe for two goroutines.
type direction struct {
	context *srtp.Context
	header  rtp.Header // without one, pion allocates it for each packet
}

func (c cipher) newDirection(key []byte) (*direction, error) {
	if len(key) != keySize+c.saltSize {
		return nil, fmt.Errorf("a key for %s has %d bytes, not %d", c.feature, keySize+c.saltSize, len(key))
	}
	context, err := srtp.CreateContext(key[:keySize], key[keySize:], c.profile, srtp.SRTPReplayProtection(replayWindow))
	return &direction{context: context}, err
}

// seal returns the packet for the wire, in buffer if that has room for maxPacket.
func (d *direction) seal(buffer []byte, p *packet) []byte {
	plain := p.appendTo(buffer[:0])
	d.context.SetROC(p.id, uint32(p.index>>16))
	sealed, err := d.context.EncryptRTP(plain, plain, &d.header)
	if err != nil {
		panic(err) // the header is ours, and no lane lasts for 2⁴⁸ packets
	}
	return sealed
}

// open decrypts in place the packet whose header is in p, which must have the lane's id, and fills in the rest.
// It reports false for one that is forged, cut or replayed.
func (d *direction) open(sealed []byte, p *packet) bool {
	// SRTP guesses the rollover counter, and would guess wrong for good after a long outage. A false one
	// fails the tag and lasts only until the next packet: the replay window moves only for a true one.
	d.context.SetROC(p.id, uint32(p.index>>16))
	plain, err := d.context.DecryptRTP(sealed, sealed, &d.header)
	return err == nil && p.parsePayload(plain)
}
