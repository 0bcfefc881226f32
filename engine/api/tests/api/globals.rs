use crate::{builder, failure};
use std::io::{Read, pipe};
use std::time::{Duration, SystemTime};

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let mut rt = builder().web_globals().gc_stress(7).build();
    for (source, expected) in cases {
        let guarded = format!("try {{ String(eval({source:?})) }} catch (error) {{ error.name }}");
        assert_eq!(rt.eval::<String>(&guarded).unwrap(), *expected, "{source}");
    }
}

#[test]
fn a_runtime_has_none_of_them_by_default() {
    let names = "console performance setTimeout queueMicrotask structuredClone TextEncoder TextDecoder atob btoa";
    let present = format!("'{names}'.split(' ').filter(name => name in globalThis).length");
    assert_eq!(builder().build().eval::<u8>(&present).unwrap(), 0);
    assert_eq!(builder().web_globals().console(std::io::sink()).build().eval::<u8>(&present).unwrap(), 9);
}

#[test]
fn the_console_writes_to_the_host() {
    let ((mut reader, writer), mut output) = (pipe().unwrap(), String::new());
    builder().console(writer).build().eval::<()>("console.log('a', 1, [2, 'b'])").unwrap();
    reader.read_to_string(&mut output).unwrap();
    assert_eq!(output, "a 1 [ 2, 'b' ]\n");
}

#[test]
fn base64() {
    check(&[
        ("btoa('f\\xffo!')", "Zv9vIQ=="),
        ("[atob(' Zg = = '), atob('Zm8'), atob('YR'), atob('')]", "f,fo,a,"),
        ("const long = 'abcde'.repeat(9001); atob(btoa(long).replace(/.{76}/g, '$&\\n')) == long", "true"),
        ("btoa('€')", "InvalidCharacterError"),
        ("atob('Zg=')", "InvalidCharacterError"),
        ("atob('Zg==Zg==')", "InvalidCharacterError"),
        ("atob('a')", "InvalidCharacterError"),
        ("atob()", "TypeError"),
    ]);
}

#[test]
fn text_encoding() {
    check(&[
        ("new TextEncoder().encode('é😀\\ud800')", "195,169,240,159,152,128,239,191,189"),
        ("[new TextEncoder().encode().length, new TextEncoder().encode(null).length]", "0,4"),
        ("Object.values(new TextEncoder().encodeInto('a😀b', new Uint8Array(4)))", "1,1"),
        ("const long = 'é😀'.repeat(30001); new TextDecoder().decode(new TextEncoder().encode(long)) == long", "true"),
        ("new TextDecoder().decode(Uint8Array.of(239, 187, 191, 97, 255, 226, 130))", "a\u{fffd}\u{fffd}"),
        ("new TextDecoder('utf8', { ignoreBOM: 1 }).decode(Uint8Array.of(239, 187, 191)).length", "1"),
        (
            "const d = new TextDecoder; d.decode(Uint8Array.of(226, 130), { stream: true }) + d.decode(Uint8Array.of(172))",
            "€",
        ),
        ("const l = new TextDecoder('latin1'); l.encoding + l.decode(Uint8Array.of(128).buffer)", "windows-1252€"),
        ("new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(255))", "TypeError"),
        ("new TextDecoder().decode('text')", "TypeError"),
        ("new TextDecoder('morse')", "RangeError"),
    ]);
}

#[test]
fn structured_clone() {
    check(&[
        (
            "const a = { list: [1, , 3] }; a.self = a; const b = structuredClone(a); [b != a, b.self == b, 1 in b.list]",
            "true,true,false",
        ),
        ("const k = {}, m = structuredClone(new Map([[k, new Set([k])]])); [...m].map(([k, s]) => s.has(k))", "true"),
        ("structuredClone([/a/gi, Object(1n), new Date(5)]).map(it => it.valueOf())", "/a/gi,1,5"),
        ("const e = structuredClone(new RangeError('r', { cause: [1] })); [e, e.cause]", "RangeError: r,1"),
        (
            "const v = new Int16Array([1, 2]), [x, y] = structuredClone([v.subarray(1), new DataView(v.buffer)]); [x, x.buffer == y.buffer]",
            "2,true",
        ),
        ("const t = new ArrayBuffer(3); [structuredClone(t, { transfer: [t] }).byteLength, t.detached]", "3,true"),
        ("structuredClone(new (class { a = 1 })).constructor.name", "Object"),
        ("structuredClone({ f() {} })", "DataCloneError"),
        ("structuredClone(new WeakMap)", "DataCloneError"),
        ("structuredClone(Symbol())", "DataCloneError"),
    ]);
}

#[test]
fn hooks_make_a_run_repeatable() {
    let run = |seed| {
        let mut now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
        let clock = move || {
            now += Duration::from_millis(10);
            now
        };
        let mut rt = builder().performance().clock(clock).random_seed(seed).time_zone("Asia/Kolkata").unwrap().build();
        rt.eval::<(f64, f64, f64, f64)>(
            "[Date.now(), performance.now(), new Date().getTimezoneOffset(), Math.random()]",
        )
    };
    let (first, again, other) = (run(1).unwrap(), run(1).unwrap(), run(2).unwrap());
    assert_eq!(first, (1_700_000_000_020.0, 20.0, -330.0, again.3));
    assert_ne!(first.3, other.3);
    assert!(builder().time_zone("Mars/Olympus").is_err());
}

#[test]
fn eval_can_be_forbidden() {
    let mut rt = builder().forbid_eval().build();
    for source in ["eval('1')", "(0, eval)('1')", "Function('')", "(async function* () {}).constructor('')"] {
        assert!(failure::<()>(&mut rt, source).starts_with("EvalError"), "{source}");
    }
}
