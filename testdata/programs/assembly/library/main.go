// The library's own assembly gives gc's results, to the last bit.
package main

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"fmt"
	"hash/crc32"
	"math"
	"math/big"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	data := make([]byte, 5003)
	for i := range data {
		data[i] = byte(i * i >> 3)
	}
	fmt.Printf("%x\n%x\n%x\n", md5.Sum(data), sha1.Sum(data), sha256.Sum256(data))
	fmt.Printf("%x\n%x\n", sha512.Sum512_256(data), sha3.Sum256(data))
	fmt.Println(crc32.ChecksumIEEE(data), crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))

	gcm := must(cipher.NewGCM(must(aes.NewCipher(data[:32]))))
	sealed := gcm.Seal(nil, data[:12], data, data[:7])
	fmt.Printf("%x %d\n", sealed[len(data):], len(must(gcm.Open(nil, data[:12], sealed, data[:7]))))

	for _, curve := range []ecdh.Curve{ecdh.P256(), ecdh.X25519()} {
		ours, theirs := must(curve.NewPrivateKey(data[10:42])), must(curve.NewPrivateKey(data[20:52]))
		fmt.Printf("%x\n", must(ours.ECDH(theirs.PublicKey())))
	}

	x, y := new(big.Int).SetBytes(data[:2000]), new(big.Int).SetBytes(data[2000:])
	fmt.Println(new(big.Int).Mod(x.Mul(x, y), new(big.Int).Lsh(big.NewInt(977), 150)))

	// Exp is left out of the sum, since its last bit depends on the processor.
	var bits uint64
	for x := 0.013; x < 500; x *= 1.01 {
		bits = bits*31 + math.Float64bits(math.Log(x)) + math.Float64bits(math.Hypot(x, 3))
	}
	fmt.Printf("%x %.14g\n", bits, math.Exp(2.5))
}
