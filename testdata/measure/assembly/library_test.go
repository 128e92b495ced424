// Package assembly times the parts of the library that are written in assembly.
package assembly

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/sha256"
	"hash/crc32"
	"math"
	"math/big"
	"testing"
)

var data = bytes.Repeat([]byte("0123456789abcdef"), 512)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func BenchmarkSHA256(b *testing.B) {
	for b.Loop() {
		sha256.Sum256(data)
	}
}

func BenchmarkAESGCM(b *testing.B) {
	gcm := must(cipher.NewGCM(must(aes.NewCipher(data[:16]))))
	var sealed []byte
	for b.Loop() {
		sealed = gcm.Seal(sealed[:0], data[:12], data, nil)
	}
}

func BenchmarkP256(b *testing.B) {
	key := must(ecdh.P256().NewPrivateKey(data[:32]))
	for b.Loop() {
		must(key.ECDH(key.PublicKey()))
	}
}

func BenchmarkCRC32(b *testing.B) {
	for b.Loop() {
		crc32.ChecksumIEEE(data)
	}
}

func BenchmarkBigMul(b *testing.B) {
	x, y := new(big.Int).SetBytes(data[:1024]), new(big.Int).SetBytes(data[1:1025])
	var product big.Int
	for b.Loop() {
		product.Mul(x, y)
	}
}

// The function is so short that this shows the cost of a call.
func BenchmarkHypot(b *testing.B) {
	for b.Loop() {
		math.Hypot(3, 4)
	}
}
