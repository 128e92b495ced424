// An update searches once, and a key made from bytes is not copied.
package p

func Count(m map[string]int, word string) { m[word]++ }

func Find(m map[string]int, word []byte) int { return m[string(word)] }
