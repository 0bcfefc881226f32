use crate::{eval, with_vm};
use windlass_vm::cache::call::Target;
use windlass_vm::cache::{Action, ElementProfile, MAX_CASES, Site, State};
use windlass_vm::{ArrayFlags, Closure, Value, Vm};

/// The first cache of the global function `f`.
fn site(vm: &mut Vm) -> Site {
    let feedback = eval(vm, "f").cast::<Closure>().unwrap().info().feedback(vm).unwrap();
    feedback.sites().next().unwrap().2
}

fn actions(vm: &mut Vm) -> Vec<Action> {
    site(vm).cases().map(|case| case.action()).collect()
}

#[test]
fn a_site_goes_from_empty_to_megamorphic() {
    for (function, state_after) in [("o.x", "f(o) === 1"), ("o.x = 2", "f(o), o.x === 2")] {
        with_vm(|vm| {
            eval(vm, &format!("function f(o) {{ return {function} }}"));
            assert_eq!(site(vm).state(), State::Empty);
            for shapes in 1..=MAX_CASES + 3 {
                assert_eq!(eval(vm, &format!("var o = {{ p{shapes}: 0, x: 1 }}; {state_after}")), Value::TRUE);
                let expected = match shapes {
                    1 => State::Monomorphic,
                    ..=MAX_CASES => State::Polymorphic,
                    _ => State::Megamorphic,
                };
                assert_eq!(site(vm).state(), expected);
            }
        });
    }
}

#[test]
fn a_megamorphic_site_stops_missing() {
    with_vm(|vm| {
        eval(
            vm,
            "var all = []; for (let i = 0; i < 100; i++) all.push({ ['p' + i]: 0, x: i }); function f(o) { return o.x }",
        );
        eval(vm, "function sum() { let n = 0; for (let i = 0; i < 10000; i++) n += f(all[i % 100]); return n } sum()");
        let misses = vm.caches.misses;
        assert_eq!(eval(vm, "sum()"), 495_000.into());
        assert!(vm.caches.misses - misses < 1000, "{} of 10,000 loads missed", vm.caches.misses - misses);
    });
}

#[test]
fn each_kind_of_load_has_its_action() {
    with_vm(|vm| {
        eval(vm, "function f(o) { return o.length } class A { length() {} } class B { get length() { return 1 } }");
        eval(vm, "[{ length: 1 }, new A, new B, {}, [], 'text'].forEach(f)");
        use Action::*;
        assert_eq!(actions(vm), [Inline, Binding, BindingAccessor, Missing, ArrayLength, StringLength]);
    });
}

#[test]
fn each_kind_of_store_has_its_action() {
    with_vm(|vm| {
        eval(vm, "function f(o) { o.x = 1 } class A { set x(v) {} }");
        eval(vm, "[{ x: 0 }, {}, { a: 0 }, new A, Object.freeze({ x: 0 })].forEach(f)");
        use Action::*;
        assert_eq!(actions(vm), [Inline, AddInline, AddOverflow, BindingAccessor, Generic]);
    });
}

#[test]
fn only_a_change_to_the_same_name_expires_an_inherited_case() {
    with_vm(|vm| {
        eval(vm, "function f(o) { return o.m } class A {} class B extends A {} A.prototype.m = 1; var b = new B; f(b)");
        let case = site(vm).cases().next().unwrap();
        assert_eq!(eval(vm, "B.prototype.other = 0; A.prototype.m = 2; f(b)"), 2.into());
        assert!(case.is_valid());
        eval(vm, "B.prototype.m = 3");
        assert!(!case.is_valid());
        assert_eq!(eval(vm, "f(b)"), 3.into());
        assert_eq!(site(vm).state(), State::Monomorphic);
    });
}

#[test]
fn a_setter_added_to_a_prototype_stops_a_cached_addition() {
    with_vm(|vm| {
        eval(vm, "function f(o) { o.x = 1; return o } class A {} f(new A); f(new A)");
        assert_eq!(actions(vm), [Action::AddInline]);
        eval(vm, "var seen; Object.defineProperty(A.prototype, 'x', { set(v) { seen = v } })");
        assert_eq!(eval(vm, "!Object.hasOwn(f(new A), 'x') && seen"), 1.into());
    });
}

#[test]
fn a_cached_global_sees_deletion_and_shadowing() {
    with_vm(|vm| {
        assert_eq!(
            eval(vm, "globalThis.g = 1; function f() { return typeof g === 'undefined' ? 0 : g } f(); f()"),
            1.into()
        );
        assert_eq!(eval(vm, "delete globalThis.g; f()"), 0.into());
        assert_eq!(eval(vm, "globalThis.g = 2; f()"), 2.into());
        assert_eq!(eval(vm, "let g = 3; f()"), 3.into());
    });
}

#[test]
fn a_call_profile_knows_a_function_literal_by_all_its_closures() {
    with_vm(|vm| {
        eval(vm, "function f(g) { return g() } const make = () => () => 1");
        assert_eq!(site(vm).call_target(), Target::None);
        let closure = eval(vm, "f(make()); f(make()); make()").cast::<Closure>().unwrap();
        assert_eq!((site(vm).call_target(), site(vm).call_count()), (Target::Function(closure.info()), 2));
        eval(vm, "f(() => 2)");
        assert_eq!((site(vm).call_target(), site(vm).call_count()), (Target::Many, 3));
    });
}

#[test]
fn a_keyed_site_notes_element_kinds_and_holes() {
    with_vm(|vm| {
        eval(vm, "function f(a, i) { return a[i] } f([1, 2], 0)");
        assert_eq!(site(vm).element_profile(), ElementProfile::INDEXED | ElementProfile::ARRAY);
        eval(vm, "f([0.5], 0); f([1], 5)");
        let profile = site(vm).element_profile();
        assert_eq!((profile.array_flags(), profile.contains(ElementProfile::HOLE)), (ArrayFlags::DOUBLES, true));
        assert_eq!(site(vm).state(), State::Empty);
    });
}
