use crate::{builder, failure, stressed};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use windlass::{ArrayBuffer, Bytes, Context, Error, FromJs, IntoJs, JsString, Object, Result, TypedArray, Value};

#[track_caller]
fn round_trip<T: IntoJs + FromJs + Clone + PartialEq + Debug>(value: T, shown: &str) {
    let mut rt = stressed();
    rt.set("value", value.clone()).unwrap();
    let show = "typeof value == 'bigint' ? value + 'n' : String(JSON.stringify(value))";
    assert_eq!(rt.eval::<String>(show).unwrap(), shown);
    assert_eq!(rt.get::<T>("value").unwrap(), value);
}

#[test]
fn the_usual_types_come_back_as_they_went() {
    round_trip(true, "true");
    round_trip(-1.5f64, "-1.5");
    round_trip(u32::MAX, "4294967295");
    round_trip((1u64 << 53) - 1, "9007199254740991");
    round_trip(1u64 << 53, "9007199254740992n");
    round_trip(i128::MIN, "-170141183460469231731687303715884105728n");
    round_trip(u128::MAX, "340282366920938463463374607431768211455n");
    round_trip('😀', "\"😀\"");
    round_trip(String::from("naïve"), "\"naïve\"");
    round_trip(None::<u8>, "undefined");
    round_trip(vec![Some(1), None], "[1,null]");
    round_trip([[1, 2], [3, 4]], "[[1,2],[3,4]]");
    round_trip((1, String::from("a"), false), "[1,\"a\",false]");
    round_trip(BTreeSet::from([2, 1]), "[1,2]");
    round_trip(BTreeMap::from([(-1, 'a'), (7, 'b')]), r#"{"7":"b","-1":"a"}"#);
    round_trip(HashMap::from([(String::from("__proto__"), 1)]), r#"{"__proto__":1}"#);
    round_trip(Bytes(vec![9]), r#"{"0":9}"#);
}

#[test]
fn collections_of_scripts_can_be_read() {
    let mut rt = stressed();
    assert_eq!(rt.eval::<Vec<f64>>("new Float32Array([0.5, 2])").unwrap(), [0.5, 2.0]);
    assert_eq!(rt.eval::<Vec<u8>>("new Set([3, 1, 3])").unwrap(), [3, 1]);
    assert_eq!(rt.eval::<Vec<u8>>("new Proxy([4], {})").unwrap(), [4]);
    assert_eq!(rt.eval::<BTreeMap<u8, bool>>("new Map([[1, true]])").unwrap(), BTreeMap::from([(1, true)]));
}

#[test]
fn a_mismatch_says_what_and_where() {
    let mut rt = builder().build();
    assert_eq!(failure::<f64>(&mut rt, "'1'"), "expected a number, found \"1\"");
    assert_eq!(failure::<u8>(&mut rt, "256"), "expected an integer that fits u8, found 256");
    assert_eq!(failure::<i64>(&mut rt, "0.5"), "expected an integer that fits i64, found 0.5");
    assert_eq!(failure::<u64>(&mut rt, "-1n"), "expected an integer that fits u64, found -1n");
    assert_eq!(failure::<(u8, u8)>(&mut rt, "[1]"), "expected an array of length 2, found an array");
    assert_eq!(
        failure::<HashMap<String, Vec<bool>>>(&mut rt, "({ flags: [true, null] })"),
        "property flags: element 1: expected a boolean, found null"
    );
    assert_eq!(failure::<HashMap<String, u8>>(&mut rt, "({ get a() { throw Error('no') } })"), "Error: no");
}

#[test]
fn a_nan_with_a_payload_stays_a_number() {
    let mut rt = builder().build();
    rt.set("odd", f64::from_bits(0xffff_0000_dead_beef)).unwrap();
    assert!(rt.eval::<bool>("Number.isNaN(odd)").unwrap());
}

#[test]
fn lone_surrogates_survive_in_a_handle() {
    let mut rt = builder().build();
    let text: JsString = rt.eval(r"'a\ud800'").unwrap();
    assert_eq!(text.to_utf16(&mut rt).unwrap(), [0x61, 0xd800]);
    assert_eq!(text.to_string(&mut rt).unwrap(), "a\u{fffd}");
}

#[test]
fn a_host_can_convert_its_own_types() {
    #[derive(PartialEq, Debug)]
    struct Meters(f64);

    impl IntoJs for Meters {
        fn into_js(self, cx: &mut Context) -> Result<Value> {
            HashMap::from([("meters", self.0)]).into_js(cx)
        }
    }

    impl FromJs for Meters {
        fn from_js(cx: &mut Context, value: Value) -> Result<Meters> {
            value.to::<Object>(cx)?.get(cx, "meters").map(Meters)
        }
    }

    let mut rt = stressed();
    rt.set_function("double", |length: Meters| Meters(length.0 * 2.0)).unwrap();
    assert_eq!(rt.eval::<Vec<Meters>>("[double({ meters: 2 })]").unwrap(), [Meters(4.0)]);
}

#[test]
fn bytes_are_shared_and_not_copied() {
    let mut rt = stressed();
    let bytes = vec![0; 4096];
    let address = bytes.as_ptr();
    let view = TypedArray::from_bytes(&mut rt, bytes).unwrap();
    rt.set("view", &view).unwrap();
    view.bytes_mut(&mut rt).unwrap()[5] = 6;
    let part: TypedArray = rt.eval("view[6] = view[5] + 1; view.subarray(5, 7)").unwrap();
    assert_eq!(part.bytes(&rt).unwrap(), [6, 7]);
    assert_eq!(rt.eval::<Bytes>("new DataView(view.buffer, 6, 1)").unwrap().0, [7]);
    let buffer: ArrayBuffer = part.buffer(&mut rt).unwrap();
    let bytes = buffer.detach(&mut rt).unwrap();
    assert_eq!((bytes.as_ptr(), rt.eval::<u32>("view.length").unwrap()), (address, 0));
    assert!(matches!(view.bytes(&builder().build()), Err(Error::WrongRuntime)));
}

#[test]
fn globals_include_top_level_declarations() {
    for jit in crate::TIERS {
        let mut rt = crate::builder().jit(jit).build();
        rt.eval::<()>("let count = 1; const fixed = 2, read = () => count; for (let n = 0; n < 50; n++) read()")
            .unwrap();
        rt.set("count", 5).unwrap();
        assert_eq!(rt.eval::<(u8, bool)>("[read(), 'count' in globalThis]").unwrap(), (5, false));
        assert_eq!(rt.set("fixed", 3).unwrap_err().exception().unwrap().name(), "TypeError");
        assert_eq!(rt.get::<u8>("fixed").unwrap(), 2);
        let missing = rt.get::<windlass::Function>("handler").unwrap_err();
        assert_eq!(missing.to_string(), "global handler: expected a function, found undefined");
    }
}
