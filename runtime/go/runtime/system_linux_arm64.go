package runtime

import "internal/cpu"

const systemCallWrite = 64

func describeProcessor() {
	const hardwareCapabilities = 16
	for vector := getAuxv(); len(vector) > 0; vector = vector[2:] {
		if vector[0] == hardwareCapabilities {
			cpu.HWCap = uint(vector[1])
		}
	}
}
