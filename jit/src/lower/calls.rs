//! Calls out of compiled code. A throw is the result zero.

use super::*;
use crate::ir::{Callee, OriginId};
use crate::runtime::Helper;
use windlass_vm::tier::Site;
use windlass_vm::{Closure, FunctionInfo};

const PREVIOUS: i32 = ACTIVATION + offset_of!(Activation, previous) as i32;

impl Lowering<'_> {
    pub(super) fn call_address(&mut self, target: Value, arguments: &[Value], ty: Type) -> Value {
        let call = self.call_with(target, arguments, ty, self.builder.func.signature.call_conv);
        self.builder.inst_results(call)[0]
    }

    pub(super) fn call_with(
        &mut self,
        target: Value,
        arguments: &[Value],
        ty: Type,
        conv: CallConv,
    ) -> cranelift_codegen::ir::Inst {
        let entry = self.signatures.entry((arguments.len(), ty, conv));
        let signature = *entry.or_insert_with(|| self.builder.import_signature(signature(arguments.len(), ty, conv)));
        self.builder.ins().call_indirect(signature, target, arguments)
    }

    pub(super) fn store_in_buffer(&mut self, value: Value, offset: i32) {
        let size = &mut self.builder.func.sized_stack_slots[self.buffer].size;
        *size = (*size).max(offset as u32 + 8);
        // Stores are most of what exits do, so those of one block share the instruction for the address.
        let block = self.builder.current_block();
        let known = self.buffer_address.filter(|&(place, _)| Some(place) == block).map(|(_, address)| address);
        let address = known.unwrap_or_else(|| self.builder.ins().stack_addr(I64, self.buffer, 0));
        self.buffer_address = block.map(|block| (block, address));
        self.store(value, address, offset as usize);
    }

    /// Puts values in the buffer, and gives their number and address.
    pub(super) fn list(&mut self, nodes: &[NodeId]) -> [Value; 2] {
        for (&node, offset) in nodes.iter().zip((LIST..).step_by(8)) {
            let value = self.tagged(node);
            self.store_in_buffer(value, offset);
        }
        [self.word(nodes.len()), self.list_address()]
    }

    pub(super) fn list_address(&mut self) -> Value {
        let size = &mut self.builder.func.sized_stack_slots[self.buffer].size;
        *size = (*size).max(LIST as u32 + 8);
        self.builder.ins().stack_addr(I64, self.buffer, LIST)
    }

    pub(super) fn remember_activation(&mut self) {
        let previous = self.load_from_vm(offset_of!(Vm, activation));
        self.store_in_buffer(previous, PREVIOUS);
    }

    pub(super) fn restore_activation(&mut self) {
        let (previous, vm) =
            (self.builder.ins().stack_load(I64, I64, self.buffer, PREVIOUS), self.word(self.addresses.vm));
        self.store(previous, vm, offset_of!(Vm, activation));
    }

    /// Makes a call during which the stack may be walked. `call` gets the runtime's address.
    fn at_site(&mut self, origin: OriginId, call: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        if !self.keeps_activation {
            self.remember_activation();
        }
        let site = self.word(self.addresses.sites + origin.index() * size_of::<Site>());
        self.store_in_buffer(site, ACTIVATION + offset_of!(Activation, site) as i32);
        let (activation, vm) =
            (self.builder.ins().stack_addr(I64, self.buffer, ACTIVATION), self.word(self.addresses.vm));
        self.store(activation, vm, offset_of!(Vm, activation));
        let result = call(self, vm);
        if !self.keeps_activation {
            self.restore_activation();
        }
        result
    }

    /// In a cold block the call goes through the stub that saves all registers, so that hot code spills nothing for it.
    fn call_helper(&mut self, helper: &Helper, arguments: &[Value], origin: OriginId) -> Value {
        let call = |this: &mut Self, vm: Value| {
            if !this.is_cold {
                let target = this.word(helper.address());
                return this.call_address(target, &[&[vm], arguments].concat(), I64);
            }
            for (&argument, offset) in [vm].iter().chain(arguments).zip((COLD_ARGUMENTS..).step_by(8)) {
                this.store_in_buffer(argument, offset);
            }
            let (target, stub) = (this.word(helper.address()), this.word(this.backend.stub.address));
            let buffer = this.builder.ins().stack_addr(I64, this.buffer, COLD_ARGUMENTS);
            this.call_with(stub, &[target, buffer], I64, CallConv::PreserveAll);
            this.builder.ins().stack_load(I64, I64, this.buffer, COLD_ARGUMENTS)
        };
        if helper.may_throw {
            return self.at_site(origin, call);
        }
        let vm = self.word(self.addresses.vm);
        call(self, vm)
    }

    /// Calls a helper that throws nothing that a script could catch here.
    pub(super) fn call_rarely(&mut self, helper: &Helper, arguments: &[Value], origin: OriginId) -> Value {
        let result = self.call_helper(helper, arguments, origin);
        if helper.may_throw {
            let unwind = self.unwind();
            self.leave_if(result, false, unwind);
        }
        result
    }

    pub(super) fn call(&mut self, callee: Callee, caught: bool) -> Value {
        let node = self.node;
        let (fixed, listed) = match callee {
            Callee::Helper { listed: Some(listed), .. } => (node.inputs.len() - usize::from(listed), true),
            Callee::Closure => (2, true),
            _ => (node.inputs.len(), false),
        };
        let list = listed.then(|| self.list(&node.inputs[fixed..]));
        let mut arguments: Vec<Value> = node.inputs[..fixed].iter().map(|&input| self.tagged(input)).collect();
        arguments.extend(list.into_iter().flatten());
        let result = match callee {
            Callee::Helper { helper, .. } if !helper.may_throw => {
                return self.call_helper(helper, &arguments, node.origin);
            }
            Callee::Helper { helper, .. } => self.call_helper(helper, &arguments, node.origin),
            Callee::Direct(info) => self.at_site(node.origin, |this, vm| {
                let entry = this.word(info + FunctionInfo::DIRECT_OFFSET);
                let target = this.load(I64, entry, 0);
                this.call_address(target, &[&arguments[..], &[vm]].concat(), I64)
            }),
            Callee::Closure => self.at_site(node.origin, |this, vm| {
                let info = this.load(I64, arguments[0], Closure::INFO * 8);
                let target = this.load(I64, info, FunctionInfo::ENTRY_OFFSET);
                this.call_address(target, &[&[vm], &arguments[..]].concat(), I64)
            }),
        };
        if !caught {
            let thrown = if node.state.is_some() { self.exit() } else { self.unwind() };
            self.leave_if(result, false, thrown);
        }
        result
    }
}
