package main

// An && or || whose value is used splits its statement over several blocks: one that starts it, those
// that run on some paths only, and one whose phi joins them. A chain is a block with the joins that
// follow from it. It runs from top to bottom like one block, with each phi standing for the branches
// that lead to it, so instructions can be moved along it.

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// logicalPhi returns the value of the && or || that ends in the block, if one does.
func logicalPhi(block *ssa.BasicBlock) *ssa.Phi {
	for _, instr := range block.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			break
		}
		if phi.Comment == "&&" || phi.Comment == "||" {
			return phi
		}
	}
	return nil
}

// nextInChain is nil at the end of a chain.
func nextInChain(block *ssa.BasicBlock) *ssa.BasicBlock {
	for _, below := range block.Dominees() {
		if logicalPhi(below) != nil {
			return below
		}
	}
	return nil
}

// operandsOf counts the first test of an && or || as the operand of its phi.
func operandsOf(instr ssa.Instruction) []*ssa.Value {
	if isPhi(instr) {
		instr = terminator(instr.Block().Idom())
	}
	return instr.Operands(nil)
}

func isPhi(instr ssa.Instruction) bool {
	_, ok := instr.(*ssa.Phi)
	return ok
}

// orderBlocks returns the instructions of each of the function's blocks, as gc would order them.
func (facts *syntaxFacts) orderBlocks(fn *ssa.Function) [][]ssa.Instruction {
	ordered := make([][]ssa.Instruction, len(fn.Blocks))
	for _, first := range fn.DomPreorder() {
		if ordered[first.Index] != nil {
			continue
		}
		var chain []ssa.Instruction
		for block := first; block != nil; block = nextInChain(block) {
			phis := slices.IndexFunc(block.Instrs, func(instr ssa.Instruction) bool { return !isPhi(instr) })
			ordered[block.Index] = append([]ssa.Instruction{}, block.Instrs[:phis]...)
			if block != first {
				chain = append(chain, logicalPhi(block))
			}
			chain = append(chain, block.Instrs[phis:len(block.Instrs)-1]...)
		}
		block := first
		for _, instr := range facts.withAddressesAtStores(facts.inGcOrder(chain)) {
			if isPhi(instr) {
				block = instr.Block()
			} else {
				ordered[block.Index] = append(ordered[block.Index], instr)
			}
		}
	}
	for _, block := range fn.Blocks {
		ordered[block.Index] = append(ordered[block.Index], terminator(block))
	}
	return ordered
}
