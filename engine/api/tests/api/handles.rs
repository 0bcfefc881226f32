use crate::{Drops, builder, stressed};
use windlass::{Array, BigInt, Engine, Error, Function, Object, Promise, Runtime, Script, Symbol, Value};

#[test]
fn everything_can_cross_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<(Engine, Script, Error, Value, Function, Promise)>();

    let script = Engine::new().compile("count.js", "let count = 0; () => ++count").unwrap();
    let mut rt = stressed();
    let next: Function = rt.run(&script).unwrap();
    for expected in 1..4 {
        std::thread::scope(|scope| _ = scope.spawn(|| assert_eq!(next.call::<i32>(&mut rt, ()).unwrap(), expected)));
    }
}

#[test]
fn a_handle_keeps_its_value_and_follows_it() {
    let mut rt = stressed();
    let objects: Vec<Object> = (0..200).map(|n| rt.eval(&format!("({{ n: {n} }})")).unwrap()).collect();
    rt.collect_garbage();
    for (n, object) in objects.iter().enumerate() {
        assert_eq!(object.get::<usize>(&mut rt, "n").unwrap(), n);
    }
}

#[test]
fn a_dropped_handle_lets_its_value_go() {
    let (mut rt, drops) = (builder().build(), Drops::default());
    let token = drops.token();
    let function = Function::new(&mut rt, "f", move || _ = std::hint::black_box(&token)).unwrap();
    rt.collect_garbage();
    assert_eq!(drops.count(), 0);
    std::thread::spawn(move || drop(function)).join().unwrap();
    rt.collect_garbage();
    assert_eq!(drops.count(), 1);
}

#[test]
fn the_wrong_runtime_is_an_error() {
    let (mut first, mut second) = (builder().build(), builder().build());
    let function: Function = first.eval("() => 1").unwrap();
    assert!(matches!(function.call::<()>(&mut second, ()), Err(Error::WrongRuntime)));
    assert!(matches!(second.set("f", vec![&function]), Err(Error::WrongRuntime)));
    drop(first);
    assert!(matches!(function.call::<()>(&mut builder().build(), ()), Err(Error::WrongRuntime)));
}

#[test]
fn dropping_a_runtime_drops_a_cycle_through_a_closure_once() {
    let (mut rt, drops) = (builder().build(), Drops::default());
    let (token, global) = (drops.token(), rt.globals());
    rt.set_function("cycle", move || std::hint::black_box((&token, global.clone())).1).unwrap();
    rt.set_data(drops.token());
    let outliving: Object = rt.eval("cycle()").unwrap();
    drop(rt);
    assert_eq!(drops.count(), 2);
    drop(outliving);
    assert_eq!(drops.count(), 2);
}

#[test]
fn objects_arrays_symbols_and_bigints() {
    let rt: &mut Runtime = &mut stressed();
    let (object, symbol) = (Object::new(rt).unwrap(), Symbol::new(rt, "secret").unwrap());
    let array = Array::new(rt, ["a", "b"]).unwrap();
    array.push(rt, "c").unwrap();
    object.set(rt, &symbol, 1).unwrap();
    object.set(rt, "items", &array).unwrap();
    assert_eq!((object.keys(rt).unwrap(), array.length(rt).unwrap()), (vec!["items".into()], 3));
    assert_eq!(array.call_method::<String>(rt, "join", ("+",)).unwrap(), "a+b+c");
    assert_eq!((array.get::<char>(rt, 1).unwrap(), object.get::<u8>(rt, &symbol).unwrap()), ('b', 1));
    assert_eq!(symbol.description(rt).unwrap().unwrap(), "secret");
    assert!(object.delete(rt, &symbol).unwrap() && !object.has(rt, &symbol).unwrap());
    assert!(object.get::<Value>(rt, "items").unwrap().strictly_equals(rt, &array).unwrap());
    object.freeze(rt).unwrap();
    assert_eq!(object.set(rt, "items", 0).unwrap_err().exception().unwrap().name(), "TypeError");

    let big = BigInt::parse(rt, "0x1").unwrap();
    let shift: Function = rt.eval("n => n << 200n >> 199n").unwrap();
    assert_eq!(shift.call::<BigInt>(rt, (big,)).unwrap().to_string(rt).unwrap(), "2");
    let made: Object = rt.get::<Function>("Array").unwrap().construct(rt, (1, 2)).unwrap();
    assert_eq!(made.to::<Vec<u8>>(rt).unwrap(), [1, 2]);
}
