//! Channels and goroutines. Values cross to the runtime through slots in the frame.

use super::Builder;
use crate::Expr;
use crate::types::{TypeId, WORD};
use llgo_abi::{RuntimeFn, SelectCase};
use std::mem::offset_of;

/// One case of a `select`.
pub struct SelectState<'p> {
    pub channel: Expr<'p>,
    /// What to send. Without it, the case receives.
    pub value: Option<Expr<'p>>,
}

impl<'p> Builder<'_, 'p> {
    pub fn make_chan(&self, ty: TypeId, capacity: &Expr<'p>) -> Expr<'p> {
        let layout = self.package.allocation_layout(self.types.elem(ty));
        Expr::new(ty, [self.runtime(RuntimeFn::MakeChan, &[layout, self.widen(capacity)])])
    }

    pub fn send(&self, channel: &Expr<'p>, value: &Expr<'p>) {
        self.runtime(RuntimeFn::ChanSend, &[channel.scalar(), self.spill(value).address]);
    }

    /// The value, and whether it was sent.
    pub fn recv(&self, channel: &Expr<'p>) -> [Expr<'p>; 2] {
        let slot = self.alloca(self.types.elem(channel.ty));
        let sent = self.runtime(RuntimeFn::ChanReceive, &[channel.scalar(), slot.address]);
        [self.borrow(slot), Self::bool(sent)]
    }

    /// The chosen case or -1, whether a received value was sent, and a value for each receiving
    /// case. Only the chosen case's value may be used.
    pub fn select(&self, states: &[SelectState<'p>], blocking: bool) -> Vec<Expr<'p>> {
        let stride = size_of::<SelectCase>();
        let cases = self.frame_slot((states.len() * stride) as u64, WORD);
        let mut received = Vec::new();
        for (index, SelectState { channel, value }) in states.iter().enumerate() {
            let slot =
                value.as_ref().map_or_else(|| self.alloca(self.types.elem(channel.ty)), |value| self.spill(value));
            received.extend(value.is_none().then_some(slot));
            let set = |field, word| self.store_word(cases, index * stride + field, word);
            set(offset_of!(SelectCase, channel), channel.scalar());
            set(offset_of!(SelectCase, element), slot.address);
            set(offset_of!(SelectCase, send), self.word(value.is_some().into()));
        }
        let args = [cases, self.word(states.len() as u64), self.llvm.bool(blocking)];
        let [chosen, sent] = self.runtime_pair(RuntimeFn::Select, &args);
        [Self::int(chosen), Self::bool(sent)]
            .into_iter()
            .chain(received.iter().map(|&slot| self.borrow(slot)))
            .collect()
    }

    /// Starts a goroutine that calls a `func()`.
    pub fn go(&self, function: &Expr<'p>) {
        self.runtime(RuntimeFn::Go, &[function.scalar()]);
    }
}
