package sig

import _ "unsafe" // for go:linkname

// With gc these are byte patterns that tools look for in an executable. Calling them does nothing.

//go:linkname markBoringCrypto crypto/internal/boring/sig.BoringCrypto
func markBoringCrypto() {}

//go:linkname markFIPSOnly crypto/internal/boring/sig.FIPSOnly
func markFIPSOnly() {}

//go:linkname markStandardCrypto crypto/internal/boring/sig.StandardCrypto
func markStandardCrypto() {}
