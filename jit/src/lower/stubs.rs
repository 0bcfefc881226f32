//! The functions that all compiled code shares. They change no register, so a cold path that calls one costs the hot
//! path nothing.

use super::*;
use cranelift_codegen::ir::types::I16;
use windlass_vm::gc::{self, Header, Heap};

/// How many arguments [`cold_call`] passes on.
pub const COLD_ARGUMENT_COUNT: usize = 6;

fn stub(isa: &dyn TargetIsa, parameters: usize, fill: impl FnOnce(&mut FunctionBuilder, &[Value])) -> Function {
    let signature = signature(parameters, I64, CallConv::PreserveAll);
    let mut function = Function::with_name_signature(UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let parameters = builder.block_params(entry).to_vec();
    fill(&mut builder, &parameters);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    function
}

/// `(function, words)` calls the function with those words, and puts its result in the first.
pub fn cold_call(isa: &dyn TargetIsa) -> Function {
    stub(isa, 2, |builder, parameters| {
        let arguments: [_; COLD_ARGUMENT_COUNT] =
            std::array::from_fn(|index| builder.ins().load(I64, TRUSTED, parameters[1], 8 * index as i32));
        let called = builder.import_signature(signature(COLD_ARGUMENT_COUNT, I64, isa.default_call_conv()));
        let call = builder.ins().call_indirect(called, parameters[0], &arguments);
        let result = builder.inst_results(call)[0];
        builder.ins().store(TRUSTED, result, parameters[1], 0);
    })
}

/// `(vm, owner, slot)` is the barrier for a pointer in an old cell. It makes no call if the target is young and the
/// slot's card is listed already.
pub fn barrier(isa: &dyn TargetIsa, cold_call: usize) -> Function {
    stub(isa, 3, |builder, parameters| {
        let (owner, slot, (chunk, bitmap, card)) = (parameters[1], parameters[2], Heap::REMEMBERED_BITS);
        let [young, small, slow, done] = [(); 4].map(|()| builder.create_block());
        let target = builder.ins().load(I64, TRUSTED, slot, 0);
        let state = builder.ins().load(I8, TRUSTED, target, offset_of!(Header, state) as i32);
        let is_old = builder.ins().band_imm_u(state, i64::from(gc::OLD));
        builder.ins().brif(is_old, slow, &[], young, &[]);

        builder.switch_to_block(young);
        // The size does not tell: a window on a large cell has one.
        let state = builder.ins().load(I8, TRUSTED, owner, offset_of!(Header, state) as i32);
        let is_large = builder.ins().band_imm_u(state, i64::from(gc::LARGE));
        let [large, whole, found] = [(); 3].map(|()| builder.create_block());
        builder.ins().brif(is_large, large, &[], small, &[]);

        builder.switch_to_block(large);
        let words = builder.ins().load(I16, TRUSTED, owner, offset_of!(Header, words) as i32);
        let is_window = builder.ins().icmp_imm_u(IntCC::Equal, words, i64::from(gc::WINDOW_WORDS));
        builder.ins().brif(is_window, slow, &[], whole, &[]);

        builder.switch_to_block(whole);
        let (offset, words) =
            (builder.ins().isub(slot, owner), builder.ins().load(I64, TRUSTED, owner, Heap::LARGE_WORDS_OFFSET));
        let index = builder.ins().ushr_imm_u(offset, i64::from(card.ilog2()));
        let index = builder.ins().iadd(index, words);
        let scaled = builder.ins().ishl_imm_u(index, 3);
        let address = builder.ins().iadd(owner, scaled);
        builder.ins().jump(found, &[address.into(), offset.into()]);

        builder.switch_to_block(small);
        let start = builder.ins().band_imm_s(slot, -(chunk as i64));
        let offset = builder.ins().isub(slot, start);
        let index = builder.ins().ushr_imm_u(offset, i64::from(card.ilog2()));
        let scaled = builder.ins().ishl_imm_u(index, 3);
        let address = builder.ins().iadd(start, scaled);
        let address = builder.ins().iadd_imm_s(address, bitmap as i64);
        builder.ins().jump(found, &[address.into(), slot.into()]);

        let [address, position] = [(); 2].map(|()| builder.append_block_param(found, I64));
        builder.switch_to_block(found);
        let (bits, listed) = (builder.ins().load(I64, TRUSTED, address, 0), builder.create_block());
        builder.ins().brif(bits, listed, &[], slow, &[]);

        builder.switch_to_block(listed);
        let (one, bit) = (builder.ins().iconst(I64, 1), builder.ins().ushr_imm_u(position, 3));
        let mask = builder.ins().ishl(one, bit);
        let bits = builder.ins().bor(bits, mask);
        builder.ins().store(TRUSTED, bits, address, 0);
        builder.ins().jump(done, &[]);

        builder.switch_to_block(slow);
        let size = 8 * COLD_ARGUMENT_COUNT as u32;
        let buffer = builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
        for (&argument, offset) in parameters.iter().zip((0..).step_by(8)) {
            builder.ins().stack_store(I64, argument, buffer, offset);
        }
        let [callee, helper] = [cold_call, runtime::BARRIER.address()].map(|it| builder.ins().iconst(I64, it as i64));
        let buffer = builder.ins().stack_addr(I64, buffer, 0);
        let called = builder.import_signature(signature(2, I64, CallConv::PreserveAll));
        builder.ins().call_indirect(called, callee, &[helper, buffer]);
        builder.ins().jump(done, &[]);
        builder.switch_to_block(done);
    })
}
