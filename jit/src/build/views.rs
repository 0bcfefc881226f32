//! The accessors of `DataView`, for as long as no buffer has been detached or resized.

use super::*;
use windlass_vm::Protector;
use windlass_vm::data_view::DATA_VIEW;
use windlass_vm::typed_array::ElementType;

impl Builder<'_> {
    /// Gives `None`, having done nothing, if the method must be called.
    pub(super) fn view_method(&mut self, name: &str, view: NodeId, arguments: &[NodeId]) -> Option<Option<NodeId>> {
        let (verb, element) = name.split_at_checked(3)?;
        let element = ElementType::ALL
            .iter()
            .copied()
            .find(|it| format!("{it:?}") == element)
            .filter(|&it| elements::is_number(it))?;
        let (index, value, order) = match (verb, arguments) {
            ("get", &[index, ref order @ ..]) => (index, None, order.first()),
            ("set", &[index, value, ref order @ ..]) => (index, Some(value), order.first()),
            _ => return None,
        };
        self.rely_on(Protector::FIXED_BUFFERS).then_some(())?;
        self.guard_class(view, &DATA_VIEW);
        let (index, value) = (self.expect_exact_int32(index), value.map(|value| self.typed_operand(element, value)));
        let length = self.load_int(view, Field::TYPED_LENGTH);
        let starts = self.int_operation(IntOp::Subtract, length, element.size() as i32 - 1);
        let bounds = [index, self.int_operation(IntOp::Max, starts, 0)];
        self.guard(Test::Below, &bounds, true, Reason::OutOfBounds);
        let access = |it: &mut Self, is_big_endian: bool| {
            let data = it.emit(Op::Load(Field::TYPED_DATA), &[view]);
            let Some(value) = value else {
                return Some(it.load_typed_element(Op::LoadView(element, is_big_endian), [data, index]));
            };
            it.emit(Op::StoreView(element, is_big_endian), &[data, index, value]);
            Some(it.undefined())
        };
        let is_little_endian = order.copied().unwrap_or_else(|| self.undefined());
        Some(self.choose(Test::Truthy, &[is_little_endian], |it| access(it, false), |it| access(it, true)))
    }
}
