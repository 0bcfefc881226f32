use crate::{eval, object, with_vm};
use windlass_vm::gc::Collection;
use windlass_vm::shape::ShapeFlags;
use windlass_vm::watch::Record;
use windlass_vm::{ArrayFlags, Shape, Vm};

fn shape(vm: &mut Vm, source: &str) -> Shape {
    object(vm, source).shape(vm)
}

#[test]
fn objects_with_the_same_keys_in_the_same_order_share_a_shape() {
    with_vm(|vm| {
        let point = shape(vm, "({ x: 1, y: 2 })");
        assert_eq!(shape(vm, "({ x: 'a', y: 0.5 })"), point);
        assert_ne!(shape(vm, "({ y: 1, x: 2 })"), point);
        assert_eq!(point.object_words() * 8, 32);
    });
}

#[test]
fn a_constructor_learns_how_much_room_its_objects_need() {
    with_vm(|vm| {
        let first = shape(
            vm,
            "function P() { this.a = 1; this.b = 2 } function make() { const p = new P; p.c = 3; return p } make()",
        );
        assert_eq!(shape(vm, "for (let i = 0; i < 20; i++) make(); make()"), first);
        assert_eq!(first.inline_capacity(), 3);
        let tree = shape(vm, "function T(n) { this.left = n && new T(n - 1); this.depth = n } new T(20)");
        assert_eq!(tree.inline_capacity(), 2);
    });
}

#[test]
fn a_field_widens_without_a_new_shape() {
    with_vm(|vm| {
        let before = shape(vm, "var o = { field: 1 }; o");
        assert_eq!(before.record(), Record::INT32);
        assert_eq!(shape(vm, "o.field = 0.5; o"), before);
        assert_eq!(before.record(), Record::INT32 | Record::DOUBLE | Record::OVERWRITTEN);
        eval(vm, "Object.assign(o, { field: null }); Reflect.set(o, 'field', o)");
        assert_eq!(before.record(), Record::all());
    });
}

#[test]
fn deleting_the_newest_property_goes_back_and_any_other_makes_a_dictionary() {
    with_vm(|vm| {
        let full = shape(vm, "var o = { a: 1, b: 2, c: 3 }; o");
        assert_eq!(Some(shape(vm, "delete o.c; o")), full.parent());
        assert!(shape(vm, "delete o.a; o").is(ShapeFlags::DICTIONARY));
        assert!(
            shape(vm, "var map = {}; for (let i = 0; i < 50; i++) map['k' + i] = i; map").is(ShapeFlags::DICTIONARY)
        );
    });
}

#[test]
fn element_kinds_widen_within_one_shape() {
    with_vm(|vm| {
        let array = object(vm, "var a = [1, 2]; a");
        let (before, flags) = (array.shape(vm), || array.as_array().unwrap().flags());
        assert_eq!(flags(), ArrayFlags::empty());
        eval(vm, "a[0] = 0.5");
        assert_eq!(flags(), ArrayFlags::DOUBLES);
        eval(vm, "a[5] = 'text'");
        assert_eq!((flags(), array.shape(vm)), (ArrayFlags::KIND, before));
    });
}

#[test]
fn an_array_that_is_filled_backwards_becomes_dense() {
    with_vm(|vm| {
        let array = object(vm, "var a = []; a[99999] = 1; a").as_array().unwrap();
        assert!(array.is(ArrayFlags::SPARSE));
        eval(vm, "for (let i = 99998; i >= 0; i--) a[i] = i");
        assert_eq!((array.is(ArrayFlags::SPARSE), array.len(), array.values()[77]), (false, 100_000, 77.into()));
    });
}

#[test]
fn unused_shapes_are_collected() {
    with_vm(|vm| {
        eval(vm, "var all = []; for (let i = 0; i < 500; i++) all.push({ ['key' + i]: i })");
        assert!(vm.shapes.iter().count() > 500);
        eval(vm, "all = null");
        vm.collect(Collection::Full);
        assert!(vm.shapes.iter().count() < 100);
    });
}
