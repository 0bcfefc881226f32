use crate::{Drops, Token, builder, failure, stressed};
use std::collections::HashMap;
use windlass::{Context, Error, Function, Instance, Member, Result, Runtime, Value, block_on};

#[windlass::class(name = "Vec2")]
struct Vector {
    #[js(get, set)]
    x: f64,
    #[js(get, name = "Y")]
    y: f64,
    label: String,
}

#[windlass::class]
impl Vector {
    #[js(constructor)]
    fn new(x: f64, y: f64) -> Result<Vector> {
        if x.is_nan() { Err(Error::range_error("x is NaN")) } else { Ok(Vector { x, y, label: String::new() }) }
    }

    fn unit_x() -> Vector {
        Vector { x: 1.0, y: 0.0, label: "unit".into() }
    }

    #[js(get)]
    fn label(&self) -> &str {
        &self.label
    }

    #[js(set)]
    fn set_label(&mut self, label: &str) {
        self.label = label.to_uppercase();
    }

    fn add(&mut self, cx: &mut Context, other: Instance<Vector>) -> Result<()> {
        other.with(cx, |other, _| (self.x, self.y) = (self.x + other.x, self.y + other.y))
    }

    fn length_later(&self) -> impl Future<Output = f64> + use<> {
        std::future::ready(self.length())
    }

    #[js(skip)]
    fn length(&self) -> f64 {
        self.x.hypot(self.y)
    }
}

fn with_vectors() -> Runtime {
    let mut rt = stressed();
    rt.set_class::<Vector>().unwrap();
    rt
}

#[test]
fn a_struct_behaves_as_a_class() {
    let mut rt = with_vectors();
    let vector: Instance<Vector> =
        rt.eval("var v = new Vec2(1, 4); v.x++; v.add(Vec2.unitX()); v.label = 'sum'; v").unwrap();
    assert_eq!(vector.with(&mut rt, |vector, _| vector.length()).unwrap(), 5.0);
    vector.with_mut(&mut rt, |vector, _| vector.y = 0.0).unwrap();
    let facts: String =
        rt.eval("[v.x, v.Y, v.label, v instanceof Vec2, v, Vec2.length, 'length' in v].join()").unwrap();
    assert_eq!(facts, "3,0,SUM,true,[object Vec2],2,false");
    assert_eq!(block_on(rt.eval_async::<f64>("v.lengthLater()")).unwrap(), 3.0);
}

#[test]
fn scripts_can_extend_it() {
    let source = "class Named extends Vec2 { #n = 2; twice() { return this.x * this.#n } }; new Named(3, 0).twice()";
    assert_eq!(with_vectors().eval::<f64>(source).unwrap(), 6.0);
}

#[test]
fn misuse_is_a_script_error() {
    let mut rt = with_vectors();
    for (source, message) in [
        ("Vec2(1, 2)", "TypeError: Class constructor Vec2 cannot be invoked without 'new'"),
        ("new Vec2(NaN, 2)", "RangeError: x is NaN"),
        ("Vec2.prototype.add.call({})", "TypeError: this: expected an instance of Vec2, found #<Object>"),
        ("var v = Vec2.unitX(); v.add(v)", "TypeError: This Vec2 is in use by a call that has not returned"),
    ] {
        assert_eq!(failure::<()>(&mut rt, source), message);
    }
}

#[windlass::class]
#[derive(Default)]
struct Listeners {
    by_name: HashMap<String, Vec<(u8, Member<Function>)>>,
}

#[windlass::class]
struct Emitter {
    listeners: Listeners,
    #[js(get, set)]
    tag: Option<Member<Value>>,
    _token: Token,
}

#[windlass::class]
impl Emitter {
    #[js(constructor)]
    fn new(cx: &mut Context) -> Emitter {
        Emitter { listeners: Listeners::default(), tag: None, _token: cx.data::<Drops>().unwrap().token() }
    }

    fn on(&mut self, name: String, listener: Member<Function>) {
        self.listeners.by_name.entry(name).or_default().push((0, listener));
    }

    fn emit(&self, cx: &mut Context, name: &str) -> Result<Vec<Value>> {
        self.listeners.by_name[name].iter().map(|(_, listener)| listener.get(cx)?.call(cx, ())).collect()
    }
}

fn with_emitters(mut rt: Runtime) -> (Runtime, Drops) {
    let drops = Drops::default();
    rt.set_data(drops.clone());
    rt.set_class::<Emitter>().unwrap();
    rt.eval::<()>("function make(n) { const e = new Emitter; e.on('x', () => e.tag.n); e.tag = { e, n }; return e }")
        .unwrap();
    (rt, drops)
}

#[test]
fn a_struct_that_holds_a_callback_to_itself_is_collected() {
    let (mut rt, drops) = with_emitters(stressed());
    rt.eval::<()>("var kept = make(7); for (let n = 0; n < 100; n++) make(n)").unwrap();
    rt.collect_garbage();
    assert_eq!((drops.count(), rt.eval::<Vec<u8>>("kept.emit('x')").unwrap()), (100, vec![7]));
    drop(rt);
    assert_eq!(drops.count(), 101);
}

#[test]
fn such_cycles_are_garbage_to_the_memory_limit() {
    let (mut rt, drops) = with_emitters(builder().memory_limit(1 << 20).build());
    rt.eval::<()>("for (let n = 0; n < 20000; n++) make(n)").unwrap();
    assert!(drops.count() > 15_000);
}

#[test]
fn many_members_stay_alive() {
    let (mut rt, _) = with_emitters(builder().build());
    rt.eval::<()>("var e = new Emitter; for (let n = 0; n < 2000; n++) e.on('x', () => n)").unwrap();
    rt.collect_garbage();
    assert!(rt.eval::<Vec<u32>>("e.emit('x')").unwrap().into_iter().eq(0..2000));
}

#[test]
fn a_member_can_hold_any_kind_of_value() {
    let (mut rt, _) = with_emitters(stressed());
    let tag_all = "var all = ['length', Symbol.iterator, 0.5, 1n << 70n, 'long'.repeat(9000), 'a' + Math.PI]
        .map(tag => Object.assign(new Emitter, { tag }))";
    let describe = "all.map(({ tag }) => String(tag).length)";
    rt.eval::<()>(tag_all).unwrap();
    rt.collect_garbage();
    assert_eq!(rt.eval::<Vec<u32>>(describe).unwrap(), [6, 23, 3, 22, 36000, 18]);
}

#[test]
fn a_member_that_is_moved_out_is_a_root_again() {
    let (mut rt, drops) = with_emitters(builder().build());
    let emitter: Instance<Emitter> = rt.eval("(() => { const e = new Emitter; e.tag = [1, 2]; return e })()").unwrap();
    rt.collect_garbage();
    let tag = emitter.with_mut(&mut rt, |emitter, _| emitter.tag.take().unwrap()).unwrap();
    drop(emitter);
    rt.collect_garbage();
    assert_eq!((drops.count(), tag.get(&mut rt).unwrap().to::<Vec<u8>>(&mut rt).unwrap()), (1, vec![1, 2]));
}
